/* When a problem has a result. The runtime asks before any predicate runs, and a file with general
 * kernels or a self-test carries a copy. No step overflows a 32-bit ptrdiff_t. */
#include "include/poolgen.h"
#include "shape_rules.h"

#ifndef POOLGEN_VALIDITY_H
#define POOLGEN_VALIDITY_H

#define POOLGEN_MAX_WINDOW 16777216 /* Per axis: the dilated window, the stride and each pad. */
#define POOLGEN_MAX_DILATION 1024
#define POOLGEN_MAX_SCALE_BITS 64
#define POOLGEN_MAX_RESCALE_BITS 24

enum { POOLGEN_Z, POOLGEN_Y, POOLGEN_X, POOLGEN_AXES };

typedef struct poolgen_axis {
  ptrdiff_t input, size, stride, dilation, before, after;
  ptrdiff_t output; /* The bins, until a window's outputs are counted. */
} poolgen_axis;

/* What follows from a problem. */
typedef struct poolgen_geometry {
  poolgen_axis axes[POOLGEN_AXES];
  ptrdiff_t outputs; /* With the padding of the rows. */
} poolgen_geometry;

/* Tables of places in a problem take less room than code for each member. */
#define POOLGEN_AT(member) offsetof(poolgen_problem, member)
#define POOLGEN_MEMBER(type, p, at) (*(const type *)(const void *)((const char *)(p) + (at)))

/* Returns the first axis that the problem has. Without a depth, that axis is one tap long. */
static poolgen_axis *poolgen_read_axes(const poolgen_problem *p, poolgen_axis *axes) {
  static const unsigned char places[POOLGEN_AXES][7] = {
      {POOLGEN_AT(d), POOLGEN_AT(kd), POOLGEN_AT(sd), POOLGEN_AT(dd), POOLGEN_AT(pf),
       POOLGEN_AT(pk), POOLGEN_AT(bins_d)},
      {POOLGEN_AT(h), POOLGEN_AT(kh), POOLGEN_AT(sh), POOLGEN_AT(dh), POOLGEN_AT(pt),
       POOLGEN_AT(pb), POOLGEN_AT(bins_h)},
      {POOLGEN_AT(w), POOLGEN_AT(kw), POOLGEN_AT(sw), POOLGEN_AT(dw), POOLGEN_AT(pl),
       POOLGEN_AT(pr), POOLGEN_AT(bins_w)}};
  for (int i = 0; i < POOLGEN_AXES; i++) {
    const unsigned char *at = places[i];
    const poolgen_axis axis = {
        POOLGEN_MEMBER(ptrdiff_t, p, at[0]), POOLGEN_MEMBER(ptrdiff_t, p, at[1]),
        POOLGEN_MEMBER(ptrdiff_t, p, at[2]), POOLGEN_MEMBER(ptrdiff_t, p, at[3]),
        POOLGEN_MEMBER(ptrdiff_t, p, at[4]), POOLGEN_MEMBER(ptrdiff_t, p, at[5]),
        POOLGEN_MEMBER(ptrdiff_t, p, at[6])};
    axes[i] = axis;
  }
  poolgen_axis *depth = &axes[POOLGEN_Z];
  if (p->d) return depth;
  depth->input = depth->size = depth->stride = depth->dilation = depth->output = 1;
  depth->before = depth->after = 0;
  return &axes[POOLGEN_Y];
}

static int poolgen_within(ptrdiff_t value, ptrdiff_t low, ptrdiff_t high) {
  return value >= low && value <= high;
}

static ptrdiff_t poolgen_extent(const poolgen_axis *a) { return (a->size - 1) * a->dilation + 1; }

#define POOLGEN_CHECK(id, when, need, brief, why)                                                  \
  if ((when) && !(need)) return id ": " brief;

