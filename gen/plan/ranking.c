#include "plan/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "spec/expr_print.h"

void pg_assume_usual_shape(const pg_geometry *geometry) {
  static const int64_t usual[] = {[PG_N] = 1, [PG_C] = 64, [PG_H] = 56, [PG_W] = 56, [PG_D] = 8};
  pg_sample_shape(geometry, usual);
}

static const pg_refusal *unmet_condition(pg_arena *arena, const pg_kernel *kernel) {
  const pg_condition *unmet = pg_first_unmet(kernel->verdict.conditions);
  if (!unmet) return NULL;
  pg_refusal *refusal = PG_NEW(arena, pg_refusal);
  *refusal =
      (pg_refusal){unmet->id, pg_expr_text(arena, unmet->need), "false for this shape", unmet->why};
  return refusal;
}

static int by_cycles(const void *left, const void *right) {
  const pg_ranked *a = left, *b = right;
  const double first = a->excluded_by ? INFINITY : a->cost.cycles;
  const double second = b->excluded_by ? INFINITY : b->cost.cycles;
  if (first != second) return first < second ? -1 : 1;
  return (a->candidate > b->candidate) - (a->candidate < b->candidate);
}

pg_ranking pg_rank_candidates(pg_arena *arena, const pg_plan *plan) {
  pg_ranking ranking = {0};
  PG_EACH(candidate, plan->candidates) {
    pg_ranked ranked = {candidate, candidate->cost, candidate->verdict.broken.items, false};
    const pg_kernel *kernel = candidate->kernel;
    if (kernel && !pg_pool_is_fixed(plan->table.geometry->pool)) {
      ranked.excluded_by = unmet_condition(arena, kernel);
      if (!ranked.excluded_by) ranked.cost = pg_estimate(kernel, candidate->recipe.target);
    }
    PG_EACH(row, plan->table.rows) ranked.is_chosen |= row->kernel == kernel;
    PG_PUSH(arena, ranking, ranked);
  }
  if (ranking.count) qsort(ranking.items, ranking.count, sizeof *ranking.items, by_cycles);
  return ranking;
}
