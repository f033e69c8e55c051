/* Model files: telling by its content what a file is, and giving it to its reader. */
#ifndef PG_MODEL_FILE_H
#define PG_MODEL_FILE_H

#include "import/layers.h"

bool pg_read_model_file(pg_arena *arena, const char *path, const pg_model_options *options,
                        pg_model *model, pg_error *error);

#endif
