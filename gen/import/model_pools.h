/* From a model's layers to checked pools with names of their own. */
#ifndef PG_MODEL_POOLS_H
#define PG_MODEL_POOLS_H

#include "import/flags.h"
#include "import/layers.h"

/* Reads the model at `path` as `command` asks, and settles its layers. */
bool pg_load_model(pg_arena *arena, const pg_flags *command, const char *path, pg_model *model,
                   pg_error *error);

/* Gives each layer either a refusal, or a pool that its canonical flags would give again, with the
 * choices of `command`. Fails if those do not suit one. */
bool pg_settle_layers(pg_arena *arena, const pg_flags *command, const char *path, pg_model *model,
                      pg_error *error);

#endif
