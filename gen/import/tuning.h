/* Tuning files: which candidate was the fastest for each pool and target. They are JSON, and may
 * have C's comments. */
#ifndef PG_TUNING_H
#define PG_TUNING_H

#include "base/error.h"
#include "spec/target_list.h"

typedef struct {
  const char *name; /* Only for people: a pool finds its entry by target and flags. */
  const char *target, *flags, *kernel;
} pg_tuning_entry;

typedef struct {
  const char *generator; /* The version of poolgen that timed them. */
  const char *compiler;  /* Only for people. */
  PG_LIST(pg_tuning_entry) entries;
} pg_tuning;

/* Returns the flags that identify a pool: all but its name and what narrows its choice. */
const char *pg_tuning_flags(pg_arena *arena, const pg_pool *pool);

const char *pg_tuning_text(pg_arena *arena, const pg_tuning *tuning);

/* Overwrites `text`. */
bool pg_parse_tuning(pg_arena *arena, char *text, pg_tuning *tuning, pg_error *error);

/* Makes each pool prefer the kernels of its entries, unless it has a preference of its own. Returns
 * what is stale about the file. */
pg_strings pg_apply_tuning(pg_arena *arena, const pg_tuning *tuning, pg_targets targets,
                           pg_pools pools);

#endif
