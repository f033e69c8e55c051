#include "plan/judge.h"

#include "plan/slicing.h"

bool pg_judge(pg_arena *arena, const pg_library *library, const pg_pool *pool, pg_targets targets,
              pg_outcome *outcome, pg_error *error) {
  *outcome = (pg_outcome){0};
  if (!pg_choose_among(arena, library, pool, targets, &outcome->whole, error)) return false;
  /* Slices can answer only the target's own rules. */
  if (!outcome->whole.breaks_rules) return true;

  const pg_split *split = pg_slice_to_fit(arena, outcome->whole.table.geometry,
                                          pg_last_target(targets), &outcome->why_unsliced);
  if (!split || pg_total_slices(split) == 1) return true;
  PG_EACH(slices, split->groups) {
    pg_plan plan;
    const bool chosen = pg_choose_among(arena, library, &slices->pool, targets, &plan, error);
    PG_PUSH(arena, outcome->slices, plan);
    if (!chosen) return false;
    PG_EACH(refusal, plan.broken) PG_PUSH(arena, outcome->whole.broken, *refusal);
    if (plan.broken.count) return true;
  }
  outcome->split = split;
  return true;
}

void pg_free_outcome(pg_outcome *outcome) {
  pg_free_plan(&outcome->whole);
  PG_EACH(plan, outcome->slices) pg_free_plan(plan);
}
