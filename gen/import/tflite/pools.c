#include "import/tflite/pools.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

typedef struct {
  pg_arena *arena;
  const pg_tflite_operator *op;
  const pg_tflite_tensor *in, *out;
  pg_layer *layer;
} lowering;

PG_PRINTF(2) static bool refuse(const lowering *l, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  l->layer->refusal = pg_vformat(l->arena, format, arguments);
  va_end(arguments);
  return false;
}

static bool read_type(const lowering *l) {
  static const int64_t codes[] = {
      [PG_F32] = TFL_FLOAT32, [PG_F16] = TFL_FLOAT16, [PG_BF16] = TFL_BFLOAT16,
      [PG_I8] = TFL_INT8,     [PG_U8] = TFL_UINT8,    [PG_I16] = TFL_INT16};
  const int64_t code = pg_flat_integer(l->in->table, TFL_TENSOR_TYPE, 1, TFL_FLOAT32);
  if (code != pg_flat_integer(l->out->table, TFL_TENSOR_TYPE, 1, TFL_FLOAT32))
    return refuse(l, "its input and output differ in type");
  for (size_t type = 0; type < PG_COUNT(codes); type++) {
    l->layer->pool.dtype = (pg_type)type;
    if (codes[type] == code) return true;
  }
  return refuse(l, "poolgen has no tensors of %s",
                code == TFL_INT32   ? "int32"
                : code == TFL_INT64 ? "int64"
                                    : pg_format(l->arena, "type number %" PRId64, code));
}

static bool start_pool(const lowering *l, pg_op op, pg_layout layout) {
  pg_pool *pool = &l->layer->pool;
  *pool = pg_default_pool(l->in->rank - 2);
  pool->op = op;
  pool->layout = layout;
  pool->l2 = PG_L2_MEAN;
  pool->nan = PG_NAN_SKIP;
  for (int i = 0; i < l->in->rank; i++) {
    if (l->in->sizes[i] < 0) return refuse(l, "its input is empty");
    pool->shape[pg_dimension_at(pool, i)] = l->in->sizes[i];
  }
  if (!pg_pool_is_fixed(pool)) {
    PG_PUSH(l->arena, l->layer->notes,
            pg_format(l->arena, "its shape is open: %s",
                      l->in->obstacle ? l->in->obstacle : "the file leaves it to run time"));
  }
  return read_type(l);
}

/* Leaves `quantisation` alone if the tensor has none, which is refused where it `is_needed`. */
static bool read_quantisation(const lowering *l, const pg_tflite_tensor *tensor, bool is_needed,
                              pg_quantisation *quantisation) {
  if (pg_types[l->layer->pool.dtype].is_float) return true;
  const pg_flat_table table = pg_flat_child(tensor->table, TFL_TENSOR_QUANTISATION);
  const pg_flat_vector scales = pg_flat_list(table, TFL_QUANT_SCALES, sizeof(float));
  const pg_flat_vector zeros = pg_flat_list(table, TFL_QUANT_ZERO_POINTS, sizeof(int64_t));
  if (scales.count > 1 || pg_flat_integer(table, TFL_QUANT_DETAILS_TYPE, 1, 0))
    return refuse(l, "it is not quantised by one scale for each tensor");
  if (!scales.count) return !is_needed || refuse(l, "its integers have no scale");
  *quantisation = (pg_quantisation){pg_flat_float_at(scales, 0),
                                    zeros.count ? pg_flat_integer_at(zeros, 0) : 0};
  return true;
}

static float code_of(const pg_pool *pool, float real) {
  const pg_type_facts *type = &pg_types[pool->dtype];
  if (type->is_float) return real;
  const float code = (float)pool->quant_out.zero_point + roundf(real / pool->quant_out.scale);
  return fminf(fmaxf(code, (float)type->lowest), (float)type->highest);
}

