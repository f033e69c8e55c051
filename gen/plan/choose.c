#include "plan/chooser.h"

#include "base/words.h"
#include "spec/addressing.h"

/* Lists the candidates that there would be without --kernel. */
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
    if (!candidate->verdict.broken.count) PG_PUSH(c->arena, names, candidate->name);
  }
  const char *why =
      pg_format(c->arena, "--kernel %s keeps no candidate that takes this pool; they are %s",
                filter, pg_join(c->arena, names, ", "));
  PG_PUSH(c->arena, c->plan->broken, ((pg_refusal){.id = "kernel", .why = why}));
  return true;
}

/* Gives the first reason of each candidate, without repeats. */
static bool refuse_all(const pg_chooser *c) {
  pg_strings given = {0};
  PG_EACH(candidate, c->plan->candidates) {
    const pg_refusal *refusal = candidate->verdict.broken.items;
    if (pg_find(given, refusal->why) >= 0) continue;
    PG_PUSH(c->arena, given, refusal->why);
    PG_PUSH(c->arena, c->plan->broken, *refusal);
  }
  return !c->plan->table.geometry->pool->kernel_filter || refuse_filter(c);
}

bool pg_choose(pg_arena *arena, const pg_library *library, const pg_geometry *geometry,
               const pg_target *target, pg_plan *plan, pg_error *error) {
  *plan = (pg_plan){.table.geometry = geometry};
  /* No rewrite helps, as the caller could not hold the tensor. */
  const pg_refusal *too_large =
      target->limits.pointer_bits == 32 ? pg_outgrows_32_bits(arena, geometry) : NULL;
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
  return pg_list_candidates(arena, library, geometry, target, &plan->candidates, error) &&
         (pg_pool_is_fixed(geometry->pool) ? pg_choose_fixed(&c) : pg_choose_open(&c)) &&
         (plan->table.rows.count || plan->broken.count || refuse_all(&c));
}

void pg_free_plan(pg_plan *plan) {
  for (; plan; plan = plan->other) {
    PG_EACH(candidate, plan->candidates) pg_discard_kernel(candidate);
  }
}
