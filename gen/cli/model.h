/* Models for the commands: their pools, and warnings about what is not among those. */
#ifndef PG_CLI_MODEL_H
#define PG_CLI_MODEL_H

#include "import/model_pools.h"

/* Tells standard error of the notes, and of the layers that are left out. */
void pg_warn_about_model(const char *path, const pg_model *model);

/* Returns that the model has no pool, and why; or NULL if it has one. */
const char *pg_lack_of_pools(const pg_model *model);

/* Reads the pools of --model. There may be none where pg_may_lack_pools says so. */
bool pg_read_model_pools(pg_arena *arena, const pg_flags *flags, pg_pools *pools, pg_error *error);

#endif
