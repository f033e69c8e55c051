/* A fixed shape gets its one cheapest kernel, or the one that --prefer names. */
#include <math.h>
#include <string.h>

#include "base/words.h"
#include "plan/chooser.h"

static bool has_accumulator(pg_block block) {
  PG_EACH(item, block) {
    const pg_statement *s = *item;
    if (s->kind == PG_ASSIGN || has_accumulator(s->body) || has_accumulator(s->otherwise))
      return true;
  }
  return false;
}

/* Without their loop, gcc takes the totals one after another, and so leaves the order of memory
 * that the estimate counted on. */
static bool needs_its_loops(const pg_kernel *kernel) {
  return kernel->cache_trial->is_made && has_accumulator(kernel->body);
}

/* Writes out the loops of the best kernel, if that is asked for or fits the budget. */
static bool flatten(const pg_chooser *c, pg_candidate *best, pg_row *row) {
  const pg_unroll unroll = c->plan->table.geometry->pool->unroll;
  const pg_limits *limits = &c->target->limits;
  const double budget =
      (double)(unroll == PG_UNROLL_FULL ? limits->program_bytes : limits->code_bytes);
  if (unroll == PG_UNROLL_WINDOW || !row->kernel->has_loops) return true;
  if (unroll == PG_UNROLL_AUTO && needs_its_loops(row->kernel)) return true;

  pg_candidate flat = *best;
  flat.kernel = NULL;
  flat.arena = (pg_arena){0};
  flat.cycles_to_beat = 0;
  const bool built = row->cost.flat_code_bytes > budget ||
                     pg_build_candidate(c->arena, c->library, &flat, budget, true, c->error);
  const pg_row flat_row = flat.kernel ? pg_row_for(c, flat.kernel) : *row;
  /* Where offsets need additions, a loop that moves its pointers can be the faster. */
  const bool has_free_offsets = row->kernel->vector->offset_reach == INT32_MAX;
  const bool pays =
      has_free_offsets || (!flat_row.kernel->has_loops && flat_row.cost.cycles < row->cost.cycles);
  if (flat.kernel && (pays || unroll == PG_UNROLL_FULL)) {
    pg_discard_kernel(best);
    *best = flat;
    *row = flat_row;
    return true;
  }
  pg_discard_kernel(&flat);
  if (!built || unroll != PG_UNROLL_FULL) return built;
  if (flat.verdict.broken.count && strcmp(flat.verdict.broken.items->id, "statements") == 0) {
    c->plan->broken = flat.verdict.broken;
    return true;
  }
  const double bytes = fmax(row->cost.flat_code_bytes, budget + 1);
  const pg_refusal refusal = {"program-memory", pg_format(c->arena, "code_bytes <= %.0f", budget),
                              pg_format(c->arena,
                                        "code_bytes = %.0f, an estimate from %.0f instructions",
                                        bytes, bytes / c->target->machine.instruction_bytes),
                              "with --unroll full the kernel outgrows the target's limit on code"};
  PG_PUSH(c->arena, c->plan->broken, refusal);
  return true;
}

/* The cycles that scalar code needs for its loads and stores alone. */
static double least_scalar_cycles(const pg_chooser *c) {
  const pg_geometry *geometry = c->plan->table.geometry;
  pg_cost least = {0};
  least.loads = least.stores = (double)pg_field_of(geometry, "outputs")->value;
  for (int i = 0; i < PG_AXES; i++) {
    const pg_axis *axis = &geometry->axis[i];
    least.loads *=
        fmin((double)axis->size->value, (double)axis->input->value / (double)axis->output->value);
  }
  return c->target->costs.scalar * pg_busiest_unit(least, &c->target->machine);
}

static bool is_hopeless(const pg_chooser *c, const pg_candidate *candidate, const pg_row *best) {
  return best->kernel && c->plan->table.geometry->pool->unroll == PG_UNROLL_AUTO &&
         candidate->recipe.vector->lanes == 1 && least_scalar_cycles(c) > best->cost.cycles;
}

bool pg_choose_fixed(const pg_chooser *c) {
  pg_candidate *best = NULL;
  pg_row chosen = {0};
  const pg_strings preferred = c->plan->table.geometry->pool->preferred;
  const bool is_race =
      !c->library->ranks_losers && c->plan->table.geometry->pool->unroll == PG_UNROLL_AUTO;
  bool is_settled = false;
  PG_EACH(candidate, c->plan->candidates) {
    const bool is_preferred = pg_find(preferred, candidate->name) >= 0;
    candidate->is_hopeless = !is_preferred && is_hopeless(c, candidate, &chosen);
    if (candidate->is_hopeless) {
      candidate->cost.cycles = least_scalar_cycles(c);
      continue;
    }
    if (is_race && !is_preferred) candidate->cycles_to_beat = chosen.cost.cycles;
    if (!pg_build_within_budget(c, candidate)) return false;
    if (!candidate->kernel) continue;
    const pg_row row = pg_row_for(c, candidate->kernel);
    candidate->cost = row.cost;
    pg_candidate *loser = candidate;
    if (!is_settled && (is_preferred || pg_is_better(c, &row, &chosen))) {
      is_settled = is_preferred;
      loser = best;
      best = candidate;
      chosen = row;
    }
    if (loser) pg_discard_kernel(loser);
  }
  if (!best) return true;
  if (!flatten(c, best, &chosen)) return false;
  if (!c->plan->broken.count) PG_PUSH(c->arena, c->plan->table.rows, chosen);
  return true;
}
