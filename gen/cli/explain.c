/* poolgen explain POOLS [--json]: each pool's geometry, its candidates, and what was chosen. */
#include <inttypes.h>
#include <string.h>

#include "base/words.h"
#include "cli/commands.h"
#include "cli/judging.h"
#include "cli/picture.h"
#include "cli/report.h"
#include "emit/banner.h"
#include "estimate/code_size.h"
#include "plan/ranking.h"
#include "spec/expr_print.h"

/* Each part is told in both forms. */
typedef struct {
  pg_arena *arena;
  pg_text *text;
  cJSON *object;
} page;

static void paragraph(page p, const char *words) { pg_append_wrapped(p.text, "  ", "    ", words); }

static void add_shape(page p, const char *key, const pg_geometry *geometry, bool of_output) {
  cJSON *array = cJSON_AddArrayToObject(p.object, key);
  for (int i = 0; i < pg_dimension_count(geometry->pool); i++) {
    const pg_expr *size = pg_size_at(geometry, i, of_output);
    const pg_symbol *open = size->symbol;
    const char *formula = pg_expr_text(p.arena, open && open->definition ? open->definition : size);
    cJSON_AddItemToArray(array, pg_is_known(size) ? cJSON_CreateNumber((double)size->value)
                                                  : cJSON_CreateString(formula));
  }
}

static void tell_sample(page p, const pg_geometry *geometry) {
  pg_pool sample = *geometry->pool;
  for (int i = 0; i < PG_DIMENSIONS; i++) sample.shape[i] = pg_evaluate(geometry->dimension[i]);
  const char *shape = pg_shape_text(p.arena, &sample);
  paragraph(p, pg_format(p.arena, "The picture and the candidates' estimates are for %s.", shape));
  cJSON_AddStringToObject(p.object, "sample_shape", shape);
}

static void tell_geometry(page p, const pg_geometry *geometry) {
  paragraph(p, pg_format(p.arena, "Shape: %s", pg_shapes_text(p.arena, geometry)));
  add_shape(p, "input_shape", geometry, false);
  add_shape(p, "output_shape", geometry, true);
  if (!pg_pool_is_fixed(geometry->pool)) tell_sample(p, geometry);
  pg_append(p.text, "\n");
  pg_draw_windows(p.text, "  ", geometry);
  pg_text picture = pg_text_new(p.arena);
  pg_draw_windows(&picture, "", geometry);
  cJSON_AddStringToObject(p.object, "picture", picture.data);
}

static void tell_candidate(page p, const pg_ranked *ranked) {
  const pg_candidate *candidate = ranked->candidate;
  cJSON_AddStringToObject(p.object, "name", candidate->name);
  cJSON_AddBoolToObject(p.object, "chosen", ranked->is_chosen);
  if (ranked->excluded_by) {
    pg_report_rule(cJSON_AddObjectToObject(p.object, "excluded_by"), ranked->excluded_by);
    return;
  }
  const pg_cost *cost = &ranked->cost;
  pg_report_number(p.object, "estimated_cycles", cost->cycles, 0);
  cJSON_AddBoolToObject(p.object, "is_lower_bound", candidate->is_hopeless);
  pg_appendf(p.text, "  %c %-36s %11.0f", ranked->is_chosen ? '*' : ' ', candidate->name,
             cost->cycles);
  if (candidate->is_hopeless) {
    pg_append(p.text, " at least, so it was not built\n");
    return;
  }
  pg_appendf(p.text, " %10.0f %10.0f %10.0f\n", cost->loads, cost->operations, cost->stores);
  pg_report_number(p.object, "loads", cost->loads, 0);
  pg_report_number(p.object, "operations", cost->operations, 0);
  pg_report_number(p.object, "stores", cost->stores, 0);
}

static bool is_excluded_alike(const pg_ranked *a, const pg_ranked *b) {
  return b->excluded_by && strcmp(a->excluded_by->id, b->excluded_by->id) == 0 &&
         strcmp(a->excluded_by->why, b->excluded_by->why) == 0;
}

/* Where one rule excludes most of a template's candidates, they are named once, as
 * TARGET_TEMPLATE_*. Returns NULL for all but the first of those. */
static const char *excluded_name(pg_arena *arena, pg_ranking ranking, const pg_ranked *ranked) {
  const pg_recipe *recipe = &ranked->candidate->recipe;
  size_t all = 0, alike = 0;
  bool is_first = true;
  PG_EACH(other, ranking) {
    if (other->candidate->recipe.template != recipe->template) continue;
    all++;
    if (!is_excluded_alike(ranked, other)) continue;
    alike++;
    is_first &= other >= ranked;
  }
  if (alike == 1 || 2 * alike <= all) return ranked->candidate->name;
  return is_first ? pg_format(arena, "%s_%s_*", recipe->target->identifier, recipe->template->name)
                  : NULL;
}

/* There are many, so those with one reason share a paragraph. */
static void list_excluded(page p, pg_ranking ranking) {
  pg_strings reasons = {0};
  PG_LIST(pg_text) names = {0};
  PG_EACH(ranked, ranking) {
    const pg_refusal *rule = ranked->excluded_by;
    const char *name = rule ? excluded_name(p.arena, ranking, ranked) : NULL;
    if (!name) continue;
    const char *reason = pg_format(p.arena, "%s: %s", rule->id, rule->why);
    if (pg_find(reasons, reason) < 0) {
      PG_PUSH(p.arena, reasons, reason);
      PG_PUSH(p.arena, names, pg_text_new(p.arena));
    }
    pg_append_item(&names.items[pg_find(reasons, reason)], ", ", name);
  }
  if (reasons.count)
    pg_append(p.text,
              "\n  Excluded, by rule (* is all of a template that is not named elsewhere)\n");
  for (size_t i = 0; i < reasons.count; i++) {
    pg_append_wrapped(p.text, "    ", "      ", reasons.items[i]);
    pg_append_wrapped(p.text, "        ", "        ", names.items[i].data);
  }
}

