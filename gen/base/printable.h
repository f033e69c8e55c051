/* Making a file's bytes fit to be shown. */
#ifndef PG_PRINTABLE_H
#define PG_PRINTABLE_H

#include "base/arena.h"

/* Returns `bytes` with \xNN for each that is not part of a UTF-8 character. */
const char *pg_valid_utf8(pg_arena *arena, const char *bytes);

/* The same, and also for what could end a line, steer a terminal or turn the text around. */
const char *pg_printable(pg_arena *arena, const char *bytes);

#endif
