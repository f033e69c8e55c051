/* What --self-test copies into a generated file, from the guard on. Valid C99 and C++. */
#include "../include/poolgen.h"

#ifndef POOLGEN_SELF_TEST_H
#define POOLGEN_SELF_TEST_H

#ifndef POOLGEN_SELF_TEST_PRINT
#include <stdio.h>
#define POOLGEN_SELF_TEST_PRINT(text) (printf("%s", text), fflush(stdout))
#endif

/* The memory for tensors of `bytes` in all: each of the three lies between canaries. */
#define POOLGEN_CANARY_BYTES 32
#define POOLGEN_TRIAL_BYTES(bytes, alignment)                                                      \
  ((bytes) + 4 * POOLGEN_CANARY_BYTES + 6 * poolgen_unit(alignment, 4))
#define poolgen_unit(alignment, element) ((alignment) > (element) ? (alignment) : (element))

/* One call. */
typedef struct poolgen_trial {
  const poolgen_problem *p;
  ptrdiff_t oh, ow;
  unsigned char *in, *out, *scratch;
  size_t in_bytes, out_bytes, scratch_bytes;
  int pattern;
  size_t parts; /* 0 for one whole call. */
} poolgen_trial;

typedef struct poolgen_checked_pool {
  const char *name;
  const poolgen_problem *problems;
  size_t problem_count;
  int (*entry)(const poolgen_trial *); /* Returns 0 if it ran. May be NULL. */
  const poolgen_table *table;          /* May be NULL. */
  size_t scratch_bytes;
} poolgen_checked_pool;

typedef struct poolgen_workspace {
  unsigned char *bytes;
  size_t alignment;
} poolgen_workspace;

/* --- Reporting, without printf's conversions, which a board may lack --- */

static void poolgen_say(const char *text) { POOLGEN_SELF_TEST_PRINT(text); }

static void poolgen_say_integer(const char *before, int64_t value) {
  char text[21], *digit = &text[20];
  *digit = '\0';
  for (int64_t rest = value; rest || !*digit; rest /= 10)
    *--digit = (char)('0' + (rest < 0 ? -(rest % 10) : rest % 10));
  if (value < 0) *--digit = '-';
  poolgen_say(before);
  poolgen_say(digit);
}

static double poolgen_magnitude(double value) { return value < 0 ? -value : value; }

/* Prints a float to six decimal places, after scaling a large one by a power of ten. */
static void poolgen_say_value(const char *before, double value) {
  int exponent = 0;
  poolgen_say(before);
  if (!(poolgen_magnitude(value) < 1e39)) {
    poolgen_say("infinite or NaN");
    return;
  }
  for (; poolgen_magnitude(value) >= (exponent ? 10 : 1e9); exponent++) value /= 10;
  const int64_t millionths = (int64_t)(poolgen_magnitude(value) * 1e6);
  poolgen_say_integer(value < 0 ? "-" : "", millionths / 1000000);
  for (int64_t place = 100000; place && millionths % (place * 10); place /= 10)
    poolgen_say_integer(place == 100000 ? "." : "", millionths / place % 10);
  if (exponent) poolgen_say_integer("e", exponent);
}

/* --- Data --- */

enum { POOLGEN_NOISE, POOLGEN_HIGHEST, POOLGEN_LOWEST, POOLGEN_SPIKES, POOLGEN_PATTERNS };

static void poolgen_say_failure(const poolgen_trial *t, const char *what) {
  static const char *const patterns[] = {"noise", "the highest value", "the lowest value",
                                         "spikes"};
  const poolgen_problem *p = t->p;
  const int nhwc = p->layout == POOLGEN_NHWC;
  poolgen_say_integer("FAILED on ", p->n);
  poolgen_say_integer("x", nhwc ? p->h : p->c);
  poolgen_say_integer("x", nhwc ? p->w : p->h);
  poolgen_say_integer("x", nhwc ? p->c : p->w);
  poolgen_say(" of ");
  poolgen_say(patterns[t->pattern]);
  if (t->parts) poolgen_say(", in parts");
  poolgen_say(": ");
  poolgen_say(what);
}

static size_t poolgen_element_bytes(const poolgen_problem *p) {
  return p->dtype == POOLGEN_F32 ? sizeof(float) : 1;
}

static double poolgen_element(const poolgen_problem *p, const void *tensor, ptrdiff_t i) {
  if (p->dtype == POOLGEN_F32) return (double)((const float *)tensor)[i];
  return p->dtype == POOLGEN_I8 ? ((const int8_t *)tensor)[i] : ((const uint8_t *)tensor)[i];
}