static void tell_candidates(page p, const pg_plan *plan) {
  cJSON *list = cJSON_AddArrayToObject(p.object, "candidates");
  for (; plan; plan = plan->other) {
    const pg_ranking ranking = pg_rank_candidates(p.arena, plan);
    if (ranking.count && !ranking.items->excluded_by) {
      pg_appendf(p.text, "\n  %-38s %11s %10s %10s %10s\n", "Candidates, by estimate (* chosen)",
                 "cycles", "loads", "operations", "stores");
    }
    PG_EACH(ranked, ranking)
      tell_candidate((page){p.arena, p.text, pg_json_add_object(list)}, ranked);
    list_excluded(p, ranking);
  }
}

static void tell_kernel(page p, const pg_row *row) {
  const pg_kernel *kernel = row->kernel;
  const pg_cost *cost = &row->cost;
  const char *unrolling = pg_format(p.arena, "%s%s", kernel->description,
                                    kernel->has_loops ? "" : "; the whole layer is unrolled");
  const double code_bytes = pg_code_size(kernel, row->target, pg_estimate(kernel, row->target));
  pg_appendf(p.text, "\n  Chosen: %s\n", kernel->name);
  cJSON_AddStringToObject(p.object, "name", kernel->name);
  cJSON_AddStringToObject(p.object, "target", row->target->name);
  pg_append_wrapped(p.text, "    Unrolling:  ", "                ", unrolling);
  cJSON_AddStringToObject(p.object, "unrolling", unrolling);
  if (row->why_scalar) {
    pg_append_wrapped(p.text, "    Scalar as:  ", "                ", row->why_scalar);
    cJSON_AddStringToObject(p.object, "why_scalar", row->why_scalar);
  }
  pg_appendf(p.text,
             "    Per output: %.3g loads, %.3g operations, %.3g stores; %.3g cycles by estimate\n",
             cost->loads / row->work, cost->operations / row->work, cost->stores / row->work,
             cost->cycles / row->work);
  cJSON *each = cJSON_AddObjectToObject(p.object, "per_output");
  pg_report_number(each, "loads", cost->loads / row->work, 4);
  pg_report_number(each, "operations", cost->operations / row->work, 4);
  pg_report_number(each, "stores", cost->stores / row->work, 4);
  pg_report_number(each, "estimated_cycles", cost->cycles / row->work, 4);
  pg_appendf(p.text, "    Stack:      %" PRId64 " bytes of buffers\n", kernel->stack_bytes);
  cJSON_AddNumberToObject(p.object, "stack_bytes", (double)kernel->stack_bytes);
  pg_appendf(p.text, "    Code:       %.0f bytes by estimate\n", code_bytes);
  pg_report_number(p.object, "estimated_code_bytes", code_bytes, 0);
  cJSON *conditions = cJSON_AddArrayToObject(p.object, "conditions");
  PG_EACH(condition, kernel->verdict.conditions) {
    const char *need = pg_expr_text(p.arena, condition->need);
    pg_append_wrapped(p.text, "    Only if:    ", "                ", need);
    cJSON_AddItemToArray(conditions, cJSON_CreateString(need));
  }
}

static page tell_plan(pg_arena *arena, pg_text *text, cJSON *list, const pg_plan *plan) {
  const pg_geometry *geometry = plan->table.geometry;
  const page p = {arena, text, pg_report_pool(list, arena, geometry->pool)};
  pg_appendf(text, "%s%s\n  %s\n", text->length ? "\n" : "", geometry->pool->name,
             pg_pool_flags(arena, geometry->pool));
  pg_assume_usual_shape(geometry);
  tell_geometry(p, geometry);
  tell_candidates(p, plan);
  cJSON *kernels = cJSON_AddArrayToObject(p.object, "kernels");
  PG_EACH(row, plan->table.rows) tell_kernel((page){arena, text, pg_json_add_object(kernels)}, row);
  PG_EACH(why, plan->table.left_out) paragraph(p, pg_format(arena, "No kernel for %s", *why));
  cJSON *broken = cJSON_AddArrayToObject(p.object, "broken");
  if (plan->broken.count) pg_append(text, "\n  The target cannot run it as it is:\n");
  PG_EACH(refusal, plan->broken) {
    pg_append_wrapped(text, "    ", "      ", pg_refusal_text(arena, refusal));
    pg_report_rule(pg_json_add_object(broken), refusal);
  }
  return p;
}

static bool explain(void *context, pg_arena *scratch, const pg_outcome *outcome, pg_error *error) {
  (void)error;
  pg_report *report = context;
  pg_text text = pg_text_new(scratch);
  const page p = tell_plan(scratch, &text, report->pools, &outcome->whole);
  cJSON *stages = cJSON_AddArrayToObject(p.object, "stages");
  if (outcome->rewrite) {
    paragraph(p, "Rewritten, it runs by the pools below; 'poolgen check' shows the plan.");
    PG_EACH(plan, outcome->pieces) tell_plan(scratch, &text, stages, plan);
  }
  report->unsupported += !pg_runs(outcome);
  pg_append_item(&report->text, "\n", text.data);
  return true;
}

bool pg_explain_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  pg_report report;
  if (!pg_begin_report(arena, flags, PG_FOR_KERNELS, &report, error)) return false;
  report.request.ranks_losers = true;
  const bool judged = pg_judge_each(&report.request, explain, &report, error);
  return pg_print_report(&report, judged, error);
}
