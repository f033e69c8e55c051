/* Snapping: a target's own way from a pool that it cannot run to a similar one. Results change. */
#ifndef PG_SNAP_H
#define PG_SNAP_H

#include "spec/target.h"

/* The fields that a snap can set. */
pg_strings pg_snap_fields(pg_arena *arena);

/* The words that such a field takes, or NULL if it takes a number. */
const char *const *pg_snap_choices(const char *field);

/* Applies each of the target's snaps to the result of those before it, and sets `why` to the words
 * of those that changed something. Returns false if none did, or if no valid pool results. Whether
 * the target runs `snapped` is for the caller to find out. */
bool pg_snap(pg_arena *arena, const pg_target *target, const pg_pool *pool, pg_pool *snapped,
             const char **why);

#endif
