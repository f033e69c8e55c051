#include "plan/add_outcome.h"

#include <inttypes.h>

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

bool pg_add_outcome(pg_unit *unit, pg_arena *scratch, const pg_outcome *outcome, pg_error *error) {
  if (outcome->whole.broken.count && !(outcome->split && unit->options.split)) {
    return refuse(pg_last_target(unit->targets), scratch, outcome, error);
  }
  if (outcome->split && outcome->split->whole->in_parts) {
    return pg_bad_input(error, "--parts does not go with a pool that --split cuts into slices");
  }
  pg_tables tables = {0};
  if (!outcome->split) PG_PUSH(scratch, tables, &outcome->whole.table);
  PG_EACH(plan, outcome->slices) PG_PUSH(scratch, tables, &plan->table);
  const pg_geometry *geometry = outcome->whole.table.geometry;
  return pg_unit_add(unit, scratch, geometry, outcome->split, tables, error);
}
