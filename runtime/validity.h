/* When a problem has a result. The runtime asks before any predicate runs, and a file with general
 * kernels carries a copy for theirs. No step overflows a 32-bit ptrdiff_t. */
#include "poolgen.h"

#ifndef POOLGEN_VALIDITY_H
#define POOLGEN_VALIDITY_H

#define POOLGEN_MAX_WINDOW 16777216 /* Per axis: the dilated window, the stride and each pad. */
#define POOLGEN_MAX_DILATION 1024

typedef struct poolgen_axis {
  ptrdiff_t input, size, stride, dilation, before, after;
} poolgen_axis;

static inline poolgen_axis poolgen_axis_of(const poolgen_problem *p, int across) {
  const poolgen_axis y = {p->h, p->kh, p->sh, p->dh, p->pt, p->pb};
  const poolgen_axis x = {p->w, p->kw, p->sw, p->dw, p->pl, p->pr};
  return across ? x : y;
}

static inline int poolgen_within(ptrdiff_t value, ptrdiff_t low, ptrdiff_t high) {
  return value >= low && value <= high;
}

static inline ptrdiff_t poolgen_extent(const poolgen_axis *a) {
  return (a->size - 1) * a->dilation + 1;
}

/* This and the functions like it return NULL, or the broken rule. */
static inline const char *poolgen_window_fault(const poolgen_axis *a) {
  if (!poolgen_within(a->input, 1, POOLGEN_MAX_DIMENSION)) return "shape: out of range";
  if (!poolgen_within(a->stride, 1, POOLGEN_MAX_WINDOW)) return "stride: out of range";
  if (!poolgen_within(a->dilation, 1, POOLGEN_MAX_DILATION)) return "dilation: out of range";
  if (a->size == a->input && a->dilation == 1) return NULL; /* As in a global pool. */
  if (a->size < 1 || a->size - 1 > (POOLGEN_MAX_WINDOW - 1) / a->dilation) {
    return "window: out of range";
  }
  return NULL;
}

static inline const char *poolgen_axis_fault(const poolgen_axis *a, int ceil_mode,
                                             ptrdiff_t *outputs) {
  const char *fault = poolgen_window_fault(a);
  if (fault) return fault;
  if (!poolgen_within(a->before, 0, POOLGEN_MAX_WINDOW) ||
      !poolgen_within(a->after, 0, POOLGEN_MAX_WINDOW)) {
    return "padding: out of range";
  }
  const ptrdiff_t extent = poolgen_extent(a), end = a->before + a->input;
  const ptrdiff_t slack = end + a->after + ceil_mode * (a->stride - 1) - extent;
  if (slack < 0) return "window-size: the window is larger than the padded input";
  ptrdiff_t last = slack / a->stride;
  if (ceil_mode && last * a->stride >= end) last--;
  *outputs = last + 1;

  int is_empty = a->before >= extent || last * a->stride >= end;
  /* Dilated taps can step over a short input. Where they fall repeats after `dilation` windows. */
  for (ptrdiff_t o = 0; a->input < a->dilation && o <= last && o < a->dilation; o++) {
    const ptrdiff_t outside = a->before - o * a->stride;
    if (outside <= 0) break;
    is_empty |= (a->dilation - outside % a->dilation) % a->dilation >= a->input;
  }
  return is_empty ? "empty-window: a window has no tap inside the input" : NULL;
}

/* Half of what a pointer can span, so that rules can add the sizes of two tensors. */
static inline const char *poolgen_tensor_fault(const poolgen_problem *p, ptrdiff_t h, ptrdiff_t w,
                                               ptrdiff_t pitch, ptrdiff_t *bytes) {
  const ptrdiff_t inner = p->layout == POOLGEN_NHWC ? p->c : 1;
  if (!poolgen_within(pitch, 0, POOLGEN_MAX_DIMENSION) || (pitch && w > pitch / inner)) {
    return "row-pitch: out of range, or shorter than a row";
  }
  const ptrdiff_t factors[] = {p->n, h, pitch ? pitch : w, pitch && inner > 1 ? 1 : p->c};
  *bytes = p->dtype == POOLGEN_F32 ? (ptrdiff_t)sizeof(float) : 1;
  for (size_t i = 0; i < sizeof factors / sizeof *factors; i++) {
    if (factors[i] > PTRDIFF_MAX / 2 / *bytes) return "size: a tensor is too large to address";
    *bytes *= factors[i];
  }
  return NULL;
}

static inline int poolgen_is_value_of(int dtype, float value) {
  if (dtype == POOLGEN_F32) return 1;
  const float lowest = dtype == POOLGEN_I8 ? -128.0f : 0.0f;
  const float highest = dtype == POOLGEN_I8 ? 127.0f : 255.0f;
  return value >= lowest && value <= highest && value == (float)(int)value;
}

static inline const char *poolgen_meaning_fault(const poolgen_problem *p) {
  if (!poolgen_within(p->op, POOLGEN_OP_MAX, POOLGEN_OP_AVG)) return "op: unknown";
  if (!poolgen_within(p->dtype, POOLGEN_F32, POOLGEN_U8)) return "dtype: unknown";
  if (!poolgen_within(p->layout, POOLGEN_NCHW, POOLGEN_NHWC)) return "layout: unknown";
  if (!poolgen_within(p->ceil_mode, 0, 1)) return "ceil-mode: neither 0 nor 1";
  if (p->op != POOLGEN_OP_MAX &&
      !poolgen_within(p->divisor, POOLGEN_DIVISOR_KERNEL, POOLGEN_MAX_DIMENSION)) {
    return "divisor: out of range";
  }
  if (!p->clamped) return NULL;
  if (p->clamped != 1) return "clamp: `clamped` is neither 0 nor 1";
  if (p->clamp_low <= p->clamp_high && poolgen_is_value_of(p->dtype, p->clamp_low) &&
      poolgen_is_value_of(p->dtype, p->clamp_high)) {
    return NULL;
  }
  return "clamp: the bounds must be values of the type, in order";
}

typedef struct poolgen_output {
  ptrdiff_t h, w, bytes;
} poolgen_output;

static inline const char *poolgen_fault(const poolgen_problem *p, poolgen_output *output) {
  const poolgen_axis y = poolgen_axis_of(p, 0), x = poolgen_axis_of(p, 1);
  if (!poolgen_within(p->n, 1, POOLGEN_MAX_DIMENSION) ||
      !poolgen_within(p->c, 1, POOLGEN_MAX_DIMENSION)) {
    return "shape: out of range";
  }
  ptrdiff_t input_bytes;
  const char *fault = poolgen_meaning_fault(p);
  if (!fault) fault = poolgen_axis_fault(&y, p->ceil_mode, &output->h);
  if (!fault) fault = poolgen_axis_fault(&x, p->ceil_mode, &output->w);
  if (!fault && p->kh > POOLGEN_MAX_DIMENSION / p->kw && (p->kh != p->h || p->kw != p->w)) {
    fault = "window: too many taps";
  }
  if (!fault) fault = poolgen_tensor_fault(p, p->h, p->w, p->in_pitch, &input_bytes);
  if (!fault) fault = poolgen_tensor_fault(p, output->h, output->w, p->out_pitch, &output->bytes);
  return fault;
}

#endif
