#include "import/flag_values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/words.h"

bool pg_refuse_value(const pg_flag_reader *r, pg_flag flag, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = pg_vformat(r->arena, format, arguments);
  va_end(arguments);
  return pg_bad_input(r->error, "--%s %s: %s", pg_flag_table[flag].name,
                      pg_shell_word(r->arena, r->value[flag]), cause);
}

bool pg_choice_value(const pg_flag_reader *r, pg_flag flag, const char *const *words, int *choice) {
  const char *value = r->value[flag];
  *choice = value ? pg_find(pg_strings_of(words), value) : 0;
  if (*choice >= 0) return true;
  return pg_refuse_value(r, flag, "unknown value; %s",
                         pg_suggest(r->arena, value, pg_strings_of(words)));
}

static const char *trimmed(pg_arena *arena, const char *text, size_t length) {
  for (; length && isspace((unsigned char)*text); length--) text++;
  while (length && isspace((unsigned char)text[length - 1])) length--;
  return pg_copy(arena, text, length);
}

/* Returns what is inside Python's brackets, or NULL if there are none. */
static const char *inside_brackets(pg_arena *arena, const char *text) {
  static const char torch_size[] = "torch.Size(";
  text = trimmed(arena, text, strlen(text));
  if (strncmp(text, torch_size, strlen(torch_size)) == 0 && text[strlen(text) - 1] == ')') {
    text = trimmed(arena, text + strlen(torch_size), strlen(text) - strlen(torch_size) - 1);
  }
  const size_t length = strlen(text);
  if (length <= 2 || !strchr("([", *text) || text[length - 1] != (*text == '(' ? ')' : ']'))
    return NULL;
  text = trimmed(arena, text + 1, length - 2);
  const size_t inner = strlen(text);
  return inner && text[inner - 1] == ',' ? pg_copy(arena, text, inner - 1) : text;
}

/* Printed flags quote an open shape, and a shell leaves the quotes in `poolgen $flags`. */
static const char *unquoted(pg_arena *arena, const char *text) {
  const size_t length = strlen(text);
  const bool is_quoted = length > 2 && *text == '\'' && text[length - 1] == '\'';
  return is_quoted ? pg_copy(arena, text + 1, length - 2) : text;
}

pg_strings pg_split_list(pg_arena *arena, const char *text) {
  text = unquoted(arena, text);
  const char *inside = inside_brackets(arena, text);
  if (inside) text = inside;
  pg_strings items = {0};
  do {
    const size_t length = strcspn(text, "xX,");
    PG_PUSH(arena, items, trimmed(arena, text, length));
    text += length;
  } while (*text++);
  return items;
}

bool pg_is_list_of_one(pg_arena *arena, const char *text) {
  return text && strpbrk(text, "[,") && inside_brackets(arena, text) &&
         pg_split_list(arena, text).count == 1;
}

bool pg_integer_value(const pg_flag_reader *r, pg_flag flag, const char *text, int64_t low,
                      int64_t high, int64_t *value) {
  char *end;
  *value = strtoll(text, &end, 10);
  if (!*text) return pg_refuse_value(r, flag, "a number is missing");
  if (*end) return pg_refuse_value(r, flag, "'%s' is not a whole number", text);
  if (*value < low)
    return pg_refuse_value(r, flag, "%s is too small; the least is %" PRId64, text, low);
  if (*value > high)
    return pg_refuse_value(r, flag, "%s is too large; the limit is %" PRId64, text, high);
  return true;
}

bool pg_size_value(const pg_flag_reader *r, pg_flag flag, const char *text, int64_t *size) {
  *size = PG_OPEN;
  if (strcmp(text, "None") == 0 || strcmp(text, "-1") == 0)
    return pg_refuse_value(r, flag, "%s is not a size; write ? to leave a dimension open", text);
  return strcmp(text, "?") == 0 || pg_integer_value(r, flag, text, 1, PG_MAX_DIMENSION, size);
}

bool pg_is_word(const char *value) { return value && isalpha((unsigned char)*value); }
