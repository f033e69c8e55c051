/* What the commands that report on pools, as text or JSON, have in common. */
#ifndef PG_REPORT_H
#define PG_REPORT_H

#include "cli/json.h"
#include "cli/request.h"

typedef struct {
  pg_request request;
  bool as_json;
  pg_text text;
  cJSON *document, *pools; /* Only one of the two forms is printed. */
  size_t unsupported;      /* How many pools the target cannot run. */
} pg_report;

/* Reads the request. */
bool pg_begin_report(pg_arena *arena, const pg_flags *flags, pg_target_use use, pg_report *report,
                     pg_error *error);

/* Adds an object with the pool's name and flags to `list`. */
cJSON *pg_report_pool(cJSON *list, pg_arena *scratch, const pg_pool *pool);

/* Adds the members that describe a broken rule. */
void pg_report_rule(cJSON *object, const pg_refusal *rule);

/* Adds a number, rounded to `decimals` places. */
void pg_report_number(cJSON *object, const char *key, double value, int decimals);

/* Ends a report that began, and returns its text. */
const char *pg_end_report(pg_report *report);

/* Ends it, and prints it if it `is_whole`. Fails if not, or if a pool is unsupported. */
bool pg_print_report(pg_report *report, bool is_whole, pg_error *error);

#endif
