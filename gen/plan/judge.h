/* The verdict on one pool: the target runs it as it is, runs it in slices, or cannot run it. */
#ifndef PG_JUDGE_H
#define PG_JUDGE_H

#include "plan/dispatch.h"
#include "spec/split.h"

typedef struct {
  pg_plan whole;            /* Has the broken rules, unless the pool is native. */
  const pg_split *split;    /* NULL unless slices make it run. */
  const char *why_unsliced; /* Set if slices were tried, and do not help. */
  PG_LIST(pg_plan) slices;  /* One for each group of the split. */
} pg_outcome;

/* Free the outcome even if this fails. */
bool pg_judge(pg_arena *arena, const pg_library *library, const pg_pool *pool, pg_targets targets,
              pg_outcome *outcome, pg_error *error);
void pg_free_outcome(pg_outcome *outcome);

#endif