static bool read_activation(const lowering *l, int64_t activation) {
  static const float bounds[][2] = {[TFL_FUSED_RELU] = {0, INFINITY},
                                    [TFL_FUSED_RELU_N1_TO_1] = {-1, 1},
                                    [TFL_FUSED_RELU6] = {0, 6}};
  if (activation == TFL_NO_ACTIVATION) return true;
  if ((uint64_t)activation >= PG_COUNT(bounds))
    return refuse(l, "its fused activation, number %" PRId64 ", is not a clamp", activation);
  pg_pool *pool = &l->layer->pool;
  pool->clamp_low = code_of(pool, bounds[activation][0]);
  pool->clamp_high = code_of(pool, bounds[activation][1]);
  pool->clamped =
      pool->clamp_low > code_of(pool, -INFINITY) || pool->clamp_high < code_of(pool, INFINITY);
  return true;
}

static bool read_windows(const lowering *l) {
  pg_pool *pool = &l->layer->pool;
  const pg_flat_table options = l->op->options;
  if (pg_flat_integer(l->op->table, TFL_OP_OPTIONS_TYPE, 1, 0) != TFL_POOL_OPTIONS)
    return refuse(l, "it has no window");
  const int64_t padding = pg_flat_integer(options, TFL_PADDING, 1, TFL_SAME);
  if (padding != TFL_SAME && padding != TFL_VALID)
    return refuse(l, "its padding is neither SAME nor VALID");
  if (padding == TFL_SAME) pool->padding = PG_PAD_SAME;
  for (int axis = PG_Y; axis <= PG_X; axis++) {
    const int later = axis == PG_Y;
    pool->window[axis].size = pg_flat_integer(options, TFL_POOL_WIDTH + later, sizeof(int32_t), 0);
    pool->window[axis].stride = pg_flat_integer(options, TFL_STRIDE_W + later, sizeof(int32_t), 0);
  }
  return true;
}

static bool lower_pool(const lowering *l, pg_op op) {
  pg_pool *pool = &l->layer->pool;
  if (l->in->rank != 4) return refuse(l, "its input does not have four dimensions");
  const int64_t activation = pg_flat_integer(l->op->options, TFL_POOL_ACTIVATION, 1, 0);
  if (!start_pool(l, op, PG_NHWC) || !read_windows(l) ||
      !read_quantisation(l, l->in, false, &pool->quant_in) ||
      !read_quantisation(l, l->out, activation != TFL_NO_ACTIVATION, &pool->quant_out) ||
      !read_activation(l, activation)) {
    return false;
  }
  if (pg_requantises(pool)) {
    PG_PUSH(l->arena, l->layer->notes,
            "its output is quantised unlike its input; as in TFLite, the codes are not rescaled");
    pool->quant_out = pool->quant_in;
  }
  return true;
}

/* Returns the bits of the spatial axes, which come after the batch and perhaps the channels. */
static unsigned spatial_axes(int rank, pg_layout layout) {
  return ((1U << (rank - 2)) - 1) << (layout == PG_NHWC ? 1 : 2);
}

static bool lower_reduction(const lowering *l, pg_op op, pg_layout layout, unsigned axes) {
  pg_pool *pool = &l->layer->pool;
  if (!start_pool(l, op, layout) || !read_quantisation(l, l->in, op == PG_AVG, &pool->quant_in) ||
      !read_quantisation(l, l->out, op == PG_AVG, &pool->quant_out)) {
    return false;
  }
  if (op == PG_MAX && pg_requantises(pool))
    return refuse(l, "its output is quantised unlike its input, which TFLite refuses");
  pool->rounding = PG_ROUND_TFLITE_MEAN;
  pool->global = axes == spatial_axes(l->in->rank, layout);
  for (int i = 0; !pool->global && i < pool->rank; i++) {
    if (!(axes >> (i + 1) & 1)) continue;
    const int axis = pg_axis_at(pool, i);
    pool->window[axis].size = pool->window[axis].stride = pool->shape[PG_H + axis];
    if (pool->shape[PG_H + axis] == PG_OPEN)
      return refuse(l, "it reduces only some spatial axes, of unknown size; give --input-shape");
  }
  return true;
}

