#include "support/text.h"
#include "support/give_up.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resized(void *array, size_t count, size_t item_size) {
  void *larger = realloc(array, (count ? count : 1) * item_size);
  if (!larger) give_up("out of memory");
  return larger;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
  va_end(arguments);
  char *text = resized(NULL, size, 1);
  va_start(arguments, pattern);
  vsnprintf(text, size, pattern, arguments);
  va_end(arguments);
  return text;
}

bool contains(const char *text, const char *part) { return strstr(text, part) != NULL; }

bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t count_in_text(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

const char *text_before(const char *text, const char *part) {
  const char *at = strstr(text, part);
  if (!at) give_up(format("no \"%s\" in:\n%.1500s", part, text));
  return format("%.*s", (int)(at - text), text);
}

const char *replaced(const char *text, const char *part, const char *replacement) {
  const char *before = text_before(text, part);
  return format("%s%s%s", before, replacement, text + strlen(before) + strlen(part));
}

bool words_have(words list, const char *word) {
  for (size_t i = 0; i < list.count; i++) {
    if (strcmp(list.items[i], word) == 0) return true;
  }
  return false;
}

void words_add(words *list, const char *word) {
  list->items = (const char **)resized((void *)list->items, list->count + 2, sizeof *list->items);
  list->items[list->count++] = word;
  list->items[list->count] = NULL;
}

void words_add_all(words *list, words more) {
  for (size_t i = 0; i < more.count; i++) words_add(list, more.items[i]);
}

const char *words_text(words list) {
  const char *text = "";
  for (size_t i = 0; i < list.count; i++) text = format("%s %s", text, list.items[i]);
  return text;
}

words split(const char *text, const char *separators) {
  words pieces = {0};
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    const size_t length = strcspn(text, separators);
    words_add(&pieces, format("%.*s", (int)length, text));
    text += length;
  }
  return pieces;
}

words command_words(const char *line) {
  words list = {0};
  for (line += strspn(line, " "); *line; line += strspn(line, " ")) {
    char *word = resized(NULL, strlen(line) + 1, 1);
    size_t length = 0;
    for (bool quoted = false; *line && (quoted || *line != ' '); line++) {
      if (*line == '\'') {
        quoted = !quoted;
      } else {
        word[length++] = *line;
      }
    }
    word[length] = '\0';
    words_add(&list, word);
  }
  return list;
}