/* Floats stay finite, and so do their sums. */
static double poolgen_highest(const poolgen_problem *p) {
  if (p->dtype != POOLGEN_F32) return p->dtype == POOLGEN_I8 ? INT8_MAX : UINT8_MAX;
  return (double)(p->op == POOLGEN_OP_MAX ? 3.40282347e38F : 1e28F);
}

static double poolgen_lowest(const poolgen_problem *p) {
  if (p->dtype != POOLGEN_F32) return p->dtype == POOLGEN_I8 ? INT8_MIN : 0;
  return -poolgen_highest(p);
}

/* Spikes are about one to a window, so that every tap of a large maximum matters somewhere. */
static double poolgen_datum(const poolgen_trial *t, ptrdiff_t i) {
  const poolgen_problem *p = t->p;
  uint32_t noise = (uint32_t)i + 1;
  for (int turn = 0; turn < 3; turn++) noise = (noise ^ noise >> 15) * 2654435761U;
  const int is_spike = (noise >> 4) % (uint32_t)(p->kh * p->kw + 1) == 0;
  if (t->pattern == POOLGEN_HIGHEST) return poolgen_highest(p);
  if (t->pattern == POOLGEN_LOWEST || (t->pattern == POOLGEN_SPIKES && !is_spike))
    return poolgen_lowest(p);
  if (p->dtype == POOLGEN_F32) return (double)(noise >> 12) / 4096 - 128;
  return poolgen_lowest(p) + (double)(noise >> 24);
}

/* It changes with the pattern, so that an output that is never written cannot pass every time. */
static unsigned char poolgen_canary(const poolgen_trial *t) {
  return (unsigned char)(0x5A + 0x31 * t->pattern);
}

/* --- The reference --- */

static ptrdiff_t poolgen_outputs(ptrdiff_t size, ptrdiff_t k, ptrdiff_t s, ptrdiff_t d,
                                 ptrdiff_t before, ptrdiff_t after, int ceil_mode) {
  const ptrdiff_t room = size + before + after - ((k - 1) * d + 1);
  const ptrdiff_t last = (ceil_mode ? room + s - 1 : room) / s;
  return ceil_mode && last * s >= size + before ? last : last + 1;
}

/* Where an element lies in a tensor of `h` rows of `w` pixels. */
static ptrdiff_t poolgen_place(const poolgen_problem *p, ptrdiff_t h, ptrdiff_t w, ptrdiff_t pitch,
                               ptrdiff_t n, ptrdiff_t c, ptrdiff_t y, ptrdiff_t x) {
  if (p->layout == POOLGEN_NHWC) return (n * h + y) * (pitch ? pitch : w * p->c) + x * p->c + c;
  return ((n * p->c + c) * h + y) * (pitch ? pitch : w) + x;
}

static double poolgen_limited(double value, double low, double high) {
  if (value < low) return low;
  return value > high ? high : value;
}

/* Returns one output before the clamp, and sets how far a right answer may be from it. */
static double poolgen_expected(const poolgen_trial *t, ptrdiff_t n, ptrdiff_t c, ptrdiff_t oy,
                               ptrdiff_t ox, double *tolerance) {
  const poolgen_problem *p = t->p;
  double largest = poolgen_lowest(p), sum = 0, magnitudes = 0;
  int64_t inside = 0, padded = 0;
  for (ptrdiff_t ky = 0; ky < p->kh; ky++) {
    for (ptrdiff_t kx = 0; kx < p->kw; kx++) {
      const ptrdiff_t y = oy * p->sh - p->pt + ky * p->dh, x = ox * p->sw - p->pl + kx * p->dw;
      padded += y < p->h + p->pb && x < p->w + p->pr;
      if (y < 0 || y >= p->h || x < 0 || x >= p->w) continue;
      const double tap =
          poolgen_element(p, t->in, poolgen_place(p, p->h, p->w, p->in_pitch, n, c, y, x));
      if (tap > largest) largest = tap;
      sum += tap;
      magnitudes += poolgen_magnitude(tap);
      inside++;
    }
  }
  *tolerance = 0;
  if (p->op == POOLGEN_OP_MAX || !inside) return largest;
  int64_t divisor = p->divisor;
  if (p->divisor == POOLGEN_DIVISOR_VALID) divisor = inside;
  if (p->divisor == POOLGEN_DIVISOR_PADDED) divisor = padded;
  if (p->divisor == POOLGEN_DIVISOR_KERNEL) divisor = (int64_t)p->kh * p->kw;
  if (p->dtype == POOLGEN_F32) {
    *tolerance = (double)(inside + 1) * magnitudes / (double)divisor / (1L << 23);
    return sum / (double)divisor;
  }
  const int64_t mean = ((int64_t)sum + (sum > 0 ? divisor : -divisor) / 2) / divisor;
  return poolgen_limited((double)mean, poolgen_lowest(p), poolgen_highest(p));
}

