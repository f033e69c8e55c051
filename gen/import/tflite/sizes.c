#include "import/tflite/sizes.h"

#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"

typedef pg_tflite_tensor tensor;
enum { BATCH, HEIGHT, WIDTH };

static bool is_open(const tensor *t) {
  for (int i = 0; i < t->rank; i++) {
    if (t->sizes[i] == PG_OPEN) return true;
  }
  return false;
}

/* Returns PG_OPEN for what is missing, or is no size that a pool could have. */
static int64_t usable(int64_t size) {
  return size > 0 && size <= PG_MAX_DIMENSION ? size : PG_OPEN;
}

static int64_t size_of(const tensor *t, int64_t axis) {
  return t && axis >= 0 && axis < t->rank ? usable(t->sizes[axis]) : PG_OPEN;
}

static const tensor *input(const pg_tflite_operator *op, size_t position) {
  return pg_tflite_tensor_at(op->graph, op->inputs, position);
}

static int64_t broadcast_size(const pg_tflite_operator *op, int axes_from_end) {
  int64_t size = 1;
  for (size_t i = 0; i < 2; i++) {
    const tensor *t = input(op, i);
    if (!t || t->rank < axes_from_end) continue;
    const int64_t own = size_of(t, t->rank - axes_from_end);
    if (own > 1) return own;
    if (own == PG_OPEN) size = PG_OPEN;
  }
  return size;
}

static int64_t joined_size(const pg_tflite_operator *op, int rank, int axis) {
  const int64_t along = pg_flat_integer(op->options, TFL_CONCATENATION_AXIS, sizeof(int32_t), 0);
  if (along != axis && along != axis - rank) return size_of(input(op, 0), axis);
  int64_t sum = 0;
  for (size_t i = 0; i < op->inputs.count; i++) {
    const int64_t size = size_of(input(op, i), axis);
    if (size == PG_OPEN) return PG_OPEN;
    sum += size;
  }
  return sum;
}

/* Reads the height or the width of a pair of options. */
static int64_t option(const pg_tflite_operator *op, int width_field, int axis, int64_t absent) {
  return usable(
      pg_flat_integer(op->options, width_field + (axis == HEIGHT), sizeof(int32_t), absent));
}

static int64_t window_count(const pg_tflite_operator *op, int axis, int64_t taps,
                            int64_t dilation) {
  const int64_t size = size_of(input(op, 0), axis), stride = option(op, TFL_STRIDE_W, axis, 0);
  if (axis != HEIGHT && axis != WIDTH) return axis == BATCH ? size : PG_OPEN;
  if (!size || !stride || !taps || !dilation) return PG_OPEN;
  const bool is_same = pg_flat_integer(op->options, TFL_PADDING, 1, TFL_SAME) == TFL_SAME;
  return (size + stride - 1 - (is_same ? 0 : (taps - 1) * dilation)) / stride;
}

static int64_t convolved_size(const pg_tflite_operator *op, int axis, int dilation_field) {
  return window_count(op, axis, size_of(input(op, 1), axis), option(op, dilation_field, axis, 1));
}

static int64_t constant_at(const pg_tflite_operator *op, int index) {
  const pg_flat_vector values = pg_tflite_constant(op, 1);
  const int64_t value =
      (size_t)index < values.count ? pg_flat_integer_at(values, (size_t)index) : -1;
  return value <= PG_MAX_DIMENSION ? value : -1;
}

static int64_t padded_size(const pg_tflite_operator *op, int axis) {
  const int64_t size = size_of(input(op, 0), axis);
  const int64_t before = constant_at(op, 2 * axis), after = constant_at(op, 2 * axis + 1);
  return size && before >= 0 && after >= 0 ? size + before + after : PG_OPEN;
}

/* Returns 0 if a size is open, or there are too many. */
static int64_t elements_but(const tensor *t, int left_out) {
  int64_t count = 1;
  for (int i = 0; i < t->rank; i++) {
    if (i != left_out && __builtin_mul_overflow(count, size_of(t, i), &count)) return 0;
  }
  return count;
}

