/* poolgen check POOLS [--json]: whether the target runs each pool, why not, and what would. */
#include <inttypes.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/request.h"
#include "spec/expr_print.h"

typedef struct {
  pg_text text;
  cJSON *pools; /* NULL unless JSON is asked for. */
  size_t unsupported;
} report;

static const char *verdict_of(const pg_outcome *outcome) {
  return !outcome->whole.broken.count ? "native" : outcome->split ? "rewrite" : "unsupported";
}

static void print_plan(pg_text *out, pg_arena *scratch, const pg_outcome *outcome) {
  const pg_split *split = outcome->split;
  pg_appendf(out, "  plan: %" PRId64 " slices, which --split emits\n", pg_total_slices(split));
  for (size_t i = 0; i < split->groups.count; i++) {
    const pg_slices *slices = &split->groups.items[i];
    const pg_pool *pool = &slices->pool;
    pg_appendf(out, "    %" PRId64 " of %s -> %s, from %s, by %s\n", pg_slice_count(slices),
               pg_dimensions_text(scratch, pool, slices->boxes[PG_INPUT].size, "x"),
               pg_dimensions_text(scratch, pool, slices->boxes[PG_OUTPUT].size, "x"),
               pg_dimensions_text(scratch, pool, slices->boxes[PG_INPUT].first, ","),
               outcome->slices.items[i].table.rows.items->kernel->name);
  }
}

static void describe(pg_text *out, pg_arena *scratch, const pg_outcome *outcome) {
  const pg_table *table = &outcome->whole.table;
  const pg_pool *pool = table->geometry->pool;
  pg_appendf(out, "%s: %s\n  %s\n", pool->name, verdict_of(outcome), pg_pool_flags(scratch, pool));
  PG_EACH(refusal, outcome->whole.broken)
    pg_appendf(out, "  broken: %s\n", pg_refusal_text(scratch, refusal));
  if (outcome->why_unsliced) pg_appendf(out, "  no plan: %s\n", outcome->why_unsliced);
  if (outcome->split) print_plan(out, scratch, outcome);
  PG_EACH(row, table->rows) pg_appendf(out, "  kernel: %s\n", row->kernel->name);
  PG_EACH(why, table->left_out) pg_appendf(out, "  no kernel for %s\n", *why);
  if (outcome->whole.broken.count) return;
  PG_EACH(condition, table->target_conditions) {
    pg_appendf(out, "  at run time: %s (%s: needs %s)\n", condition->why, condition->id,
               pg_expr_text(scratch, condition->need));
  }
}

static void add_dimensions(cJSON *object, const char *key, const pg_pool *pool,
                           const int64_t *numbers) {
  cJSON *array = cJSON_AddArrayToObject(object, key);
  for (int i = 0; i < pg_dimension_count(pool); i++) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber((double)numbers[pg_dimension_at(pool, i)]));
  }
}

static void add_slices(cJSON *plan, pg_arena *scratch, const pg_slices *slices) {
  static const char *const offset_keys[PG_TENSORS] = {"input_offset", "output_offset"};
  const char *flags = pg_pool_flags(scratch, &slices->pool);
  for (int64_t slice = 0; slice < pg_slice_count(slices); slice++) {
    cJSON *stage = pg_json_add_object(plan);
    cJSON_AddStringToObject(stage, "kind", "slice");
    cJSON_AddStringToObject(stage, "flags", flags);
    for (int tensor = 0; tensor < PG_TENSORS; tensor++) {
      int64_t corner[PG_DIMENSIONS];
      pg_slice_corner(slices, slice, tensor, corner);
      add_dimensions(stage, offset_keys[tensor], &slices->pool, corner);
    }
    add_dimensions(stage, "input_shape", &slices->pool, slices->boxes[PG_INPUT].size);
    add_dimensions(stage, "output_shape", &slices->pool, slices->boxes[PG_OUTPUT].size);
  }
}

