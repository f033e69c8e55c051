/* The verdict on one pool: the target runs it as it is, runs a rewrite of it, or cannot run it. */
#ifndef PG_JUDGE_H
#define PG_JUDGE_H

#include "plan/dispatch.h"
#include "spec/rewrite.h"

typedef struct {
  pg_plan whole;             /* Has the broken rules, unless the pool is native. */
  const pg_rewrite *rewrite; /* NULL unless one makes it run. */
  PG_LIST(pg_plan) pieces;   /* For each of its pool stages, or each group of a stage's slices. */
  pg_strings why_no_rewrite;
  const pg_geometry *nearest; /* If it cannot run: the target's stand-in for it, or NULL. */
  const char *why_nearest;
  const pg_pool *snapped_from; /* If the pool is such a stand-in: the one that was asked for. */
} pg_outcome;

/* With no library, it judges by the target's rules alone, and the tables have no rows. Free the
 * outcome even if this fails. */
bool pg_judge(pg_arena *arena, const pg_library *library, const pg_pool *pool, pg_targets targets,
              pg_outcome *outcome, pg_error *error);
void pg_free_outcome(pg_outcome *outcome);

/* Whether the verdict can depend on kernels. If not, scalar code takes whatever the rules do. */
bool pg_limits_kernels(const pg_pool *pool);

static inline bool pg_runs(const pg_outcome *outcome) {
  return !outcome->whole.broken.count || outcome->rewrite;
}

/* Returns the table behind the pool's entry function. It has no rows if that runs several. */
const pg_table *pg_entry_table(const pg_outcome *outcome);

/* Says that the nearest pool gives other results, and what becomes of the output's shape. */
const char *pg_snapping_note(pg_arena *arena, const pg_outcome *outcome);

#endif