/* --- One trial --- */

/* Returns the first address past a canary at `from` that is aligned to `unit`, but no better. */
static unsigned char *poolgen_after_canary(unsigned char *from, size_t unit) {
  from += POOLGEN_CANARY_BYTES;
  return from + (3 * unit - (uintptr_t)from % (2 * unit)) % (2 * unit);
}

static void poolgen_prepare(poolgen_trial *t, size_t scratch_bytes, poolgen_workspace memory) {
  const poolgen_problem *p = t->p;
  const size_t element = poolgen_element_bytes(p), unit = poolgen_unit(memory.alignment, element);
  t->oh = poolgen_outputs(p->h, p->kh, p->sh, p->dh, p->pt, p->pb, p->ceil_mode);
  t->ow = poolgen_outputs(p->w, p->kw, p->sw, p->dw, p->pl, p->pr, p->ceil_mode);
  const ptrdiff_t inputs = poolgen_place(p, p->h, p->w, p->in_pitch, p->n, 0, 0, 0);
  t->in_bytes = element * (size_t)inputs;
  t->out_bytes = element * (size_t)poolgen_place(p, t->oh, t->ow, p->out_pitch, p->n, 0, 0, 0);
  t->scratch_bytes = scratch_bytes;
  t->in = poolgen_after_canary(memory.bytes, unit);
  t->out = poolgen_after_canary(t->in + t->in_bytes, unit);
  t->scratch = poolgen_after_canary(t->out + t->out_bytes, unit);
  for (unsigned char *at = memory.bytes; at < t->scratch + scratch_bytes + POOLGEN_CANARY_BYTES;
       at++)
    *at = poolgen_canary(t);
  for (ptrdiff_t i = 0; i < inputs; i++) {
    if (p->dtype == POOLGEN_F32)
      ((float *)(void *)t->in)[i] = (float)poolgen_datum(t, i);
    else
      t->in[i] = (unsigned char)(int)poolgen_datum(t, i);
  }
}

/* Whether `count` bytes from byte `first` of a tensor are still canaries. */
static int poolgen_is_untouched(const poolgen_trial *t, const char *name,
                                const unsigned char *tensor, ptrdiff_t first, ptrdiff_t count) {
  for (ptrdiff_t i = first; i < first + count; i++) {
    if (tensor[i] == poolgen_canary(t)) continue;
    poolgen_say_failure(t, "a stray write");
    poolgen_say_integer(" at byte ", i);
    poolgen_say(name);
    return 0;
  }
  return 1;
}

static int poolgen_kept_within_bounds(const poolgen_trial *t) {
  static const char *const names[] = {" of the output", " of the input", " of the scratch"};
  const unsigned char *const tensors[] = {t->out, t->in, t->scratch};
  const size_t bytes[] = {t->out_bytes, t->in_bytes, t->scratch_bytes};
  for (int i = 0; i < 3; i++) {
    if (!poolgen_is_untouched(t, names[i], tensors[i], (ptrdiff_t)bytes[i], POOLGEN_CANARY_BYTES) ||
        !poolgen_is_untouched(t, names[i], tensors[i], -POOLGEN_CANARY_BYTES, POOLGEN_CANARY_BYTES))
      return 0;
  }
  const ptrdiff_t element = (ptrdiff_t)poolgen_element_bytes(t->p),
                  pitch = t->p->out_pitch * element;
  const ptrdiff_t row = poolgen_place(t->p, t->oh, t->ow, 0, 0, 0, 1, 0) * element;
  for (ptrdiff_t at = 0; pitch && at < (ptrdiff_t)t->out_bytes; at += pitch) {
    if (!poolgen_is_untouched(t, names[0], t->out, at + row, pitch - row)) return 0;
  }
  for (ptrdiff_t i = 0; i < (ptrdiff_t)t->in_bytes / element; i++) {
    if (poolgen_magnitude(poolgen_element(t->p, t->in, i) - poolgen_datum(t, i)) <= 0) continue;
    poolgen_say_failure(t, "the input changed");
    poolgen_say_integer(" at element ", i);
    return 0;
  }
  return 1;
}