/* This and the functions like it return NULL, or the broken rule. */
static const char *poolgen_window_fault(const poolgen_axis *a) {
  if (!poolgen_within(a->input, 1, POOLGEN_MAX_DIMENSION)) return "shape: out of range";
  if (!poolgen_within(a->stride, 1, POOLGEN_MAX_WINDOW)) return "stride: out of range";
  if (!poolgen_within(a->dilation, 1, POOLGEN_MAX_DILATION)) return "dilation: out of range";
  if (a->size == a->input && a->dilation == 1) return NULL; /* As in a global pool. */
  if (a->size < 1 || a->size - 1 > (POOLGEN_MAX_WINDOW - 1) / a->dilation) {
    return "window: out of range";
  }
  return NULL;
}

static const char *poolgen_bins_fault(const poolgen_axis *a) {
  if (!poolgen_within(a->input, 1, POOLGEN_MAX_DIMENSION)) return "shape: out of range";
  return poolgen_within(a->output, 1, POOLGEN_MAX_WINDOW) ? NULL : "bins: out of range";
}

static const char *poolgen_axis_fault(poolgen_axis *a, int ceil_mode) {
  const char *fault = a->output ? "bins: out of range" : poolgen_window_fault(a);
  if (fault) return fault;
  if (!poolgen_within(a->before, 0, POOLGEN_MAX_WINDOW) ||
      !poolgen_within(a->after, 0, POOLGEN_MAX_WINDOW)) {
    return "padding: out of range";
  }
  const ptrdiff_t extent = poolgen_extent(a), end = a->before + a->input;
  const ptrdiff_t last = (end + a->after + ceil_mode * (a->stride - 1) - extent) / a->stride;
  a->output = last + !(ceil_mode && last * a->stride >= end);
  POOLGEN_AXIS_RULES(POOLGEN_CHECK, "", 1, ceil_mode, a->input, a->output, extent, a->stride,
                     a->before, a->after,
                     !poolgen_steps_over(a->input, a->output, a->stride, a->dilation, a->before))
  return NULL;
}

static int poolgen_is_float(const poolgen_problem *p) { return p->dtype < POOLGEN_I8; }

static ptrdiff_t poolgen_element_bytes(const poolgen_problem *p) {
  if (p->dtype == POOLGEN_I8 || p->dtype == POOLGEN_U8) return 1;
  return p->dtype == POOLGEN_F32 ? 4 : 2;
}

/* A tensor may take half of what a pointer can span, so that rules can add the sizes of two. */
static const char *poolgen_tensor_fault(const poolgen_problem *p, int is_output,
                                        poolgen_geometry *g) {
  const ptrdiff_t pitch = is_output ? p->out_pitch : p->in_pitch;
  const ptrdiff_t apart = is_output ? p->out_pixel_pitch : p->in_pixel_pitch;
  const int is_nhwc = p->layout == POOLGEN_NHWC;
  if (!poolgen_within(apart, 0, is_nhwc * POOLGEN_MAX_DIMENSION))
    return "pixel-pitch: " POOLGEN_BAD_PIXEL;
  if (!poolgen_within(pitch, 0, POOLGEN_MAX_DIMENSION)) return "row-pitch: " POOLGEN_BAD_ROW;
  const ptrdiff_t outer = is_nhwc ? 1 : p->c, inner = is_nhwc ? p->c : 1;
  const ptrdiff_t pixel = apart ? apart : inner;
  const ptrdiff_t bytes = is_output && p->indices ? 8 : poolgen_element_bytes(p);
  ptrdiff_t sizes[POOLGEN_AXES];
  for (int i = 0; i < POOLGEN_AXES; i++)
    sizes[i] = is_output ? g->axes[i].output : g->axes[i].input;
  const ptrdiff_t d = sizes[POOLGEN_Z], h = sizes[POOLGEN_Y], w = sizes[POOLGEN_X];
  const ptrdiff_t images = p->n ? p->n : 1, most = PTRDIFF_MAX / 2 / bytes;
  POOLGEN_TENSOR_RULES(POOLGEN_CHECK, "", 1, most, images, outer, d, h, w, inner, pixel, pitch)
  const ptrdiff_t row = pitch ? pitch : w * pixel, gap = pixel - inner;
  g->outputs = p->n ? p->n * outer * d * h * row - gap : 0; /* It ends with its last channel. */
  return NULL;
}

