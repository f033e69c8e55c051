/* Damaged, hostile and large files. */
#include "import/onnx/decode.h"
#include "onnx/reading.h"

#include <stdlib.h>

TestSuite(onnx_files, .init = enter_scratch_folder);

#define POOL "input x f32:1x3x8x8 ; GlobalMaxPool x -> y"

static const char *layers_in(message model) { return layers_with(model, (pg_model_options){0}); }

Test(onnx_files, every_cut_is_called_truncated) {
  const message whole = onnx_model(POOL);
  for (size_t size = 1; size < whole.size; size++) {
    expect_text(layers_in((message){whole.bytes, size, size}), "truncated");
  }
}

static const char *with_graph_bytes(const char *bytes, size_t size) {
  message graph = onnx_graph(POOL);
  put_raw(&graph, bytes, size);
  return layers_in(onnx_model_of(graph));
}

Test(onnx_files, damage_is_named) {
  expect_text(with_graph_bytes("\x0A\x7F", 2), "cannot be read");
  expect_text(with_graph_bytes("\x0F", 1), "cannot be read");
  expect_text(with_graph_bytes("\x08\x01", 2), "has the wrong type");
  expect_text(with_graph_bytes("\x2A\x02\x12\x00", 4), "has the wrong type");
  message twice = onnx_model(POOL);
  put_message(&twice, MODEL_GRAPH, onnx_graph(POOL));
  expect_text(layers_in(twice), "comes twice");
  EXPECT_EXAMPLES(
      {POOL " ; Relu x -> y", "error: the ONNX file is damaged: two things are named 'y'"},
      {POOL " ; Relu y -> x", "two things are named 'x'"},
      {"Relu a -> b ; Relu b -> a", "Relu 'b' (node 0) depends on its own result"});
}

Test(onnx_files, a_zero_byte_does_not_end_a_name) {
  /* A node whose output is "y", a zero and "z". */
  expect_text(with_graph_bytes("\x0A\x05\x12\x03y\0z", 7), "y: --op max");
}

static message nested_loops(int depth) {
  message graph = onnx_graph("GlobalMaxPool x -> y");
  for (int i = 0; i < depth; i++) {
    message attribute = {0}, node = {0};
    put_message(&attribute, 6, graph);
    put_text(&node, 4, "Loop");
    put_message(&node, 5, attribute);
    graph = (message){0};
    put_message(&graph, GRAPH_NODES, node);
  }
  return onnx_model_of(graph);
}

Test(onnx_files, nesting_is_capped) {
  expect_text(layers_in(nested_loops(20)), "y refused: it is inside the body of Loop");
  expect_text(layers_in(nested_loops(21)), "error: the model is nested too deeply");
  expect_text(layers_in(nested_loops(10000)), "error: the model is nested too deeply");
}

/* Each function calls the next twice. */
static const char *doubling(int levels) {
  const char *text = "my.F0 x -> y";
  for (int i = 0; i < levels; i++) {
    text = format("%s ; function my.F%d a -> b { my.F%d a -> t ; my.F%d t -> b }", text, i, i + 1,
                  i + 1);
  }
  return text;
}

Test(onnx_files, functions_cannot_expand_without_end) {
  expect_text(layers_of("my.F x -> y ; function my.F a -> b { my.F a -> b }"), "calls itself");
  cr_expect_str_eq(layers_of(doubling(10)), "");
  /* Such a file of one kilobyte would take seconds, and hundreds of megabytes. */
  expect_text(layers_of(doubling(17)), "error: the model's functions expand to more than");
  expect_text(layers_of(doubling(40)), "error: the model's functions expand to more than");
}

/* Written last to first, which is the worst for ordering them. */
Test(onnx_files, a_chain_of_100000_nodes) {
  enum { NODES = 100000 };
  message graph = onnx_graph(format("input v0 f32:1x3x8x8 ; GlobalMaxPool v%d -> y", NODES));
  for (int i = NODES; i > 0; i--) {
    message node = {0};
    put_text(&node, 1, format("v%d", i - 1));
    put_text(&node, 2, format("v%d", i));
    put_text(&node, 4, "Relu");
    put_message(&graph, GRAPH_NODES, node);
  }
  expect_text(layers_in(onnx_model_of(graph)), "--shape 1x3x8x8 ");
}

/* Raw bytes, packed floats, and a field for each float. */
Test(onnx_files, weights_are_not_copied) {
  enum { PART = 1 << 20, RAW_DATA = 9, FLOAT_DATA = 4 };
  message graph = onnx_graph(POOL);
  for (int form = 0; form < 3; form++) {
    message tensor = {0};
    if (form < 2) {
      put_message(&tensor, form ? FLOAT_DATA : RAW_DATA, (message){calloc(PART, 1), PART, PART});
    }
    while (tensor.size < PART) put_float(&tensor, FLOAT_DATA, 1);
    put_message(&graph, GRAPH_CONSTANTS, tensor);
  }
  const message model = onnx_model_of(graph);
  pg_arena arena = {0};
  pg_error error;
  const Onnx__Model *decoded = pg_onnx_decode(&arena, model.bytes, model.size, &error);
  cr_assert(decoded && decoded->graph->n_constants == 3);
  cr_expect_lt(onnx__model__get_packed_size(decoded), 4096);
  pg_arena_free(&arena);
}