static int64_t reshaped_size(const tensor *in, const tensor *out, int axis) {
  const int64_t all = elements_but(in, -1), others = elements_but(out, axis);
  return others && all % others == 0 ? all / others : PG_OPEN;
}

static int64_t reduced_size(const pg_tflite_operator *op, const tensor *in, int rank, int axis) {
  unsigned axes;
  if (!pg_tflite_reduced_axes(op, in->rank, &axes)) return PG_OPEN;
  if (rank == in->rank) return axes >> axis & 1 ? 1 : size_of(in, axis);
  for (int i = 0; i < in->rank; i++) {
    if (!(axes >> i & 1) && axis-- == 0) return size_of(in, i);
  }
  return PG_OPEN;
}

static int64_t output_size(const pg_tflite_operator *op, const tensor *out, int axis) {
  const tensor *in = input(op, 0);
  if (!in || !in->rank) return PG_OPEN;
  switch (op->code) {
  case TFL_ADD:
  case TFL_SUB:
  case TFL_MUL:
  case TFL_DIV:
  case TFL_MAXIMUM:
  case TFL_MINIMUM:
  case TFL_SQUARED_DIFFERENCE:
  case TFL_PRELU: return broadcast_size(op, out->rank - axis);
  case TFL_ABS:
  case TFL_CAST:
  case TFL_DEQUANTIZE:
  case TFL_ELU:
  case TFL_GELU:
  case TFL_HARD_SWISH:
  case TFL_L2_NORMALIZATION:
  case TFL_LEAKY_RELU:
  case TFL_LOCAL_RESPONSE_NORMALIZATION:
  case TFL_LOGISTIC:
  case TFL_QUANTIZE:
  case TFL_RELU:
  case TFL_RELU6:
  case TFL_RELU_0_TO_1:
  case TFL_RELU_N1_TO_1:
  case TFL_RSQRT:
  case TFL_SOFTMAX:
  case TFL_SQRT:
  case TFL_TANH: return size_of(in, axis);
  case TFL_CONV_3D:
  case TFL_DEPTH_TO_SPACE:
  case TFL_FULLY_CONNECTED:
  case TFL_RESIZE_BILINEAR:
  case TFL_RESIZE_NEAREST_NEIGHBOR:
  case TFL_SPACE_TO_DEPTH:
    return axis == BATCH && in->rank == out->rank ? size_of(in, axis) : PG_OPEN;
  case TFL_AVERAGE_POOL_2D:
  case TFL_L2_POOL_2D:
  case TFL_MAX_POOL_2D: return window_count(op, axis, option(op, TFL_POOL_WIDTH, axis, 0), 1);
  case TFL_CONV_2D: return convolved_size(op, axis, TFL_CONV_DILATION_W);
  case TFL_DEPTHWISE_CONV_2D: return convolved_size(op, axis, TFL_DEPTHWISE_DILATION_W);
  case TFL_CONCATENATION: return joined_size(op, out->rank, axis);
  case TFL_MIRROR_PAD:
  case TFL_PAD:
  case TFL_PADV2: return padded_size(op, axis);
  case TFL_EXPAND_DIMS:
  case TFL_RESHAPE:
  case TFL_SQUEEZE: return reshaped_size(in, out, axis);
  case TFL_MEAN:
  case TFL_REDUCE_MAX: return reduced_size(op, in, out->rank, axis);
  case TFL_TRANSPOSE: return size_of(in, constant_at(op, axis));
  default: return PG_OPEN;
  }
}

static const char *obstacle_of(const pg_tflite_operator *op) {
  for (size_t i = 0; i < op->inputs.count && !op->table.file->fault; i++) {
    const tensor *t = input(op, i);
    if (t && t->obstacle) return t->obstacle;
  }
  pg_arena *arena = op->graph->arena;
  return pg_format(arena, "poolgen cannot tell the sizes after %s (builtin code %" PRId64 ")",
                   pg_tflite_place(arena, op), op->code);
}

