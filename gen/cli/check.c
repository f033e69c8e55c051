/* poolgen check POOLS [--json]: whether the target runs each pool, why not, and what would. */
#include "cli/commands.h"
#include "cli/judging.h"
#include "cli/report.h"
#include "cli/verdict_json.h"
#include "cli/verdict_text.h"

typedef struct {
  pg_report report;
  pg_verdict_page page;
} checkup;

static bool add_verdict(void *context, pg_arena *scratch, const pg_outcome *outcome,
                        pg_error *error) {
  (void)error;
  checkup *c = context;
  c->report.unsupported += !pg_runs(outcome);
  if (c->report.as_json) {
    cJSON *object = pg_report_pool(c->report.pools, scratch, outcome->whole.table.geometry->pool);
    pg_add_verdict_json(object, scratch, c->page.target, outcome);
  } else {
    pg_add_verdict(&c->page, scratch, outcome);
  }
  return true;
}

bool pg_check_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  checkup c = {0};
  if (!pg_begin_report(arena, flags, PG_FOR_RULES, &c.report, error)) return false;
  const pg_request *request = &c.report.request;
  c.page = pg_verdict_page_new(arena, pg_last_target(request->targets));
  const bool judged = pg_judge_each(request, add_verdict, &c, error);
  pg_print_verdicts(&c.report.text, &c.page);
  return pg_print_report(&c.report, judged, error);
}
