#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

pg_text pg_text_new(pg_arena *arena) {
  enum { FIRST_CAPACITY = 63 };
  return (pg_text){arena, pg_alloc(arena, FIRST_CAPACITY + 1), 0, FIRST_CAPACITY};
}

/* Makes the text `length` longer, and returns the new part. */
static char *lengthened(pg_text *text, size_t length) {
  if (text->length + length > text->capacity) {
    text->capacity = 2 * (text->length + length);
    text->data = memcpy(pg_alloc(text->arena, text->capacity + 1), text->data, text->length);
  }
  text->length += length;
  return text->data + text->length - length;
}

void pg_append_bytes(pg_text *text, const char *bytes, size_t length) {
  memcpy(lengthened(text, length), bytes, length);
}

void pg_append_spaces(pg_text *text, size_t count) { memset(lengthened(text, count), ' ', count); }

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

void pg_append_wrapped(pg_text *text, const char *first, const char *rest, const char *words) {
  for (const char *prefix = first; *words; prefix = rest) {
    size_t length = strcspn(words, " ");
    while (words[length]) {
      const size_t longer = length + 1 + strcspn(words + length + 1, " ");
      if (strlen(prefix) + longer > PG_COLUMNS) break;
      length = longer;
    }
    pg_appendf(text, "%s%.*s\n", prefix, (int)length, words);
    words += length + (words[length] == ' ');
  }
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