/* Channels come last, but converters from PyTorch leave some global pools with them first. Over a
 * single last axis that cannot be told from a mean of the channels, as in a normalisation. */
static pg_tflite_role read_reduction(const lowering *l, pg_op op) {
  const int rank = l->in->rank;
  unsigned axes;
  if (rank < 3 || rank > PG_DIMENSIONS) return PG_TFLITE_OTHER_REDUCTION;
  if (!pg_tflite_reduced_axes(l->op, rank, &axes)) {
    refuse(l, "its axes are not constants that its input has");
  } else if (!(axes & ~spatial_axes(rank, PG_NHWC))) {
    lower_reduction(l, op, PG_NHWC, axes);
  } else if (rank > 3 && axes == spatial_axes(rank, PG_NCHW)) {
    lower_reduction(l, op, PG_NCHW, axes);
  } else {
    return PG_TFLITE_OTHER_REDUCTION;
  }
  return PG_TFLITE_LAYER;
}

/* Returns NULL for an operator that cannot be pooling. */
static const char *kind_of(pg_arena *arena, const pg_tflite_operator *op) {
  switch (op->code) {
  case TFL_AVERAGE_POOL_2D: return "AVERAGE_POOL_2D";
  case TFL_L2_POOL_2D: return "L2_POOL_2D";
  case TFL_MAX_POOL_2D: return "MAX_POOL_2D";
  case TFL_MEAN: return "MEAN";
  case TFL_REDUCE_MAX: return "REDUCE_MAX";
  case TFL_REDUCE_WINDOW: return "REDUCE_WINDOW";
  case TFL_STABLEHLO_REDUCE_WINDOW: return "STABLEHLO_REDUCE_WINDOW";
  case TFL_CUSTOM: {
    const char *name = pg_flat_text(arena, op->code_table, TFL_CODE_CUSTOM);
    const char *capitals = pg_upper_case(arena, name);
    return strstr(capitals, "POOL") && !strstr(capitals, "UNPOOL") ? name : NULL;
  }
  default: return NULL;
  }
}

pg_tflite_role pg_tflite_layer(pg_arena *arena, const pg_tflite_operator *op,
                               const pg_model_options *options, pg_layer *layer) {
  const char *kind = kind_of(arena, op);
  if (!kind) return PG_TFLITE_OTHER;
  const lowering l = {arena, op, pg_tflite_tensor_at(op->graph, op->inputs, 0),
                      pg_tflite_tensor_at(op->graph, op->outputs, 0), layer};
  *layer =
      (pg_layer){.source_name = l.out ? pg_flat_text(arena, l.out->table, TFL_TENSOR_NAME) : "",
                 .kind = kind,
                 .place = pg_tflite_place(arena, op)};
  pg_tflite_role role = PG_TFLITE_LAYER;
  if (!l.in || !l.out) {
    refuse(&l, "it lacks an input or an output");
    return role;
  }
  switch (op->code) {
  case TFL_AVERAGE_POOL_2D: lower_pool(&l, PG_AVG); break;
  case TFL_L2_POOL_2D: lower_pool(&l, PG_L2); break;
  case TFL_MAX_POOL_2D: lower_pool(&l, PG_MAX); break;
  case TFL_MEAN: role = read_reduction(&l, PG_AVG); break;
  case TFL_REDUCE_MAX: role = read_reduction(&l, PG_MAX); break;
  case TFL_CUSTOM:
    refuse(&l, "it is a custom operator, whose meaning the file does not give");
    break;
  default: refuse(&l, "poolgen does not read general reductions over windows"); break;
  }
  if (options->has_rounding) layer->pool.rounding = options->rounding;
  return role;
}
