#include "cli/report.h"

#include <math.h>

#include "cli/model.h"

bool pg_begin_report(pg_arena *arena, const pg_flags *flags, pg_report_kind kind, pg_report *report,
                     pg_error *error) {
  static const pg_flag for_emitting[] = {PG_FLAG_HEADER,      PG_FLAG_DEPFILE, PG_FLAG_SHARDS,
                                         PG_FLAG_GENERAL_FOR, PG_FLAG_GENERAL, PG_FLAG_WRAPPER,
                                         PG_FLAG_SELF_TEST,   PG_FLAG_COUNT};
  static const pg_flag for_files[] = {PG_FLAG_OUTPUT, PG_FLAG_COUNT};
  const char *command = pg_format(arena, "'poolgen %s'", flags->operands.items[0]);
  *report = (pg_report){.as_json = flags->value[PG_FLAG_JSON], .text = pg_text_new(arena)};
  if (flags->operands.count > 1) return pg_refuse_operand(flags->operands.items[1], error);
  if (!pg_refuse_flags(flags, command, for_emitting, error) ||
      (kind != PG_OF_KERNELS_WITH_FILE && !pg_refuse_flags(flags, command, for_files, error)) ||
      !pg_read_request(arena, flags, kind == PG_OF_VERDICTS, &report->request, error)) {
    return false;
  }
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
  pg_text json = pg_text_new(report->text.arena);
  pg_json_finish(&json, report->document);
  return report->as_json ? json.data : report->text.data;
}
