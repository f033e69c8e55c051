/* Why scalar code stands in for a target's vectors. */
#ifndef PG_WHY_SCALAR_H
#define PG_WHY_SCALAR_H

#include "plan/choose.h"

/* Returns a clause about a row of one target's plan; NULL if the row is vector code, or if the
 * target has no vectors at all. */
const char *pg_why_scalar(pg_arena *arena, const pg_plan *plan, const pg_row *row);

#endif
