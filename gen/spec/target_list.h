/* The targets of one file, best first. The last runs wherever the file does; each before it is
 * used only where its CPU test holds. */
#ifndef PG_TARGET_LIST_H
#define PG_TARGET_LIST_H

#include "spec/target.h"

typedef PG_LIST(const pg_target *) pg_targets;

static inline const pg_target *pg_last_target(pg_targets targets) {
  return targets.items[targets.count - 1];
}

/* Returns their names, with commas between. */
const char *pg_targets_name(pg_arena *arena, pg_targets targets);

/* The name of the target that `target` extends and stands in for, as that is not listed; or NULL.
 */
const char *pg_replaced_target(pg_targets targets, const pg_target *target);

/* Returns the alignment of tensors that suits them all. */
int64_t pg_targets_alignment(pg_targets targets);

/* Fails if the targets cannot share a file, or if one of them could never be picked. */
bool pg_check_targets(pg_targets targets, pg_error *error);

bool pg_has_features(pg_strings present, pg_strings needed);

#endif