void pg_tflite_size_outputs(const pg_tflite_operator *op) {
  const char *obstacle = NULL;
  for (size_t i = 0; i < op->outputs.count && !op->table.file->fault; i++) {
    tensor *out = pg_tflite_tensor_at(op->graph, op->outputs, i);
    if (!out) continue;
    for (int axis = 0; axis < out->rank; axis++) {
      if (out->sizes[axis] == PG_OPEN) out->sizes[axis] = usable(output_size(op, out, axis));
    }
    if (!is_open(out)) continue;
    if (!obstacle) obstacle = obstacle_of(op);
    out->obstacle = obstacle;
  }
}

static const char *shape_text(pg_arena *arena, const tensor *t) {
  pg_text text = pg_text_new(arena);
  for (int i = 0; i < t->rank; i++)
    pg_append_item(&text, "x", t->is_dynamic[i] ? "?" : pg_format(arena, "%" PRId64, t->sizes[i]));
  return text.data;
}

static bool take_shape(tensor *t, const pg_input_shape *shape) {
  if (shape->sizes.count != (size_t)t->rank) return false;
  for (int i = 0; i < t->rank; i++) {
    const int64_t size = shape->sizes.items[i];
    if (!t->is_dynamic[i] && size != PG_OPEN && size != t->sizes[i]) return false;
    if (t->is_dynamic[i]) t->sizes[i] = size;
  }
  return true;
}

static bool apply_shape(const pg_tflite_graph *graph, pg_flat_vector inputs,
                        const pg_input_shape *shape, pg_error *error) {
  pg_text names = pg_text_new(graph->arena);
  for (size_t i = 0; i < inputs.count; i++) {
    tensor *t = pg_tflite_tensor_at(graph, inputs, i);
    if (!t) break;
    const char *name = pg_flat_text(graph->arena, t->table, TFL_TENSOR_NAME);
    if (shape->input ? strcmp(shape->input, name) == 0 : inputs.count == 1) {
      return take_shape(t, shape) ||
             pg_bad_input(error, "--input-shape does not fit the input '%s', which is %s", name,
                          shape_text(graph->arena, t));
    }
    if (names.length < PG_MAX_SOURCE_NAME)
      pg_append_item(&names, ", ", pg_format(graph->arena, "'%s'", name));
  }
  return pg_bad_input(error, "--input-shape must name one of its inputs, as in NAME=1x8x8x3: %s",
                      names.data);
}

bool pg_tflite_size_inputs(const pg_tflite_graph *graph, const pg_model_options *options,
                           pg_error *error) {
  const pg_flat_vector inputs = pg_flat_list(graph->table, TFL_GRAPH_INPUTS, sizeof(int32_t));
  const bool is_main = graph->number == 0;
  for (size_t i = 0; is_main && i < inputs.count && !inputs.file->fault; i++) {
    tensor *t = pg_tflite_tensor_at(graph, inputs, i);
    if (!t || !t->is_dynamic[BATCH]) continue;
    /* This is the batch that an interpreter runs, unless it is told to resize. */
    t->sizes[BATCH] = usable(
        pg_flat_integer_at(pg_flat_list(t->table, TFL_TENSOR_SHAPE, sizeof(int32_t)), BATCH));
  }
  PG_EACH(shape, options->input_shapes) {
    if (is_main && !apply_shape(graph, inputs, shape, error)) return false;
  }
  for (size_t i = 0; i < inputs.count && !inputs.file->fault; i++) {
    tensor *t = pg_tflite_tensor_at(graph, inputs, i);
    if (!t || t->obstacle || !is_open(t)) continue;
    t->obstacle =
        pg_format(graph->arena, "the input '%s' is %s%s",
                  pg_flat_text(graph->arena, t->table, TFL_TENSOR_NAME),
                  shape_text(graph->arena, t), is_main ? "; --input-shape can fix it" : "");
  }
  return true;
}
