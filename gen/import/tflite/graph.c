#include "import/tflite/graph.h"

#include "spec/pool.h"

static pg_tflite_tensor read_tensor(pg_flat_table table) {
  const pg_flat_vector shape = pg_flat_list(table, TFL_TENSOR_SHAPE, sizeof(int32_t));
  const pg_flat_vector signature = pg_flat_list(table, TFL_TENSOR_SIGNATURE, sizeof(int32_t));
  pg_flat_list(table, TFL_TENSOR_NAME, 1);
  pg_flat_list(pg_flat_child(table, TFL_TENSOR_QUANTISATION), TFL_QUANT_SCALES, sizeof(float));
  pg_tflite_tensor tensor = {.table = table};
  if (shape.count > PG_TFLITE_MOST_DIMENSIONS) return tensor;
  tensor.rank = (int)shape.count;
  for (size_t i = 0; i < shape.count; i++) {
    const int64_t size = pg_flat_integer_at(shape, i);
    tensor.is_dynamic[i] = signature.count == shape.count && pg_flat_integer_at(signature, i) < 0;
    tensor.sizes[i] = tensor.is_dynamic[i] ? PG_OPEN : size > 0 ? size : -1;
  }
  return tensor;
}

pg_tflite_graph pg_tflite_graph_at(pg_arena *arena, pg_flat_table model, size_t number) {
  const pg_flat_table table = pg_flat_table_at(pg_flat_tables(model, TFL_MODEL_SUBGRAPHS), number);
  pg_tflite_graph graph = {arena,
                           number,
                           table,
                           pg_flat_tables(model, TFL_MODEL_CODES),
                           pg_flat_tables(model, TFL_MODEL_BUFFERS),
                           pg_flat_tables(table, TFL_GRAPH_OPERATORS),
                           {0}};
  const pg_flat_vector tensors = pg_flat_tables(table, TFL_GRAPH_TENSORS);
  graph.tensors.items = pg_alloc(arena, tensors.count * sizeof *graph.tensors.items);
  for (; graph.tensors.count < tensors.count && !table.file->fault; graph.tensors.count++) {
    graph.tensors.items[graph.tensors.count] =
        read_tensor(pg_flat_table_at(tensors, graph.tensors.count));
  }
  return graph;
}

pg_tflite_operator pg_tflite_operator_at(const pg_tflite_graph *graph, size_t number) {
  const pg_flat_table table = pg_flat_table_at(graph->operators, number);
  const pg_flat_table code = pg_flat_table_at(
      graph->codes, (size_t)pg_flat_integer(table, TFL_OP_CODE, sizeof(int32_t), 0));
  /* Old files have only the narrow field, and in new ones it stops at 127. */
  const int64_t narrow = pg_flat_integer(code, TFL_CODE_OLD, 1, 0);
  const int64_t wide = pg_flat_integer(code, TFL_CODE_NEW, sizeof(int32_t), 0);
  return (pg_tflite_operator){graph,
                              number,
                              narrow > wide ? narrow : wide,
                              table,
                              code,
                              pg_flat_child(table, TFL_OP_OPTIONS),
                              pg_flat_list(table, TFL_OP_INPUTS, sizeof(int32_t)),
                              pg_flat_list(table, TFL_OP_OUTPUTS, sizeof(int32_t))};
}

pg_tflite_tensor *pg_tflite_tensor_at(const pg_tflite_graph *graph, pg_flat_vector list,
                                      size_t position) {
  const int64_t number = position < list.count ? pg_flat_integer_at(list, position) : -1;
  if (number == -1) return NULL;
  if ((uint64_t)number >= graph->tensors.count)
    pg_flat_fail(list.file, "damaged: it refers to a missing tensor");
  return list.file->fault ? NULL : &graph->tensors.items[number];
}

bool pg_tflite_is_open(const pg_tflite_tensor *tensor) {
  for (int i = 0; i < tensor->rank; i++) {
    if (tensor->sizes[i] == PG_OPEN) return true;
  }
  return false;
}

pg_flat_vector pg_tflite_buffer_at(pg_flat_vector buffers, size_t number) {
  const pg_flat_table buffer = pg_flat_table_at(buffers, number);
  const uint64_t offset = (uint64_t)pg_flat_integer(buffer, TFL_BUFFER_OFFSET, sizeof offset, 0);
  const uint64_t size = (uint64_t)pg_flat_integer(buffer, TFL_BUFFER_SIZE, sizeof size, 0);
  return offset > 1 ? pg_flat_bytes(buffers.file, offset, size)
                    : pg_flat_list(buffer, TFL_BUFFER_DATA, 1);
}

pg_flat_vector pg_tflite_constant(const pg_tflite_operator *op, size_t position) {
  const pg_flat_vector none = {op->table.file, 0, 0, 1};
  const pg_tflite_tensor *tensor = pg_tflite_tensor_at(op->graph, op->inputs, position);
  if (!tensor) return none;
  const int64_t type = pg_flat_integer(tensor->table, TFL_TENSOR_TYPE, 1, TFL_FLOAT32);
  const int64_t buffer = pg_flat_integer(tensor->table, TFL_TENSOR_BUFFER, sizeof(int32_t), 0);
  if (!buffer || (type != TFL_INT32 && type != TFL_INT64)) return none;
  pg_flat_vector values = pg_tflite_buffer_at(op->graph->buffers, (size_t)buffer);
  values.item_bytes = type == TFL_INT32 ? sizeof(int32_t) : sizeof(int64_t);
  values.count /= values.item_bytes;
  return values;
}

bool pg_tflite_reduced_axes(const pg_tflite_operator *op, int rank, unsigned *axes) {
  const pg_flat_vector listed = pg_tflite_constant(op, 1);
  *axes = 0;
  for (size_t i = 0; i < listed.count; i++) {
    const int64_t axis = pg_flat_integer_at(listed, i);
    if (axis < -rank || axis >= rank || listed.file->fault) return false;
    *axes |= 1U << (axis < 0 ? axis + rank : axis);
  }
  return *axes != 0;
}

const char *pg_tflite_place(pg_arena *arena, const pg_tflite_operator *op) {
  return op->graph->number
             ? pg_format(arena, "operator %zu of subgraph %zu", op->number, op->graph->number)
             : pg_format(arena, "operator %zu", op->number);
}