static int poolgen_is_right(const poolgen_trial *t) {
  const poolgen_problem *p = t->p;
  for (ptrdiff_t i = 0; i < p->n * p->c * t->oh * t->ow; i++) {
    const ptrdiff_t x = i % t->ow, y = i / t->ow % t->oh, plane = i / t->ow / t->oh;
    const ptrdiff_t n = plane / p->c, c = plane % p->c;
    const ptrdiff_t at = poolgen_place(p, t->oh, t->ow, p->out_pitch, n, c, y, x);
    const double found = poolgen_element(p, t->out, at);
    double tolerance, expected = poolgen_expected(t, n, c, y, x, &tolerance);
    if (p->clamped)
      expected = poolgen_limited(expected, (double)p->clamp_low, (double)p->clamp_high);
    if (found >= expected - tolerance && found <= expected + tolerance) continue;
    poolgen_say_failure(t, "output");
    poolgen_say_integer(" element ", at);
    poolgen_say_integer(" (n ", n);
    poolgen_say_integer(", c ", c);
    poolgen_say_integer(", y ", y);
    poolgen_say_integer(", x ", x);
    poolgen_say_value(") is ", found);
    poolgen_say_value(", not ", expected);
    return 0;
  }
  return 1;
}

static int poolgen_call(const poolgen_checked_pool *checked, const poolgen_kernel *kernel,
                        const poolgen_trial *t) {
  if (!kernel) {
    if (checked->entry(t) == 0) return 1;
    poolgen_say_failure(t, "the shape was refused");
    return 0;
  }
  if (!t->parts) kernel->run(t->p, t->in, t->out);
  for (size_t part = 0; part < t->parts; part++)
    kernel->run_part(t->p, t->in, t->out, part, t->parts);
  return 1;
}

/* --- The whole test --- */

enum { POOLGEN_PASSED, POOLGEN_FAILED, POOLGEN_SKIPPED };

/* Checks a kernel, or else the entry function. Its name comes first, in case it crashes. */
static int poolgen_check(const poolgen_checked_pool *checked, const poolgen_kernel *kernel,
                         poolgen_workspace memory) {
  const char *why = "";
  int64_t shapes = 0;
  poolgen_say(checked->name);
  poolgen_say(kernel ? ", kernel " : "");
  poolgen_say(kernel ? kernel->name : "");
  poolgen_say(": ");
  for (size_t i = 0; i < checked->problem_count; i++) {
    poolgen_trial t;
    t.p = &checked->problems[i];
    if (kernel && !kernel->is_supported(t.p, &why)) continue;
    shapes++;
    for (t.pattern = 0; t.pattern < POOLGEN_PATTERNS; t.pattern++) {
      for (t.parts = 0; t.parts <= (kernel && kernel->run_part ? 3U : 0U); t.parts += 3) {
        poolgen_prepare(&t, checked->scratch_bytes, memory);
        if (!poolgen_call(checked, kernel, &t) || !poolgen_kept_within_bounds(&t) ||
            !poolgen_is_right(&t))
          return POOLGEN_FAILED;
      }
    }
  }
  poolgen_say(shapes ? "ok" : "skipped: ");
  if (!shapes) poolgen_say(why);
  if (shapes > 1) poolgen_say_integer(", shapes: ", shapes);
  return shapes ? POOLGEN_PASSED : POOLGEN_SKIPPED;
}

/* Returns 0 if every check passes, and else 1. */
static int poolgen_check_all(const poolgen_checked_pool *pools, size_t count,
                             poolgen_workspace memory) {
  int64_t verdicts[] = {0, 0, 0};
  for (const poolgen_checked_pool *checked = pools; checked < pools + count; checked++) {
    const size_t kernels = checked->table ? checked->table->count : 0;
    for (size_t i = checked->entry ? 0 : 1; i <= kernels; i++) {
      verdicts[poolgen_check(checked, i ? &checked->table->kernels[i - 1] : NULL, memory)]++;
      poolgen_say("\n");
    }
  }
  poolgen_say(verdicts[POOLGEN_FAILED] ? "self-test FAILED" : "self-test passed");
  poolgen_say_integer(": ", verdicts[POOLGEN_PASSED]);
  poolgen_say_integer(" ok, ", verdicts[POOLGEN_FAILED]);
  poolgen_say_integer(" failed, ", verdicts[POOLGEN_SKIPPED]);
  poolgen_say(" skipped\n");
  return verdicts[POOLGEN_FAILED] != 0;
}

#endif
