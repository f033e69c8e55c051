#include "cli/report.h"

#include <math.h>

#include "base/file.h"
#include "cli/model.h"

bool pg_begin_report(pg_arena *arena, const pg_flags *flags, pg_target_use use, pg_report *report,
                     pg_error *error) {
  *report = (pg_report){.as_json = flags->value[PG_FLAG_JSON], .text = pg_text_new(arena)};
  if (!pg_read_request(arena, flags, use, &report->request, error)) return false;
  report->document = pg_json_document();
  cJSON_AddStringToObject(report->document, "target",
                          pg_targets_name(arena, report->request.targets));
  report->pools = cJSON_AddArrayToObject(report->document, "pools");
  if (flags->value[PG_FLAG_MODEL]) pg_add_left_out(report->document, &report->request.model);
  return true;
}

cJSON *pg_report_pool(cJSON *list, pg_arena *scratch, const pg_pool *pool) {
  cJSON *object = pg_json_add_object(list);
  cJSON_AddStringToObject(object, "name", pool->name);
  cJSON_AddStringToObject(object, "flags", pg_pool_flags(scratch, pool));
  return object;
}

void pg_report_rule(cJSON *object, const pg_refusal *rule) {
  cJSON_AddStringToObject(object, "rule", rule->id);
  cJSON_AddStringToObject(object, "need", rule->need ? rule->need : "");
  cJSON_AddStringToObject(object, "found", rule->found ? rule->found : "");
  cJSON_AddStringToObject(object, "why", rule->why);
}

void pg_report_number(cJSON *object, const char *key, double value, int decimals) {
  const double scale = pow(10, decimals);
  cJSON_AddNumberToObject(object, key, round(value * scale) / scale);
}

const char *pg_end_report(pg_report *report) {
  if (report->as_json) return pg_json_finish(report->text.arena, report->document);
  cJSON_Delete(report->document);
  return report->text.data;
}

bool pg_print_report(pg_report *report, bool is_whole, pg_error *error) {
  pg_arena *arena = report->text.arena;
  const char *text = pg_end_report(report);
  if (!is_whole || !pg_write_output(arena, NULL, text, error)) return false;
  return !report->unsupported || pg_unsupported(error, "target %s cannot run %zu of %zu pools",
                                                pg_targets_name(arena, report->request.targets),
                                                report->unsupported, report->request.pools.count);
}
