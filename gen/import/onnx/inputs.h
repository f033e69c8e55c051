/* --input-shape: the sizes that a model leaves to its user. */
#ifndef PG_ONNX_INPUTS_H
#define PG_ONNX_INPUTS_H

#include "import/layers.h"
#include "import/onnx/node.h"

/* Fails for a shape that names no input, or contradicts what the model fixes. */
bool pg_onnx_fix_inputs(pg_arena *arena, pg_onnx_values values, const pg_model_options *options,
                        pg_error *error);

#endif
