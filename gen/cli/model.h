/* Models for the commands: their pools, and warnings about what is not among those. */
#ifndef PG_CLI_MODEL_H
#define PG_CLI_MODEL_H

#include "cli/json.h"
#include "import/model_pools.h"

/* Tells standard error of the notes, and of the layers that are left out. */
void pg_warn_about_model(const char *path, const pg_model *model);

/* Adds an object to `list` that says which of the model's nodes the layer is. */
cJSON *pg_add_layer_json(cJSON *list, const pg_layer *layer);

/* Adds the list "left_out". */
void pg_add_left_out(cJSON *document, const pg_model *model);

/* Returns that the model has no pool, and why; or NULL if it has one. */
const char *pg_lack_of_pools(const pg_model *model);

/* Reads the pools of --model. Having none is an error, or a warning if there `may_be_none`. */
bool pg_read_model_pools(pg_arena *arena, const pg_flags *flags, bool may_be_none, pg_model *model,
                         pg_pools *pools, pg_error *error);

#endif
