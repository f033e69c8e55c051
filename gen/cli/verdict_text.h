/* Verdicts for people: a table of all pools, and then the details of each. */
#ifndef PG_VERDICT_TEXT_H
#define PG_VERDICT_TEXT_H

#include "plan/judge.h"

typedef enum { PG_NATIVE, PG_REWRITE, PG_CANNOT_RUN, PG_VERDICTS } pg_verdict_kind;
extern const char *const pg_verdict_names[PG_VERDICTS];

static inline pg_verdict_kind pg_verdict_of(const pg_outcome *outcome) {
  return !pg_runs(outcome) ? PG_CANNOT_RUN : outcome->rewrite ? PG_REWRITE : PG_NATIVE;
}

enum { PG_VERDICT_COLUMNS = 5 };

typedef struct {
  pg_verdict_kind kind;
  const char *cells[PG_VERDICT_COLUMNS];
} pg_verdict_row;

typedef struct {
  const pg_target *target;
  bool has_colour;
  PG_LIST(pg_verdict_row) rows;
  pg_text details;
} pg_verdict_page;

/* It has colour if standard output is a terminal that wants it. */
pg_verdict_page pg_verdict_page_new(pg_arena *arena, const pg_target *target);
void pg_add_verdict(pg_verdict_page *page, pg_arena *scratch, const pg_outcome *outcome);
void pg_print_verdicts(pg_text *out, const pg_verdict_page *page);

#endif
