/* poolgen POOLS: writes the kernels, and their header. */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "emit/unit.h"

static bool refuse(const pg_target *target, pg_arena *scratch, const pg_outcome *outcome,
                   pg_error *error) {
  pg_text text = pg_text_new(scratch);
  PG_EACH(refusal, outcome->whole.broken)
    pg_appendf(&text, "\n  %s", pg_refusal_text(scratch, refusal));
  if (outcome->why_unsliced) pg_appendf(&text, "\n  %s", outcome->why_unsliced);
  if (outcome->split) {
    pg_appendf(&text,
               "\nIt fits in %" PRId64
               " slices: --split emits them, and 'poolgen check' shows the plan.",
               pg_total_slices(outcome->split));
  }
  return pg_unsupported(error, "target %s cannot run this pool:%s", target->name, text.data);
}

static bool add_to_unit(void *context, pg_arena *scratch, const pg_outcome *outcome,
                        pg_error *error) {
  pg_unit *unit = context;
  if (outcome->whole.broken.count && !(outcome->split && unit->options.split)) {
    return refuse(pg_last_target(unit->targets), scratch, outcome, error);
  }
  pg_tables tables = {0};
  if (!outcome->split) PG_PUSH(scratch, tables, &outcome->whole.table);
  PG_EACH(plan, outcome->slices) PG_PUSH(scratch, tables, &plan->table);
  return pg_unit_add(unit, scratch, outcome->whole.table.geometry, outcome->split, tables, error);
}

/* "-" is a standard stream. */
static const char *path_of(const pg_flags *flags, pg_flag flag) {
  const char *path = flags->value[flag];
  return path && strcmp(path, "-") != 0 ? path : NULL;
}

/* No output may replace another, or an input. */
static bool check_paths(pg_arena *arena, const pg_flags *flags, pg_strings target_files,
                        pg_error *error) {
  static const pg_flag files[] = {PG_FLAG_OUTPUT, PG_FLAG_HEADER, PG_FLAG_POOLS};
  const size_t count = PG_COUNT(files);
  for (size_t written = 0; files[written] != PG_FLAG_POOLS; written++) {
    const char *path = path_of(flags, files[written]);
    for (size_t i = written + 1; i < count + target_files.count; i++) {
      const char *other = i < count ? path_of(flags, files[i]) : target_files.items[i - count];
      if (!pg_same_file(arena, path, other)) continue;
      return pg_bad_input(error, "--%s and --%s name the same file, '%s'",
                          pg_flag_table[files[written]].name,
                          pg_flag_table[i < count ? files[i] : PG_FLAG_TARGET].name, path);
    }
  }
  return true;
}

bool pg_emit_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  pg_request request;
  if (!pg_refuse_flags(flags, "emitting C", (const pg_flag[]){PG_FLAG_JSON, PG_FLAG_COUNT},
                       error) ||
      !pg_read_request(arena, flags, &request, error) ||
      !check_paths(arena, flags, request.target_files, error)) {
    return false;
  }
  pg_unit_options options = {.split = flags->value[PG_FLAG_SPLIT] != NULL};
  PG_EACH(target, request.targets) {
    if (!flags->value[PG_FLAG_WRAPPER]) break;
    options.wrapper = pg_find_wrapper(arena, flags->value[PG_FLAG_WRAPPER], *target, error);
    if (!options.wrapper) return false;
  }
  pg_unit unit = pg_unit_new(arena, request.targets, request.pools.items, options);
  if (!pg_judge_each(arena, &request, add_to_unit, &unit, error)) return false;

  const pg_output outputs[] = {{path_of(flags, PG_FLAG_OUTPUT), pg_unit_source(&unit)},
                               {path_of(flags, PG_FLAG_HEADER), pg_unit_header(&unit)}};
  return pg_write_outputs(arena, outputs, flags->value[PG_FLAG_HEADER] ? 2 : 1, error);
}
