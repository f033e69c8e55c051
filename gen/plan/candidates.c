#include "plan/candidates.h"

#include <string.h>

#include "estimate/long_loops.h"
#include "kernel/nan_flag.h"

/* A window this large is often meant to pool a whole plane, as in AvgPool2d(7). */
enum { LEAST_PLANE_TAPS = 16 };

/* `candidate.name` is what goes before the variant's. */
static bool add_variants(pg_arena *arena, const pg_library *library, pg_candidate candidate,
                         pg_candidates *candidates, pg_error *error) {
  const pg_recipe *recipe = &candidate.recipe;
  pg_variants variants = {&(pg_variant){.name = ""}, 1};
  if (!candidate.verdict.broken.count &&
      !pg_list_variants(library, arena, recipe, &variants, error)) {
    return false;
  }
  const char *filter = recipe->geometry->pool->kernel_filter, *prefix = candidate.name;
  for (; candidate.variant < variants.count; candidate.variant++) {
    const char *variant = variants.items[candidate.variant].name;
    candidate.is_last_resort = variants.items[candidate.variant].is_last_resort;
    candidate.name =
        pg_format(arena, "%s_%s_%s%s%s%s", recipe->target->identifier, recipe->template->name,
                  prefix, variant, *variant ? "_" : "", recipe->vector->name);
    if (!filter || strstr(candidate.name, filter)) PG_PUSH(arena, *candidates, candidate);
  }
  return true;
}

/* What rules come to for one pool and vector. Those of the vector and the reducer recur for every
 * template. */
typedef struct {
  const char *need; /* Its address stands for the rule. */
  pg_verdict verdict;
} folded_rule;

typedef struct {
  pg_arena *arena;
  const pg_scope *scope;
  PG_LIST(folded_rule) folded;
} folder;

static pg_verdict verdict_of(folder *f, pg_rule *rule) {
  PG_EACH(earlier, f->folded) {
    if (earlier->need == rule->need) return earlier->verdict;
  }
  folded_rule made = {.need = rule->need};
  pg_apply_rules(f->arena, (pg_rules){rule, 1}, f->scope, &made.verdict);
  PG_PUSH(f->arena, f->folded, made);
  return made.verdict;
}

/* Only the first broken rule is ever told, and whether it is the only one. */
static void apply_rules(folder *f, pg_rules rules, pg_verdict *verdict) {
  for (size_t i = 0; i < rules.count && verdict->broken.count < 2; i++) {
    const pg_verdict own = verdict_of(f, &rules.items[i]);
    PG_EACH(refusal, own.broken) PG_PUSH(f->arena, verdict->broken, *refusal);
    PG_EACH(condition, own.conditions) pg_require(f->arena, *condition, verdict);
  }
}

/* Lists those for `geometry`, which holds where `when` does, if that is given. */
static bool list_for(pg_arena *arena, const pg_library *library, pg_recipe recipe,
                     const pg_expr *when, pg_candidates *candidates, pg_error *error) {
  const pg_pool *pool = recipe.geometry->pool;
  const pg_script *reducer = pg_reducer_for(library, pool->op);
  pg_forget_variants(library);
  PG_EACH(vector, recipe.target->vectors) {
    if (vector->storage != pool->dtype || (when && vector->lanes == 1)) continue;
    folder f = {arena, pg_vector_scope(arena, recipe.geometry->view, recipe.target, vector), {0}};
    PG_EACH(template, library->templates) {
      recipe.template = template;
      recipe.vector = vector;
      pg_candidate candidate = {.name = when ? "alone_" : "", .recipe = recipe};
      const pg_condition is_alone = {"plane", "it is for a plane that is one window", when, NULL};
      if (when) pg_require(arena, is_alone, &candidate.verdict);
      apply_rules(&f, template->rules, &candidate.verdict);
      apply_rules(&f, vector->rules, &candidate.verdict);
      apply_rules(&f, reducer->rules, &candidate.verdict);
      if (when && candidate.verdict.broken.count) continue;
      if (!add_variants(arena, library, candidate, candidates, error)) return false;
    }
  }
  return true;
}

bool pg_list_candidates(pg_arena *arena, const pg_library *library, const pg_geometry *geometry,
                        const pg_target *target, pg_candidates *candidates, pg_error *error) {
  pg_recipe recipe = {.geometry = geometry, .target = target};
  if (!list_for(arena, library, recipe, NULL, candidates, error)) return false;
  if (pg_field_of(geometry, "taps")->low < LEAST_PLANE_TAPS) return true;
  const pg_expr *when;
  recipe.geometry = pg_with_one_window(arena, geometry, &when);
  return !recipe.geometry || list_for(arena, library, recipe, when, candidates, error);
}

/* Leaves a kernel that was built bare so if that is estimated to pay, and else makes it exact. */
static void settle_nan_watch(pg_kernel *kernel, const pg_recipe *recipe) {
  const bool is_fixed = pg_pool_is_fixed(recipe->geometry->pool);
  const double watching = is_fixed ? pg_estimate(kernel, recipe->target).cycles : 0;
  kernel->watches_nans = false;
  if (!pg_spell_maxima(kernel->body, PG_EXACT)) return;
  if (is_fixed && pg_estimate(kernel, recipe->target).cycles <= watching) return;
  kernel->watches_nans = pg_spell_maxima(kernel->body, PG_BARE);
}

bool pg_build_candidate(pg_arena *arena, const pg_library *library, pg_candidate *candidate,
                        double code_bytes, bool flatten, pg_error *error) {
  const pg_recipe *recipe = &candidate->recipe;
  pg_builder *b = pg_begin_kernel(&candidate->arena, recipe->geometry, recipe->target,
                                  recipe->vector, code_bytes, flatten);
  b->kernel->name = candidate->name;
  b->kernel->cycles_to_beat = candidate->cycles_to_beat;
  PG_EACH(condition, candidate->verdict.conditions) {
    pg_require(b->arena, *condition, &b->kernel->verdict);
  }
  if (!pg_run_template(library, arena, recipe, candidate->variant, b, error)) return false;
  candidate->kernel = b->kernel;
  if (pg_is_refused(b)) {
    const pg_refusal *refusal = b->kernel->verdict.broken.items;
    const pg_refusal copy = {.id = pg_format(arena, "%s", refusal->id),
                             .why = pg_format(arena, "%s", refusal->why)};
    PG_PUSH(arena, candidate->verdict.broken, copy);
    pg_discard_kernel(candidate);
    return true;
  }
  if (pg_may_spend_code(recipe->geometry->pool)) pg_lengthen_loops(b->kernel, recipe->target);
  if (b->kernel->watches_nans) settle_nan_watch(b->kernel, recipe);
  return true;
}

void pg_discard_kernel(pg_candidate *candidate) {
  candidate->kernel = NULL;
  pg_arena_free(&candidate->arena);
}
