/* The search for the cheapest rewrite that a target's rules accept: the fewest stages, then the
 * fewest elements read and written. Its depth and its effort are bounded. */
#ifndef PG_SEARCH_H
#define PG_SEARCH_H

#include "spec/rewrite.h"
#include "spec/target.h"

/* Returns NULL if it finds none, and then adds to `why_not` what ruled out the likely ones. */
const pg_rewrite *pg_find_rewrite(pg_arena *arena, const pg_geometry *whole,
                                  const pg_target *target, pg_strings *why_not);

/* Returns the pool, or a restatement of it, if the target takes that in one piece; else NULL. */
const pg_geometry *pg_find_native_form(pg_arena *arena, const pg_geometry *whole,
                                       const pg_target *target);

#endif
