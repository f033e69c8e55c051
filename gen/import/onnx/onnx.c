#include "import/onnx/onnx.h"

#include "import/onnx/decode.h"
#include "import/onnx/infer.h"
#include "import/onnx/inputs.h"
#include "import/onnx/order.h"
#include "import/onnx/pooling.h"

bool pg_read_onnx(pg_arena *arena, const unsigned char *bytes, size_t size,
                  const pg_model_options *options, pg_model *model, pg_error *error) {
  const Onnx__Model *messages = pg_onnx_decode(arena, bytes, size, error);
  pg_onnx_graph graph;
  pg_onnx_nodes order = {0};
  if (!messages || !pg_onnx_index(arena, messages, &graph, error) ||
      !pg_onnx_order(arena, graph.nodes, &order, error) ||
      !pg_onnx_fix_inputs(arena, graph.inputs, options, error)) {
    return false;
  }
  pg_onnx_infer(arena, graph.inputs, order);
  pg_onnx_list_layers(arena, &graph, options, model);
  return true;
}
