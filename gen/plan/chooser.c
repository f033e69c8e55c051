#include "plan/chooser.h"

#include "emit/code_size.h"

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

bool pg_build_within_budget(const pg_chooser *c, pg_candidate *candidate) {
  const pg_limits *limits = &c->target->limits;
  const int64_t budget =
      limits->code_bytes < limits->program_bytes ? limits->code_bytes : limits->program_bytes;
  if (candidate->verdict.broken.count) return true;
  if (!pg_build_candidate(c->arena, c->library, candidate, (double)budget, false, c->error))
    return false;
  if (candidate->kernel && c->plan->table.geometry->pool->max_code &&
      pg_row_for(c, candidate->kernel).cost.code_bytes > (double)limits->program_bytes) {
    const pg_refusal refusal = {.id = "max-code", .why = "it outgrows --max-code"};
    PG_PUSH(c->arena, candidate->verdict.broken, refusal);
    pg_discard_kernel(candidate);
  }
  return true;
}
