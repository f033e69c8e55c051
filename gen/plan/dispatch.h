/* One table for a list of targets: each one's kernels in turn, for the CPU to pick from. */
#ifndef PG_DISPATCH_H
#define PG_DISPATCH_H

#include "plan/choose.h"
#include "spec/target_list.h"

/* Like pg_choose. The last target gives the verdict, so that it is the same on every CPU; another
 * that refuses the pool is left out. */
bool pg_choose_among(pg_arena *arena, const pg_library *library, const pg_pool *pool,
                     pg_targets targets, pg_plan *plan, pg_error *error);

#endif
