/* Judging a request's pools: several at once if there are many, but with the same result. */
#ifndef PG_JUDGING_H
#define PG_JUDGING_H

#include "cli/request.h"

/* What it is given, `scratch` included, lasts only for the call. */
typedef bool pg_outcome_handler(void *context, pg_arena *scratch, const pg_outcome *outcome,
                                pg_error *error);

/* Calls `handle` for one pool at a time, in their order, until that or judging fails. */
bool pg_judge_each(const pg_request *request, pg_outcome_handler *handle, void *context,
                   pg_error *error);

#endif
