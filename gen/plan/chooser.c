#include "plan/chooser.h"

#include <math.h>

#include "estimate/code_size.h"
#include "kernel/nan_flag.h"

pg_row pg_row_for(const pg_chooser *c, const pg_kernel *kernel) {
  const pg_geometry *geometry = c->plan->table.geometry;
  const pg_machine *machine = &c->target->machine;
  const pg_expr *work = pg_work_of(c->arena, geometry);
  pg_row row = {kernel, pg_estimate(kernel, c->target), (double)pg_evaluate(work),
                .target = c->target};
  if (geometry->pool->max_code) row.cost.code_bytes = pg_code_size(kernel, c->target, row.cost);
  /* Clipped windows make a small shape cheaper than its share of the sample, in all but stores. */
  const bool scales = pg_is_known(work) || pg_is(pg_field_of(geometry, "clipped"), 0);
  const pg_cost least =
      scales ? row.cost : (pg_cost){.stores = row.work / (double)kernel->vector->lanes};
  row.stated_cycles = machine->lower_bound ? pg_busiest_unit(least, machine) : row.cost.cycles;
  return row;
}

bool pg_is_better(const pg_chooser *c, const pg_row *a, const pg_row *b) {
  if (!b->kernel) return true;
  const pg_unroll unroll = c->plan->table.geometry->pool->unroll;
  const double limit = (double)c->target->limits.program_bytes;
  if (unroll == PG_UNROLL_FULL &&
      (a->cost.flat_code_bytes > limit || b->cost.flat_code_bytes > limit)) {
    return a->cost.flat_code_bytes < b->cost.flat_code_bytes;
  }
  const bool both_vectors = a->kernel->vector->lanes > 1 && b->kernel->vector->lanes > 1;
  const bool same_kind = both_vectors || a->kernel->vector->lanes == b->kernel->vector->lanes;
  if (unroll == PG_UNROLL_WINDOW && same_kind && a->cost.code_bytes != b->cost.code_bytes) {
    return a->cost.code_bytes < b->cost.code_bytes;
  }
  return a->cost.cycles < b->cost.cycles;
}

/* Unrolling stops at as many maxima, however many instructions it takes to keep a NaN. */
static double unrolling_budget(const pg_chooser *c, const pg_recipe *recipe) {
  const pg_pool *pool = recipe->geometry->pool;
  const pg_spelling *plain = pg_find_spelling(recipe->vector, PG_LANE_MAX, PG_ANY_IMMEDIATE);
  const pg_spelling *careful = pg_find_spelling(recipe->vector, PG_MAX_PROPAGATE, PG_ANY_IMMEDIATE);
  const bool is_careful = pool->op == PG_MAX && pool->nan == PG_NAN_PROPAGATE && plain && careful &&
                          !pg_may_watch_nans(pool, recipe->vector);
  const bool has_room = c->target->limits.cache_bytes && recipe->vector->lanes > 1;
  const double growth = is_careful && has_room ? careful->cost / fmax(plain->cost, 1) : 1;
  return (double)c->target->limits.code_bytes * fmax(growth, 1);
}

bool pg_build_within_budget(const pg_chooser *c, pg_candidate *candidate) {
  const pg_limits *limits = &c->target->limits;
  const double budget =
      fmin(unrolling_budget(c, &candidate->recipe), (double)limits->program_bytes);
  if (candidate->verdict.broken.count) return true;
  if (!pg_build_candidate(c->arena, c->library, candidate, budget, false, c->error)) return false;
  if (candidate->kernel && c->plan->table.geometry->pool->max_code &&
      pg_row_for(c, candidate->kernel).cost.code_bytes > (double)limits->program_bytes) {
    const pg_refusal refusal = {.id = "max-code", .why = "it outgrows --max-code"};
    PG_PUSH(c->arena, candidate->verdict.broken, refusal);
    pg_discard_kernel(candidate);
  }
  return true;
}