static void describe_in_json(cJSON *object, pg_arena *scratch, const pg_outcome *outcome) {
  const pg_pool *pool = outcome->whole.table.geometry->pool;
  cJSON_AddStringToObject(object, "name", pool->name);
  cJSON_AddStringToObject(object, "flags", pg_pool_flags(scratch, pool));
  cJSON_AddStringToObject(object, "verdict", verdict_of(outcome));
  cJSON *broken = cJSON_AddArrayToObject(object, "broken");
  PG_EACH(refusal, outcome->whole.broken) {
    cJSON *rule = pg_json_add_object(broken);
    cJSON_AddStringToObject(rule, "rule", refusal->id);
    cJSON_AddStringToObject(rule, "need", refusal->need ? refusal->need : "");
    cJSON_AddStringToObject(rule, "found", refusal->found ? refusal->found : "");
    cJSON_AddStringToObject(rule, "why", refusal->why);
  }
  cJSON *conditions = cJSON_AddArrayToObject(object, "conditions");
  PG_EACH(condition, outcome->whole.table.target_conditions) {
    cJSON *rule = pg_json_add_object(conditions);
    cJSON_AddStringToObject(rule, "rule", condition->id);
    cJSON_AddStringToObject(rule, "need", pg_expr_text(scratch, condition->need));
    cJSON_AddStringToObject(rule, "why", condition->why);
  }
  cJSON *kernels = cJSON_AddArrayToObject(object, "kernels");
  PG_EACH(row, outcome->whole.table.rows) {
    cJSON *kernel = pg_json_add_object(kernels);
    cJSON_AddStringToObject(kernel, "name", row->kernel->name);
    cJSON_AddStringToObject(kernel, "target", row->target->name);
  }
  cJSON *plan = cJSON_AddArrayToObject(object, "plan");
  if (outcome->split) {
    PG_EACH(slices, outcome->split->groups) add_slices(plan, scratch, slices);
  }
  cJSON_AddNullToObject(object, "nearest");
}

static bool add_to_report(void *context, pg_arena *scratch, const pg_outcome *outcome,
                          pg_error *error) {
  (void)error;
  report *r = context;
  r->unsupported += outcome->whole.broken.count && !outcome->split;
  if (r->pools) {
    describe_in_json(pg_json_add_object(r->pools), scratch, outcome);
  } else {
    describe(&r->text, scratch, outcome);
  }
  return true;
}

static bool refuse_emitting_flags(const pg_flags *flags, pg_error *error) {
  for (pg_flag flag = PG_POOL_FLAG_COUNT; flag < PG_FLAG_COUNT; flag++) {
    const bool suits = flag == PG_FLAG_TARGET || flag == PG_FLAG_POOLS || flag == PG_FLAG_MODEL ||
                       flag == PG_FLAG_INPUT_SHAPE || flag == PG_FLAG_SPLIT || flag == PG_FLAG_JSON;
    const pg_flag refused[] = {flag, PG_FLAG_COUNT};
    if (!suits && !pg_refuse_flags(flags, "'poolgen check'", refused, error)) return false;
  }
  return true;
}

bool pg_check_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  pg_request request;
  if (flags->operands.count > 1)
    return pg_bad_input(error, "unexpected '%s'", flags->operands.items[1]);
  if (!refuse_emitting_flags(flags, error) || !pg_read_request(arena, flags, &request, error)) {
    return false;
  }
  const char *name = pg_targets_name(arena, request.targets);
  report r = {pg_text_new(arena), NULL, 0};
  cJSON *document = flags->value[PG_FLAG_JSON] ? pg_json_document() : NULL;
  if (document) {
    cJSON_AddStringToObject(document, "target", name);
    r.pools = cJSON_AddArrayToObject(document, "pools");
  }
  const bool judged = pg_judge_each(arena, &request, add_to_report, &r, error);
  if (document) pg_json_finish(&r.text, document);
  if (!judged || !pg_write_outputs(arena, &(pg_output){NULL, r.text.data}, 1, error)) return false;
  return !r.unsupported || pg_unsupported(error, "target %s cannot run %zu of %zu pools", name,
                                          r.unsupported, request.pools.count);
}
