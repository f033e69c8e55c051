/* Inference of types, shapes and small constants through a graph. */
#ifndef PG_ONNX_INFER_H
#define PG_ONNX_INFER_H

#include "import/onnx/graph.h"

/* Fills in the tensors that nodes produce, in an order from pg_onnx_order. What it cannot tell
 * stays unknown. */
void pg_onnx_infer(pg_arena *arena, pg_onnx_values inputs, pg_onnx_nodes order);

#endif
