/* Text that is C: lines of code, comments, string literals and identifiers. */
#ifndef PG_C_TEXT_H
#define PG_C_TEXT_H

#include "base/text.h"

/* Appends a line of C at `depth` levels, wrapped at its loosest commas and operators. */
PG_PRINTF(3) void pg_append_code(pg_text *text, int depth, const char *format, ...);

/* Returns `string` changed so that it can neither end nor open a C comment. */
const char *pg_comment_safe(pg_arena *arena, const char *string);

/* Returns `string` as a C string literal. */
const char *pg_c_string(pg_arena *arena, const char *string);

/* Returns how many characters at the start of `string` could form a C identifier. */
size_t pg_identifier_length(const char *string);
bool pg_is_identifier(const char *string);

#endif
