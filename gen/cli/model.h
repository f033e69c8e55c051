/* Models for the commands: their pools, and warnings about what is not among those. */
#ifndef PG_CLI_MODEL_H
#define PG_CLI_MODEL_H

#include "cli/json.h"
#include "import/model_pools.h"

/* Reads the model, and tells standard error of its notes and of the layers that are left out. */
bool pg_read_model(pg_arena *arena, const pg_flags *flags, const char *path, bool may_lack_pools,
                   pg_model *model, pg_error *error);

/* Adds an object to `list` that says which of the model's nodes the layer is. */
cJSON *pg_add_layer_json(cJSON *list, const pg_layer *layer);

/* Adds the list "left_out". */
void pg_add_left_out(cJSON *document, const pg_model *model);

#endif
