#include "cli/tuned.h"

#include <string.h>

#include "base/file.h"
#include "cli/messages.h"
#include "import/tuning.h"
#include "plan/code_budget.h"

bool pg_read_tuning(pg_arena *arena, const char *path, const pg_request *request, pg_error *error) {
  if (!path) return true;
  char *text = pg_read_text(arena, path, error);
  pg_tuning tuning;
  if (!text) return false;
  const char *place = pg_format(arena, "tuning file '%s'", path);
  if (!pg_parse_tuning(arena, text, &tuning, error)) return pg_error_at(error, place);
  const pg_strings warnings = pg_apply_tuning(arena, &tuning, request->targets, request->pools);
  PG_EACH(warning, warnings) pg_say("warning: %s: %s", place, *warning);
  return true;
}

static bool has_kernel(const pg_table *table, const char *name) {
  PG_EACH(row, table->rows) {
    if (strcmp(row->kernel->name, name) == 0) return true;
  }
  return false;
}

static const char *stale(pg_arena *arena, const pg_pool *pool, const char *name) {
  return pg_format(arena,
                   "%s: the preference for %s is stale, as no such candidate takes this pool; "
                   "choosing by estimate",
                   pool->name, name);
}

bool pg_judge_as_tuned(pg_arena *arena, const pg_library *library, const pg_pool *pool,
                       pg_targets targets, pg_outcome *outcome, pg_strings *warnings,
                       pg_error *error) {
  if (!pg_judge_within_budget(arena, library, pool, targets, outcome, error)) return false;
  if (pool->has_former_filter && !pg_runs(outcome)) {
    const char *warning = stale(arena, pool, pool->kernel_filter);
    pg_pool *unfiltered = PG_NEW(arena, pg_pool);
    *unfiltered = *pool;
    unfiltered->kernel_filter = NULL;
    pool = unfiltered;
    pg_free_outcome(outcome);
    if (!pg_judge_within_budget(arena, library, pool, targets, outcome, error)) return false;
    if (pg_runs(outcome)) PG_PUSH(arena, *warnings, warning);
  }
  pg_strings met = {0};
  PG_EACH(name, pool->preferred) {
    if (has_kernel(pg_entry_table(outcome), *name)) {
      PG_PUSH(arena, met, *name);
    } else {
      PG_PUSH(arena, *warnings, stale(arena, pool, *name));
    }
  }
  if (met.count == pool->preferred.count) return true;
  pg_pool *revised = PG_NEW(arena, pg_pool);
  *revised = *pool;
  revised->preferred = met;
  pg_free_outcome(outcome);
  return pg_judge_within_budget(arena, library, revised, targets, outcome, error);
}
