/* Verdicts for programs. */
#ifndef PG_VERDICT_JSON_H
#define PG_VERDICT_JSON_H

#include "cli/json.h"
#include "plan/judge.h"

/* Adds the verdict and its grounds to the pool's object. */
void pg_add_verdict_json(cJSON *object, pg_arena *scratch, const pg_target *target,
                         const pg_outcome *outcome);

#endif
