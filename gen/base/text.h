/* Text: a string that grows in an arena, and the layout of lines of C in it. */
#ifndef PG_TEXT_H
#define PG_TEXT_H

#include "base/arena.h"

typedef struct {
  pg_arena *arena;
  char *data; /* Always terminated. */
  size_t length, capacity;
} pg_text;

pg_text pg_text_new(pg_arena *arena);
void pg_append_bytes(pg_text *text, const char *bytes, size_t length);
void pg_append(pg_text *text, const char *string);
PG_PRINTF(2) void pg_appendf(pg_text *text, const char *format, ...);

/* Appends an item to a list, with `separator` before all but the first. */
void pg_append_item(pg_text *text, const char *separator, const char *item);
const char *pg_join(pg_arena *arena, pg_strings items, const char *separator);

/* Appends a line of C at `depth` levels, wrapped at its loosest commas and operators. */
PG_PRINTF(3) void pg_append_code(pg_text *text, int depth, const char *format, ...);

/* Appends words wrapped at spaces; lines start with `first`, then with `rest`. */
void pg_append_wrapped(pg_text *text, const char *first, const char *rest, const char *words);

/* Returns `string` changed so that it can neither end nor open a C comment. */
const char *pg_comment_safe(pg_arena *arena, const char *string);

/* Returns `string` as a C string literal. */
const char *pg_c_string(pg_arena *arena, const char *string);

/* Returns `string` as one word of a shell command. */
const char *pg_shell_word(pg_arena *arena, const char *string);

/* Returns the shortest decimal that reads back as `value`. */
const char *pg_float_text(pg_arena *arena, float value);

const char *pg_upper_case(pg_arena *arena, const char *string);

/* Returns `string` with _ for each -. */
const char *pg_underscored(pg_arena *arena, const char *string);

/* Returns how many characters at the start of `string` could form a C identifier. */
size_t pg_identifier_length(const char *string);
bool pg_is_identifier(const char *string);

#endif
