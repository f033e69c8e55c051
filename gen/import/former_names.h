/* Pool lists and tuning files may name kernels after the templates that came before the families,
 * or after the target that `native` was then. */
#ifndef PG_FORMER_NAMES_H
#define PG_FORMER_NAMES_H

#include "spec/pool.h"
#include "spec/target_list.h"

/* Returns the name of one of the pool's kernels, or a part of it, in today's words. */
const char *pg_present_name(pg_arena *arena, const pg_pool *pool, const char *stored);

/* Where a target stands in for one that it extends, as `native` may, gives it the pools' --kernel
 * and --prefer for that one. */
void pg_inherit_names(pg_arena *arena, pg_targets targets, pg_pools pools);

#endif
