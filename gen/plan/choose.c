#include "plan/chooser.h"

#include <string.h>

#include "base/words.h"
#include "spec/addressing.h"

/* Lists the other candidates that there would be without --kernel. */
static bool refuse_filter(const pg_chooser *c) {
  pg_geometry geometry = *c->plan->table.geometry;
  pg_pool unfiltered = *geometry.pool;
  const char *filter = unfiltered.kernel_filter;
  unfiltered.kernel_filter = NULL;
  geometry.pool = &unfiltered;
  pg_candidates all = {0};
  if (!pg_list_candidates(c->arena, c->library, &geometry, c->target, &all, c->error)) return false;
  pg_strings names = {0};
  PG_EACH(candidate, all) {
    if (!candidate->verdict.broken.count && !strstr(candidate->name, filter))
      PG_PUSH(c->arena, names, candidate->name);
  }
  const char *why =
      pg_format(c->arena, "--kernel %s keeps no candidate that takes this pool; they are %s",
                filter, pg_join(c->arena, names, ", "));
  PG_PUSH(c->arena, c->plan->broken, ((pg_refusal){.id = "kernel", .why = why}));
  return true;
}

static bool has_outgrown(const pg_candidate *candidate) {
  const pg_refusals broken = candidate->verdict.broken;
  return broken.count && strcmp(broken.items->id, "code-size") == 0;
}

/* Gives the first reason of each candidate that --kernel keeps, without repeats. Without --kernel,
 * the rules of templates that were never tried would only hide why the others failed. */
static bool refuse_all(const pg_chooser *c) {
  const char *filter = c->plan->table.geometry->pool->kernel_filter;
  bool any_was_tried = false;
  PG_EACH(candidate, c->plan->candidates) any_was_tried |= !candidate->verdict.broken.items->need;
  pg_strings given = {0};
  PG_EACH(candidate, c->plan->candidates) {
    const pg_refusal *refusal = candidate->verdict.broken.items;
    if (pg_find(given, refusal->why) >= 0 || (!filter && any_was_tried && refusal->need)) continue;
    PG_PUSH(c->arena, given, refusal->why);
    PG_PUSH(c->arena, c->plan->broken, *refusal);
  }
  return !filter || refuse_filter(c);
}

/* Templates unroll by the limits of `seen`, but the kernels must fit those of the real target. */
static bool choose_as_for(const pg_chooser *c, const pg_target *seen) {
  const pg_geometry *geometry = c->plan->table.geometry;
  return pg_list_candidates(c->arena, c->library, geometry, seen, &c->plan->candidates, c->error) &&
         (pg_pool_is_fixed(geometry->pool) ? pg_choose_fixed(c) : pg_choose_open(c));
}

/* Templates only guess how much code a tap takes. Where they guess too little, even scalar code
 * outgrows the budget, and shapes are left without a kernel. */
static bool needs_loops(const pg_plan *plan) {
  if (plan->broken.count) return false;
  PG_EACH(row, plan->table.rows) {
    if (!row->kernel->verdict.conditions.count) return false;
  }
  PG_EACH(candidate, plan->candidates) {
    if (candidate->recipe.vector->lanes == 1 && has_outgrown(candidate)) return true;
  }
  return false;
}

/* Shows the templates half as much room each time, and at last none. */
static bool unroll_less(const pg_chooser *c) {
  enum { LEAST_ROOM = 128 };
  for (int64_t room = c->target->limits.code_bytes; room && needs_loops(c->plan);) {
    room = room > LEAST_ROOM ? room / 2 : 0;
    pg_target *cramped = PG_NEW(c->arena, pg_target);
    *cramped = *c->target;
    cramped->limits.code_bytes = room;
    pg_free_plan(c->plan);
    c->plan->candidates.count = c->plan->table.rows.count = 0;
    if (!choose_as_for(c, cramped)) return false;
  }
  return true;
}

bool pg_choose(pg_arena *arena, const pg_library *library, const pg_geometry *geometry,
               const pg_target *target, pg_plan *plan, pg_error *error) {
  *plan = (pg_plan){.table.geometry = geometry};
  /* No rewrite helps, as the caller could not hold the tensor. */
  const pg_refusal *too_large = pg_tensors_outgrow(arena, geometry, target->limits.pointer_bits);
  if (too_large) {
    PG_PUSH(arena, plan->broken, *too_large);
    return true;
  }
  pg_verdict verdict = {0};
  pg_apply_rules(arena, target->rules, &geometry->scope, &verdict);
  plan->table.target_conditions = verdict.conditions;
  plan->broken = verdict.broken;
  plan->breaks_rules = plan->broken.count;
  if (plan->breaks_rules || !library) return true;

  const pg_chooser c = {arena, library, target, plan, error};
  if (!choose_as_for(&c, target) || !unroll_less(&c)) return false;
  return plan->table.rows.count || plan->broken.count || refuse_all(&c);
}

void pg_free_plan(pg_plan *plan) {
  for (; plan; plan = plan->other) {
    PG_EACH(candidate, plan->candidates) pg_discard_kernel(candidate);
    pg_free_plan(plan->scalar);
  }
}
