#include "import/tflite/sizes.h"

#include <inttypes.h>

#include "base/limits.h"
#include "spec/pool.h"

typedef pg_tflite_tensor tensor;
enum { BATCH, HEIGHT, WIDTH };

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

/* Returns an item of a constant input, or NOT_GIVEN. */
enum { NOT_GIVEN = INT32_MIN };
static int64_t constant_at(const pg_tflite_operator *op, size_t position, int index) {
  const pg_flat_vector values = pg_tflite_constant(op, position);
  if ((size_t)index >= values.count) return NOT_GIVEN;
  const int64_t value = pg_flat_integer_at(values, (size_t)index);
  return value > NOT_GIVEN && value <= INT32_MAX ? value : NOT_GIVEN;
}

/* Returns PG_OPEN if a part would not be whole. */
static int64_t part_of(int64_t whole, int64_t parts) {
  return parts > 0 && whole % parts == 0 ? whole / parts : PG_OPEN;
}

/* Returns both margins of an axis together, from a list of pairs; or -1. */
static int64_t margins(const pg_tflite_operator *op, size_t position, int pair) {
  const int64_t before = constant_at(op, position, 2 * pair),
                after = constant_at(op, position, 2 * pair + 1);
  return before >= 0 && after >= 0 ? before + after : -1;
}

static int64_t padded_size(const pg_tflite_operator *op, int axis) {
  const int64_t size = size_of(input(op, 0), axis), padding = margins(op, 1, axis);
  return size && padding >= 0 ? size + padding : PG_OPEN;
}

/* Converters put these two operators around a dilated convolution. */
static int64_t reblocked_size(const pg_tflite_operator *op, const tensor *in, int axis) {
  const bool to_batch = op->code == TFL_SPACE_TO_BATCH_ND;
  const int blocked = in->rank - 2;
  int64_t size = size_of(in, axis);
  if (!size) return PG_OPEN;
  for (int i = 0; i < blocked; i++) {
    const int64_t block = usable(constant_at(op, 1, i)), margin = margins(op, 2, i);
    if (!block || margin < 0) return PG_OPEN;
    if (axis == BATCH) size = to_batch ? usable(size * block) : part_of(size, block);
    if (axis == i + 1) size = to_batch ? part_of(size + margin, block) : size * block - margin;
  }
  return size;
}

static int64_t split_size(const pg_tflite_operator *op, int axis) {
  const bool is_even = op->code == TFL_SPLIT;
  const tensor *whole = input(op, is_even ? 1 : 0);
  const int64_t along = constant_at(op, is_even ? 0 : 2, 0);
  if (!whole || along == NOT_GIVEN) return PG_OPEN;
  if (along != axis && along != axis - whole->rank) return size_of(whole, axis);
  return is_even ? part_of(size_of(whole, axis), (int64_t)op->outputs.count) : PG_OPEN;
}

static bool is_masked(const pg_tflite_operator *op, int mask_field, int axis) {
  return (uint64_t)pg_flat_integer(op->options, mask_field, sizeof(int32_t), 0) >> axis & 1;
}

/* Returns a slice's begin or end, as a position from 0 to `size`. */
static int64_t bound_at(const pg_tflite_operator *op, size_t position, int axis, int64_t size) {
  const int64_t bound = constant_at(op, position, axis);
  if (bound == NOT_GIVEN) return NOT_GIVEN;
  return bound >= 0 ? (bound < size ? bound : size) : bound > -size ? bound + size : 0;
}

/* Takes slices that run forwards, and keep their axes. */
static int64_t sliced_size(const pg_tflite_operator *op, const tensor *in, int axis) {
  for (int field = TFL_ELLIPSIS_MASK; field <= TFL_END_IS_OFFSET; field++) {
    if (pg_flat_integer(op->options, field, field == TFL_END_IS_OFFSET ? 1 : sizeof(int32_t), 0))
      return PG_OPEN;
  }
  const int64_t size = size_of(in, axis), step = constant_at(op, 3, axis);
  const int64_t begin = is_masked(op, TFL_BEGIN_MASK, axis) ? 0 : bound_at(op, 1, axis, size);
  const int64_t end = is_masked(op, TFL_END_MASK, axis) ? size : bound_at(op, 2, axis, size);
  return begin >= 0 && end > begin && step > 0 ? (end - begin + step - 1) / step : PG_OPEN;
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
  return part_of(elements_but(in, -1), elements_but(out, axis));
}

