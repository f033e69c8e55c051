/* Numbers as C. */
#ifndef PG_NUMBER_TEXT_H
#define PG_NUMBER_TEXT_H

#include "spec/pool.h"

/* Returns a literal of `type`. An integer is first limited to the type's range. */
const char *pg_number_text(pg_arena *arena, pg_type type, double number);

/* What a file needs if such a literal in it says POOLGEN_INFINITY. */
extern const char pg_infinity_definition[];

#endif
