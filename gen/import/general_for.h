/* From the words of --general-for to kinds of pool. */
#ifndef PG_GENERAL_FOR_H
#define PG_GENERAL_FOR_H

#include "base/error.h"
#include "spec/kinds.h"

/* NULL stands for --general. */
bool pg_read_kinds(pg_arena *arena, const char *words, pg_kinds *kinds, pg_error *error);

#endif