static int32_t poolgen_lowest_code(const poolgen_problem *p) {
  if (p->dtype == POOLGEN_U8) return 0;
  return p->dtype == POOLGEN_I8 ? INT8_MIN : INT16_MIN;
}

static int32_t poolgen_highest_code(const poolgen_problem *p) {
  return poolgen_lowest_code(p) + (p->dtype == POOLGEN_I16 ? 0xffff : 0xff);
}

static int poolgen_is_code(const poolgen_problem *p, int32_t value) {
  return poolgen_within(value, poolgen_lowest_code(p), poolgen_highest_code(p));
}

/* Floats are judged by their bits, as soft float would double the size of the runtime. */
typedef union poolgen_float_bits {
  float value;
  uint32_t bits;
} poolgen_float_bits;
#define POOLGEN_POWER_BITS(exponent) ((int32_t)(127 + (exponent)) * 0x800000)

/* Returns a number that sorts as `value` does: the bits of its magnitude, with its sign. */
static int32_t poolgen_rank_of(float value) {
  const poolgen_float_bits x = {value};
  const int32_t magnitude = (int32_t)(x.bits & 0x7fffffffu);
  return x.bits >> 31 ? -magnitude : magnitude;
}

static int poolgen_is_value(const poolgen_problem *p, int32_t rank) {
  const int32_t size = rank < 0 ? -rank : rank;
  if (poolgen_is_float(p) || !size) return size <= POOLGEN_POWER_BITS(128);
  const int32_t digits = (size & 0x7fffff) | 0x800000, fraction = 150 - (size >> 23);
  if (!poolgen_within(fraction, 0, 23) || digits >> fraction << fraction != digits) return 0;
  return poolgen_is_code(p, rank < 0 ? -(digits >> fraction) : digits >> fraction);
}

static const char *poolgen_clamp_fault(const poolgen_problem *p) {
  const int32_t ranks[] = {poolgen_rank_of(p->clamp_low), poolgen_rank_of(p->clamp_high)};
  for (int i = 0; i < 2; i++) {
    if (ranks[0] > ranks[1] || !poolgen_is_value(p, ranks[i])) {
      return "clamp: not values of the type, in order";
    }
  }
  return NULL;
}

static const char *poolgen_quantisation_fault(const poolgen_problem *p) {
  const int32_t one = POOLGEN_POWER_BITS(0), given = poolgen_rank_of(p->scale_in);
  const int32_t in = given ? given : one, out = poolgen_rank_of(p->scale_out);
  const int32_t least = POOLGEN_POWER_BITS(-POOLGEN_MAX_SCALE_BITS);
  const int32_t most = POOLGEN_POWER_BITS(POOLGEN_MAX_SCALE_BITS);
  const int32_t apart = POOLGEN_POWER_BITS(POOLGEN_MAX_RESCALE_BITS) - one;
  if (!poolgen_within(in, least, most) ||
      (out && (!poolgen_within(out, least, most) || !poolgen_within(out - in, -apart, apart)))) {
    return "scale: out of range";
  }
  if (!poolgen_is_code(p, p->zero_in) || !poolgen_is_code(p, p->zero_out) ||
      (p->zero_out && !out)) {
    return "zero-point: no code, or without a scale";
  }
  if (p->op == POOLGEN_OP_AVG &&
      (p->rounding == POOLGEN_ROUND_TFLITE || p->rounding == POOLGEN_ROUND_PYTORCH_ADAPTIVE) &&
      out && (out != in || p->zero_out != p->zero_in)) {
    return "rounding: cannot requantise";
  }
  return NULL;
}

