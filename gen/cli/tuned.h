/* --tuning and --prefer, with their warnings. */
#ifndef PG_TUNED_H
#define PG_TUNED_H

#include "cli/request.h"

/* Gives the request's pools the preferences of the tuning file at `path`, which may be NULL. */
bool pg_read_tuning(pg_arena *arena, const char *path, const pg_request *request, pg_error *error);

/* pg_judge_within_budget, but as if the preferences that cannot be met had never been given.
 * A --kernel under its former name counts as one, so that a stored list still opens. */
bool pg_judge_as_tuned(pg_arena *arena, const pg_library *library, const pg_pool *pool,
                       pg_targets targets, pg_outcome *outcome, pg_strings *warnings,
                       pg_error *error);

#endif
