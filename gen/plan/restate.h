/* The passes that state a pool in other words: the same taps and divisor for every output. */
#ifndef PG_RESTATE_H
#define PG_RESTATE_H

#include "plan/form.h"

/* Returns `form` and then what the passes make of it, those that need the fewest first. */
pg_forms pg_restatements(pg_arena *arena, const pg_form *form);

#endif
