/* The index of a model: one list of nodes, joined by values instead of names. */
#ifndef PG_ONNX_GRAPH_H
#define PG_ONNX_GRAPH_H

#include "base/error.h"
#include "import/onnx/node.h"

typedef PG_LIST(pg_onnx_node *) pg_onnx_nodes;

typedef struct {
  /* In the file's order. A function's nodes stand in place of each call, and those of a branch or
   * a loop's body before their owner. */
  pg_onnx_nodes nodes;
  pg_onnx_values inputs; /* Without those that are constants. */
  int64_t opset;
} pg_onnx_graph;

/* Constants and inputs get their tensors. What nodes produce is left to inference. */
bool pg_onnx_index(pg_arena *arena, const Onnx__Model *model, pg_onnx_graph *graph,
                   pg_error *error);

#endif
