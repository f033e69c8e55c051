/* Text: a string that grows in an arena, and ways to spell words and numbers. */
#ifndef PG_TEXT_H
#define PG_TEXT_H

#include "base/arena.h"

enum { PG_COLUMNS = 100 }; /* Where lines are wrapped. */

typedef struct {
  pg_arena *arena;
  char *data; /* Always terminated. */
  size_t length, capacity;
} pg_text;

pg_text pg_text_new(pg_arena *arena);
void pg_append_bytes(pg_text *text, const char *bytes, size_t length);
void pg_append_spaces(pg_text *text, size_t count);
void pg_append(pg_text *text, const char *string);
PG_PRINTF(2) void pg_appendf(pg_text *text, const char *format, ...);

/* Appends an item to a list, with `separator` before all but the first. */
void pg_append_item(pg_text *text, const char *separator, const char *item);
const char *pg_join(pg_arena *arena, pg_strings items, const char *separator);

/* Appends words wrapped at spaces; lines start with `first`, then with `rest`. */
void pg_append_wrapped(pg_text *text, const char *first, const char *rest, const char *words);

/* Returns the shortest decimal that reads back as `value`. */
const char *pg_float_text(pg_arena *arena, float value);

const char *pg_upper_case(pg_arena *arena, const char *string);

/* Returns `string` with _ for each -. */
const char *pg_underscored(pg_arena *arena, const char *string);

#endif
