/* The call to make, in reports. The target must run the pool as it is. */
#ifndef PG_CALLS_H
#define PG_CALLS_H

#include "cli/json.h"
#include "spec/target.h"

/* Prints nothing if the target describes no calls. Each line starts with `indent`. */
void pg_print_calls(pg_text *out, const char *indent, const pg_target *target,
                    const pg_geometry *geometry);

/* Adds "calls", which may be empty. */
void pg_add_calls(cJSON *object, pg_arena *scratch, const pg_target *target,
                  const pg_geometry *geometry);

#endif
