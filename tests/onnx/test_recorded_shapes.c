/* Inference agrees with the outputs that ONNX recorded for its tests of every operator. */
#include "import/onnx/constants.h"
#include "import/onnx/decode.h"
#include "import/onnx/infer.h"
#include "import/onnx/order.h"
#include "onnx/reading.h"
#include "onnx/stored_tensor.h"

#include <math.h>

/* Operators of ordinary networks, by the start of their cases' names: nothing may stay unknown. */
static const char complete[] =
    "add argmax averagepool basic_conv batchnorm_epsilon$ cast_FLOAT_to_DOUBLE clip concat "
    "constant "
    "conv depthtospace dequantizelinear$ div dynamicquantizelinear einsum_transpose expand flatten "
    "gather_ gemm global gridsample gru instancenorm lstm matmul maxpool maxunpool mul prelu "
    "qlinear "
    "quantizelinear$ range_float_type_positive_delta$ reduce_m reflect_pad reshape "
    "resize_upsample_scales "
    "roialign shape size slice spacetodepth split_equal split_variable squeeze stft tile top_k "
    "transpose "
    "unsqueeze upsample where Conv Avg MaxPool PixelShuffle ZeroPad";

static bool must_be_complete(const char *test_case) {
  const words starts = split(complete, " ");
  for (size_t i = 0; i < starts.count; i++) {
    if (contains(format("%s$", test_case), format("/test_%s", starts.items[i]))) return true;
  }
  return false;
}

static void compare(const char *test_case, const pg_tensor *inferred, const pg_tensor *recorded) {
  cr_expect(!inferred->type || inferred->type == recorded->type, "%s: type", test_case);
  cr_expect(!must_be_complete(test_case) ||
                (inferred->type && !pg_volume(inferred, 0, inferred->rank).unknown),
            "%s: something stays unknown", test_case);
  if (inferred->shapeless) return;
  cr_expect_eq(inferred->rank, recorded->rank, "%s: rank", test_case);
  for (int i = 0; i < inferred->rank; i++) {
    const pg_number size = inferred->sizes[i];
    cr_expect(size.unknown || size.value == recorded->sizes[i].value, "%s: size %d is %g",
              test_case, i, size.value);
  }
  if (!inferred->elements || !recorded->elements) return;
  for (int i = 0; i < pg_small_count(inferred) && i < pg_small_count(recorded); i++) {
    const pg_number element = inferred->elements[i];
    const double right = recorded->elements[i].value;
    cr_expect(element.unknown || !(fabs(element.value - right) > 1e-4 * fabs(right) + 1e-6),
              "%s: element %d is %g, not %g", test_case, i, element.value, right);
  }
}

static bool is_tensor(const Onnx__Declaration *declaration) {
  return declaration->type && declaration->type->tensor;
}

/* The recorded inputs become constants, and the file's own shapes are set aside. */
static void check_case(pg_arena *arena, const char *test_case) {
  const message file = load_message(format("%s/model.onnx", test_case));
  pg_error error;
  const Onnx__Model *model = pg_onnx_decode(arena, file.bytes, file.size, &error);
  pg_onnx_graph graph;
  pg_onnx_nodes order = {0};
  cr_assert(model && pg_onnx_index(arena, model, &graph, &error) &&
                pg_onnx_order(arena, graph.nodes, &order, &error),
            "%s: %s", test_case, error.message);
  for (size_t i = 0; i < graph.inputs.count; i++) {
    pg_onnx_value *input = graph.inputs.items[i];
    const Onnx__Tensor *stored = input->tensor.type ? stored_tensor(test_case, "input", i) : NULL;
    if (stored) input->tensor = pg_onnx_constant(arena, stored, &input->cause);
  }
  const pg_onnx_value **outputs = pg_alloc(arena, model->graph->n_outputs * sizeof *outputs);
  PG_EACH(node, order) {
    PG_EACH(value, (*node)->outputs) {
      for (size_t i = 0; *value && i < model->graph->n_outputs; i++) {
        if ((*value)->declaration == model->graph->outputs[i]) outputs[i] = *value;
      }
      if (*value) (*value)->declaration = NULL;
    }
  }
  pg_onnx_infer(arena, graph.inputs, order);
  for (size_t i = 0; i < model->graph->n_outputs; i++) {
    if (!outputs[i] || !is_tensor(model->graph->outputs[i])) continue;
    const pg_tensor recorded =
        pg_onnx_constant(arena, stored_tensor(test_case, "output", i), &outputs[i]->cause);
    compare(test_case, &outputs[i]->tensor, &recorded);
  }
}

Test(onnx_testdata, inference_agrees_with_every_case) {
  const words cases = onnx_test_cases("[nps]*/test_*");
  cr_assert_gt(cases.count, 1000);
  for (size_t i = 0; i < cases.count; i++) {
    if (contains(cases.items[i], "BFLOAT16")) continue; /* Recorded as uint16. */
    pg_arena arena = {0};
    check_case(&arena, cases.items[i]);
    pg_arena_free(&arena);
  }
}
