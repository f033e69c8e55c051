#include "loop_source.h"

#include <math.h>

typedef struct {
  const char *name;
  int64_t value;
} macro;

static void define(command *c, const macro *macros, size_t count) {
  for (size_t i = 0; i < count; i++)
    command_add(c, "-D%s=%d", macros[i].name, (int)macros[i].value);
}

const char *missing_from_loop(const layer *l) {
  const ref_pool *p = &l->pool;
  if (p->z.dilation > 1 || p->y.dilation > 1 || p->x.dilation > 1) return "--dilation";
  if (p->clamp) return "--clamp";
  if (p->in_pitch) return "--row-pitch";
  if (p->divisor != REF_DIVISOR_VALID && p->divisor != REF_DIVISOR_PADDED) return "this --divisor";
  if (p->op == REF_L2 && p->adaptive) return "adaptive L2";
  if (p->rounding == REF_TFLITE_MEAN && (p->adaptive || layer_is_padded(l)))
    return "--rounding tflite-mean with padding or bins";
  return NULL;
}

static void define_geometry(command *c, const layer *l) {
  const ref_pool *p = &l->pool;
  const bool overhangs = layer_full_pad_back(l) > p->z.pad_after ||
                         layer_full_pad_bottom(l) > p->y.pad_after ||
                         layer_full_pad_right(l) > p->x.pad_after;
  const macro macros[] = {
      {"N", (int64_t)l->input.n},
      {"C", (int64_t)l->input.c},
      {"D", (int64_t)depth_of(l->input)},
      {"H", (int64_t)l->input.h},
      {"W", (int64_t)l->input.w},
      {"OD", (int64_t)depth_of(l->output)},
      {"OH", (int64_t)l->output.h},
      {"OW", (int64_t)l->output.w},
      {"KD", p->z.size},
      {"KH", p->y.size},
      {"KW", p->x.size},
      {"SD", p->z.stride},
      {"SH", p->y.stride},
      {"SW", p->x.stride},
      {"PF", p->z.pad_before},
      {"PT", p->y.pad_before},
      {"PL", p->x.pad_before},
      {"PK", p->z.pad_after},
      {"PB", p->y.pad_after},
      {"PR", p->x.pad_after},
      {"IS_ADAPTIVE", p->adaptive},
      {"IS_PADDED", layer_is_padded(l)},
      {"OVERHANGS", overhangs},
      {"COUNTS_PADDING", p->divisor == REF_DIVISOR_PADDED},
      {"IS_NHWC", p->layout == REF_NHWC},
      {"INDICES", p->indices},
      {"INDICES_OFFSET", (int64_t)layer_indices_offset(l)},
  };
  define(c, macros, COUNT_OF(macros));
}

/* TFLite works these out when it loads a model, so they are not the loop's work. */
static void define_mean_constants(command *c, const ref_pool *p) {
  const int64_t divisor = p->z.size * p->y.size * p->x.size;
  int exponent = 0;
  const double fraction = frexp((double)scale_of(p->quant_in) / scale_of(p->quant_out), &exponent);
  const int shift = ilogb((double)divisor);
  const macro macros[] = {
      {"MEAN_MULTIPLIER", (llround(ldexp(fraction, 31)) << shift) / divisor},
      {"MEAN_LEFT_SHIFT", exponent > shift ? exponent - shift : 0},
      {"MEAN_RIGHT_SHIFT", exponent < shift ? shift - exponent : 0},
  };
  define(c, macros, COUNT_OF(macros));
}

static void define_arithmetic(command *c, const ref_pool *p) {
  static const char *const elements[DTYPE_COUNT] = {
      [REF_F32] = "-DELEMENT=float -DLOWEST=-INFINITY",
      [REF_F16] = "-DELEMENT=_Float16 -DLOWEST=-INFINITY",
      [REF_BF16] = "-DELEMENT=uint16_t -DLOWEST=-INFINITY",
      [REF_I8] = "-DELEMENT=int8_t -DLOWEST=INT8_MIN -DHIGHEST=INT8_MAX",
      [REF_U8] = "-DELEMENT=uint8_t -DLOWEST=0 -DHIGHEST=UINT8_MAX",
      [REF_I16] = "-DELEMENT=int16_t -DLOWEST=INT16_MIN -DHIGHEST=INT16_MAX"};
  const bool is_float = ref_is_float(p->dtype);
  const bool dequantises = p->rounding == REF_ORT || p->rounding == REF_QDQ;
  const macro macros[] = {
      {"IS_MAX", p->op == REF_MAX},
      {"IS_L2", p->op == REF_L2},
      {"L2_FORM", p->l2},
      {"IS_FLOAT", is_float},
      {"IS_BF16", p->dtype == REF_BF16},
      {"PROPAGATES_NAN", is_float && p->nan == REF_NAN_PROPAGATE},
      {"SKIPS_NAN", is_float && p->nan == REF_NAN_SKIP},
      {"ROUNDING", p->rounding},
      {"SUMS_REAL_VALUES", !is_float && p->op == REF_AVG && dequantises},
      {"REQUANTISES", ref_requantises(p)},
      {"ZERO_IN", p->quant_in.zero_point},
      {"ZERO_OUT", p->quant_out.zero_point},
  };
  define(c, macros, COUNT_OF(macros));
  define_mean_constants(c, p);
  command_add(c, "-DSCALE_IN=%aF", (double)scale_of(p->quant_in));
  command_add(c, "-DSCALE_OUT=%aF", (double)scale_of(p->quant_out));
  command_add_words(c, elements[p->dtype]);
  /* The roundings are defined step by step. */
  if (!is_float) command_add(c, "-ffp-contract=off");
}

void add_loop_source(command *c, const layer *l) {
  define_geometry(c, l);
  define_arithmetic(c, &l->pool);
  command_add(c, "%s/kernels/loop.c", BENCH_SOURCE_DIR);
}
