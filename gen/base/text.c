#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 100, INDENT = 2, CONTINUATION = 4 };

pg_text pg_text_new(pg_arena *arena) {
  enum { FIRST_CAPACITY = 63 };
  return (pg_text){arena, pg_alloc(arena, FIRST_CAPACITY + 1), 0, FIRST_CAPACITY};
}

void pg_append_bytes(pg_text *text, const char *bytes, size_t length) {
  if (text->length + length > text->capacity) {
    text->capacity = 2 * (text->length + length);
    text->data = memcpy(pg_alloc(text->arena, text->capacity + 1), text->data, text->length);
  }
  memcpy(text->data + text->length, bytes, length);
  text->length += length;
}

void pg_append(pg_text *text, const char *string) { pg_append_bytes(text, string, strlen(string)); }

void pg_appendf(pg_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pg_append(text, pg_vformat(text->arena, format, arguments));
  va_end(arguments);
}

void pg_append_item(pg_text *text, const char *separator, const char *item) {
  if (text->length) pg_append(text, separator);
  pg_append(text, item);
}

const char *pg_join(pg_arena *arena, pg_strings items, const char *separator) {
  pg_text text = pg_text_new(arena);
  PG_EACH(item, items) pg_append_item(&text, separator, *item);
  return text.data;
}

/* How bad it is to break a line at the space `at`, apart from nesting; 0 if it cannot be. */
static int break_penalty(const char *at) {
  if (at[-1] == ';') return 1;
  if (at[-1] == ',' || at[-1] == '|' || at[-1] == '&') return 2;
  if (at[-1] == ')' && strncmp(at, " return", 7) == 0) return 1;
  if (at[-1] == '=' && at[-2] == ' ') return 7;
  return strchr("+-?:", at[-1]) ? 4 : 0;
}

/* Returns the space at which `line` is best broken to fit `room`, or NULL. */
static const char *find_break(const char *line, size_t room) {
  const char *best = NULL;
  int best_penalty = 0;
  int nesting = 0;
  bool quoted = false;
  for (const char *at = line; *at && (!best || (size_t)(at - line) <= room); at++) {
    if (quoted && *at == '\\' && at[1]) {
      at++;
    } else if (*at == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      nesting += (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
      if (*at != ' ' || at - line < 2 || !break_penalty(at)) continue;
      const int penalty = break_penalty(at) + 4 * nesting;
      if (!best || penalty <= best_penalty) {
        best = at;
        best_penalty = penalty;
      }
    }
  }
  return best;
}

void pg_append_code(pg_text *text, int depth, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = pg_vformat(text->arena, format, arguments);
  va_end(arguments);
  for (size_t indent = (size_t)depth * INDENT;; indent = (size_t)depth * INDENT + CONTINUATION) {
    const size_t room = indent < COLUMNS ? COLUMNS - indent : 0;
    const size_t length = strlen(line);
    const char *end = length > room ? find_break(line, room) : NULL;
    for (size_t i = 0; i < indent; i++) pg_append_bytes(text, " ", 1);
    pg_append_bytes(text, line, end ? (size_t)(end - line) : length);
    pg_append(text, "\n");
    if (!end) return;
    line = end + 1;
  }
}

void pg_append_wrapped(pg_text *text, const char *first, const char *rest, const char *words) {
  for (const char *prefix = first; *words; prefix = rest) {
    size_t length = strcspn(words, " ");
    while (words[length]) {
      const size_t longer = length + 1 + strcspn(words + length + 1, " ");
      if (strlen(prefix) + longer > COLUMNS) break;
      length = longer;
    }
    pg_appendf(text, "%s%.*s\n", prefix, (int)length, words);
    words += length + (words[length] == ' ');
  }
}

const char *pg_comment_safe(pg_arena *arena, const char *string) {
  pg_text text = pg_text_new(arena);
  for (const char *at = string; *at; at++) {
    pg_append_bytes(&text, iscntrl((unsigned char)*at) ? " " : at, 1);
    const bool delimiter = (at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*');
    const bool trigraph = at[0] == '?' && at[1] == '?';
    if (delimiter || trigraph || (at[0] == '\\' && !at[1])) pg_append(&text, "''");
  }
  return text.data;
}

const char *pg_c_string(pg_arena *arena, const char *string) {
  pg_text text = pg_text_new(arena);
  pg_append(&text, "\"");
  for (const char *at = string; *at; at++) {
    if (*at == '"' || *at == '\\' || (*at == '?' && at > string && at[-1] == '?')) {
      pg_appendf(&text, "\\%c", *at);
    } else if (isprint((unsigned char)*at)) {
      pg_append_bytes(&text, at, 1);
    } else {
      pg_appendf(&text, "\\%03o", (unsigned char)*at);
    }
  }
  pg_append(&text, "\"");
  return text.data;
}

const char *pg_shell_word(pg_arena *arena, const char *string) {
  const char *at = string;
  while (*at && (isalnum((unsigned char)*at) || strchr("_-+.,/", *at))) at++;
  if (*string && !*at) return string;
  pg_text text = pg_text_new(arena);
  for (at = string; *at; at++) {
    pg_append_bytes(&text, at, 1);
    if (*at == '\'') pg_append(&text, "\\''");
  }
  return pg_format(arena, "'%s'", text.data);
}

const char *pg_float_text(pg_arena *arena, float value) {
  /* Starting at six digits keeps round numbers such as 100 out of exponent form. */
  for (int digits = FLT_DIG;; digits++) {
    const char *text = pg_format(arena, "%.*g", digits, (double)value);
    if (digits == FLT_DECIMAL_DIG || strtof(text, NULL) == value) return text;
  }
}

const char *pg_upper_case(pg_arena *arena, const char *string) {
  char *copy = pg_copy(arena, string, strlen(string));
  for (char *at = copy; *at; at++) *at = (char)toupper((unsigned char)*at);
  return copy;
}

const char *pg_underscored(pg_arena *arena, const char *string) {
  char *copy = pg_copy(arena, string, strlen(string));
  for (char *at = strchr(copy, '-'); at; at = strchr(at, '-')) *at = '_';
  return copy;
}

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

size_t pg_identifier_length(const char *string) {
  if (!is_letter(*string)) return 0;
  size_t length = 1;
  while (is_letter(string[length]) || isdigit((unsigned char)string[length])) length++;
  return length;
}

bool pg_is_identifier(const char *string) {
  return *string && !string[pg_identifier_length(string)];
}
