#include "plan/code_budget.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"

/* The least step between the budgets that are tried. */
static const double STEP = 1.1;

/* Templates unroll by a bare count of instructions, which a kernel's size exceeds. */
static const double UNROLLED_SHARE = 0.8, LEAST_UNROLLED_BYTES = 32;

typedef struct {
  pg_arena *arena;
  const pg_library *library;
  const pg_pool *pool;
  pg_targets targets;
  pg_outcome *outcome;
  pg_error *error;
} search;

/* Gives the rows their own targets back, and returns their estimated size. */
static double settle_table(const search *s, const pg_target *copies, pg_table *table) {
  double bytes = 0;
  PG_EACH(row, table->rows) {
    row->target = s->targets.items[row->target - copies];
    bytes += row->cost.code_bytes;
  }
  return ceil(bytes);
}

/* Judges the pool anew, with the targets' two limits on code replaced. Sets `bytes` to the size of
 * its kernels, or to infinity if it has none. */
static bool judge_at(const search *s, double code_bytes, double program_bytes, double *bytes) {
  pg_target *copies = pg_alloc(s->arena, s->targets.count * sizeof *copies);
  pg_targets limited = {0};
  for (size_t i = 0; i < s->targets.count; i++) {
    copies[i] = *s->targets.items[i];
    pg_limits *limits = &copies[i].limits;
    limits->code_bytes = (int64_t)ceil(code_bytes);
    limits->program_bytes = (int64_t)fmin(ceil(program_bytes), (double)limits->program_bytes);
    PG_PUSH(s->arena, limited, &copies[i]);
  }
  pg_free_outcome(s->outcome);
  if (!pg_judge(s->arena, s->library, s->pool, limited, s->outcome, s->error)) return false;
  *bytes = settle_table(s, copies, &s->outcome->whole.table);
  PG_EACH(plan, s->outcome->pieces) *bytes += settle_table(s, copies, &plan->table);
  if (!pg_runs(s->outcome)) *bytes = INFINITY;
  return true;
}

/* Sets `bytes` to infinity unless the kernels can be made to fit `budget` together. If there are
 * none, less unrolling may give some. If there are too many, each gets a smaller share. */
static bool fit(const search *s, double budget, double *bytes) {
  double share = budget, unrolled = budget * UNROLLED_SHARE;
  do {
    if (!judge_at(s, unrolled, share, bytes)) return false;
    if (*bytes <= budget) return true;
    if (isfinite(*bytes)) share *= fmax(fmin(budget / *bytes, 1 / STEP), 0.5);
    unrolled = isfinite(*bytes) ? fmin(unrolled, share * UNROLLED_SHARE) : unrolled / 2;
  } while (unrolled >= LEAST_UNROLLED_BYTES);
  *bytes = INFINITY;
  return true;
}

/* Sets `least` to a budget that works, and is within a step of the least that does; or to infinity.
 */
static bool find_least(const search *s, double *least) {
  double fails = (double)s->pool->max_code, bytes;
  *least = INFINITY;
  while (fails < PG_MAX_CODE_BYTES && fails * STEP < *least) {
    const double budget =
        ceil(isfinite(*least) ? sqrt(fails * *least) : fmin(fails * 4, PG_MAX_CODE_BYTES));
    if (!fit(s, budget, &bytes)) return false;
    *(isfinite(bytes) ? least : &fails) = budget;
  }
  return true;
}

bool pg_judge_within_budget(pg_arena *arena, const pg_library *library, const pg_pool *pool,
                            pg_targets targets, pg_outcome *outcome, pg_error *error) {
  if (!pool->max_code) return pg_judge(arena, library, pool, targets, outcome, error);
  const search s = {arena, library, pool, targets, outcome, error};
  double bytes, least;
  *outcome = (pg_outcome){0};
  if (!fit(&s, (double)pool->max_code, &bytes)) return false;
  if (isfinite(bytes)) return true;

  /* The budget is to blame only if the pool runs without it. */
  pg_free_outcome(outcome);
  if (!pg_judge(arena, library, pool, targets, outcome, error)) return false;
  if (!pg_runs(outcome)) return true;
  if (!find_least(&s, &least)) return false;

  const pg_geometry *geometry = outcome->whole.table.geometry;
  pg_free_outcome(outcome);
  *outcome = (pg_outcome){.whole.table.geometry = geometry};
  const pg_refusal refusal = {
      "max-code", pg_format(arena, "code_bytes <= %" PRId64, pool->max_code),
      isfinite(least) ? pg_format(arena, "code_bytes = %.0f, the smallest estimate", least)
                      : pg_format(arena, "code_bytes > %d, an estimate", PG_MAX_CODE_BYTES),
      "no kernel is as small as --max-code asks"};
  PG_PUSH(arena, outcome->whole.broken, refusal);
  return true;
}
