/* A pool's type and quantisation, also of QLinear operators and of pools between a dequantiser and
 * a quantiser. */
#ifndef PG_ONNX_QUANTISED_H
#define PG_ONNX_QUANTISED_H

#include "import/layers.h"
#include "import/onnx/node.h"

/* Sets the layer's type, its quantisation and the rounding that goes with them, once it has its
 * operation, window and shape. Returns why no pool expresses the node, or NULL. */
const char *pg_onnx_read_arithmetic(pg_arena *arena, const pg_onnx_node *node,
                                    const pg_model_options *options, pg_layer *layer);

#endif
