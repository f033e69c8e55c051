/* Calls as C: a target's pattern with its placeholders filled in. */
#ifndef PG_CALL_TEXT_H
#define PG_CALL_TEXT_H

#include "emit/tree.h"

/* Leaves references to helpers (@name) as they are. */
const char *pg_call_text(pg_arena *arena, const pg_call *call);

/* Returns a literal of `type`. An integer is first limited to the type's range. */
const char *pg_number_text(pg_arena *arena, pg_type type, double number);

/* What a file needs if such a literal in it says POOLGEN_INFINITY. */
extern const char pg_infinity_definition[];

#endif
