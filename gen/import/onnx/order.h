/* An order in which nodes can run. ONNX demands that of a file, but not every converter obeys. */
#ifndef PG_ONNX_ORDER_H
#define PG_ONNX_ORDER_H

#include "import/onnx/graph.h"

/* Puts each node after those whose results it needs. Fails if they form a cycle. */
bool pg_onnx_order(pg_arena *arena, pg_onnx_nodes nodes, pg_onnx_nodes *order, pg_error *error);

#endif