static const char *poolgen_choice_fault(const poolgen_problem *p) {
  static const struct {
    unsigned char offset, last;
    const char *fault;
  } choices[] = {{POOLGEN_AT(op), POOLGEN_OP_L2, "op: unknown"},
                 {POOLGEN_AT(dtype), POOLGEN_I16, "dtype: unknown"},
                 {POOLGEN_AT(layout), POOLGEN_NHWC, "layout: unknown"},
                 {POOLGEN_AT(ceil_mode), 1, "ceil-mode: neither 0 nor 1"},
                 {POOLGEN_AT(clamped), 1, "clamp: neither 0 nor 1"},
                 {POOLGEN_AT(l2), POOLGEN_L2_SCALED, "l2: unknown"},
                 {POOLGEN_AT(nan), POOLGEN_NAN_SKIP, "nan: unknown"},
                 {POOLGEN_AT(rounding), POOLGEN_ROUND_PYTORCH_ADAPTIVE, "rounding: unknown"},
                 {POOLGEN_AT(indices), POOLGEN_INDICES_TENSOR_COLMAJOR, "indices: unknown"}};
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    const int chosen = POOLGEN_MEMBER(int, p, choices[i].offset);
    if (!poolgen_within(chosen, 0, choices[i].last)) return choices[i].fault;
  }
  return NULL;
}

static const char *poolgen_meaning_fault(const poolgen_problem *p) {
  const char *fault = poolgen_choice_fault(p);
  if (!fault && p->clamped) fault = poolgen_clamp_fault(p);
  if (fault) return fault;
  if (p->op != POOLGEN_OP_MAX) {
    if (p->indices) return "indices: only a maximum has them";
    if (!poolgen_within(p->divisor, POOLGEN_DIVISOR_KERNEL, POOLGEN_MAX_DIMENSION)) {
      return "divisor: out of range";
    }
  }
  if (poolgen_is_float(p)) return NULL;
  return p->op == POOLGEN_OP_L2 ? "op: L2 takes floats" : poolgen_quantisation_fault(p);
}

/* With 32 bits, no tensor is large enough to break the rule. */
static const char *poolgen_sum_fault(const poolgen_problem *p, const poolgen_axis *a,
                                     int is_global) {
  if (sizeof(ptrdiff_t) == 4 || !(is_global || p->bins_w)) return NULL;
  const poolgen_axis *z = &a[POOLGEN_Z], *y = &a[POOLGEN_Y], *x = &a[POOLGEN_X];
  POOLGEN_SUM_RULES(POOLGEN_CHECK, p->op != POOLGEN_OP_MAX && poolgen_is_float(p), z->input,
                    (p->bins_w ? z->output : 1), y->input, (p->bins_w ? y->output : 1), x->input,
                    (p->bins_w ? x->output : 1))
  return NULL;
}

/* Sets `g` if the problem is valid. */
static inline const char *poolgen_fault(const poolgen_problem *p, poolgen_geometry *g) {
  if (!poolgen_within(p->n, 0, POOLGEN_MAX_DIMENSION) ||
      !poolgen_within(p->c, 1, POOLGEN_MAX_DIMENSION)) {
    return "shape: out of range";
  }
  const char *fault = poolgen_meaning_fault(p);
  ptrdiff_t taps_left = POOLGEN_MAX_DIMENSION;
  int is_global = 1;
  for (poolgen_axis *a = poolgen_read_axes(p, g->axes); !fault && a < g->axes + POOLGEN_AXES; a++) {
    fault = p->bins_w ? poolgen_bins_fault(a) : poolgen_axis_fault(a, p->ceil_mode);
    if (!fault && !p->bins_w) taps_left /= a->size;
    is_global &= a->size == a->input;
  }
  if (!taps_left && !is_global && !fault) fault = "window: out of range";
  for (int is_output = 0; !fault && is_output < 2; is_output++) {
    fault = poolgen_tensor_fault(p, is_output, g);
  }
  return fault ? fault : poolgen_sum_fault(p, g->axes, is_global);
}

#endif