/* Unless it keeps its input's axes, it takes that as rows of the weights' length. */
static int64_t connected_size(const pg_tflite_operator *op, const tensor *in, int rank, int axis) {
  if (axis == rank - 1) return size_of(input(op, 1), 0);
  return rank > 2 ? size_of(in, axis) : part_of(elements_but(in, -1), size_of(input(op, 1), 1));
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
  if (!in) return PG_OPEN;
  switch (op->code) {
  case TFL_ADD:
  case TFL_SUB:
  case TFL_MUL:
  case TFL_DIV:
  case TFL_MAXIMUM:
  case TFL_MINIMUM:
  case TFL_POW:
  case TFL_SQUARED_DIFFERENCE:
  case TFL_PRELU: return broadcast_size(op, out->rank - axis);
  case TFL_ABS:
  case TFL_CAST:
  case TFL_DEQUANTIZE:
  case TFL_ELU:
  case TFL_EXP:
  case TFL_GELU:
  case TFL_HARD_SWISH:
  case TFL_L2_NORMALIZATION:
  case TFL_LEAKY_RELU:
  case TFL_LOCAL_RESPONSE_NORMALIZATION:
  case TFL_LOG:
  case TFL_LOGISTIC:
  case TFL_NEG:
  case TFL_QUANTIZE:
  case TFL_RELU:
  case TFL_RELU6:
  case TFL_RELU_0_TO_1:
  case TFL_RELU_N1_TO_1:
  case TFL_RSQRT:
  case TFL_SOFTMAX:
  case TFL_SQRT:
  case TFL_SQUARE:
  case TFL_TANH: return size_of(in, axis);
  case TFL_CONV_3D:
  case TFL_DEPTH_TO_SPACE:
  case TFL_RESIZE_BILINEAR:
  case TFL_RESIZE_NEAREST_NEIGHBOR:
  case TFL_SPACE_TO_DEPTH:
  case TFL_UNIDIRECTIONAL_SEQUENCE_LSTM:
    return axis == BATCH && in->rank == out->rank ? size_of(in, axis) : PG_OPEN;
  case TFL_TRANSPOSE_CONV: return axis == BATCH ? size_of(input(op, 2), axis) : PG_OPEN;
  case TFL_BATCH_MATMUL:
    return axis < out->rank - 2 ? broadcast_size(op, out->rank - axis) : PG_OPEN;
  case TFL_FULLY_CONNECTED: return connected_size(op, in, out->rank, axis);
  case TFL_BATCH_TO_SPACE_ND:
  case TFL_SPACE_TO_BATCH_ND: return reblocked_size(op, in, axis);
  case TFL_SPLIT:
  case TFL_SPLIT_V: return split_size(op, axis);
  case TFL_STRIDED_SLICE: return sliced_size(op, in, axis);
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
  case TFL_SQUEEZE: return in->rank ? reshaped_size(in, out, axis) : PG_OPEN;
  case TFL_MEAN:
  case TFL_REDUCE_MAX:
  case TFL_SUM: return reduced_size(op, in, out->rank, axis);
  case TFL_TRANSPOSE: return size_of(in, constant_at(op, 1, axis));
  default: return PG_OPEN;
  }
}

static const char *obstacle_of(const pg_tflite_operator *op, const tensor *out) {
  for (size_t i = 0; i < op->inputs.count && !op->table.file->fault; i++) {
    const tensor *t = input(op, i);
    if (t && t->obstacle) return t->obstacle;
  }
  pg_arena *arena = op->graph->arena;
  return pg_format(arena, "poolgen cannot tell the sizes after '%s' (%s, builtin code %" PRId64 ")",
                   pg_flat_text(arena, out->table, TFL_TENSOR_NAME), pg_tflite_place(arena, op),
                   op->code);
}

void pg_tflite_size_outputs(const pg_tflite_operator *op) {
  const char *obstacle = NULL;
  for (size_t i = 0; i < op->outputs.count && !op->table.file->fault; i++) {
    tensor *out = pg_tflite_tensor_at(op->graph, op->outputs, i);
    if (!out) continue;
    for (int axis = 0; axis < out->rank; axis++) {
      if (out->sizes[axis] == PG_OPEN) out->sizes[axis] = usable(output_size(op, out, axis));
    }
    if (!pg_tflite_is_open(out)) continue;
    if (!obstacle) obstacle = obstacle_of(op, out);
    out->obstacle = obstacle;
  }
}
