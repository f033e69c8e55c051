/* --max-code: keeping all the kernels of one pool, for every target and slice, within a size. */
#ifndef PG_CODE_BUDGET_H
#define PG_CODE_BUDGET_H

#include "plan/judge.h"

/* pg_judge, but a pool whose kernels cannot be made to fit its `max_code` is refused. */
bool pg_judge_within_budget(pg_arena *arena, const pg_library *library, const pg_pool *pool,
                            pg_targets targets, pg_outcome *outcome, pg_error *error);

#endif
