#include "ops/driver/meanings.h"

#include "ops/driver/lanes.h"

#include <math.h>
#include <string.h>

/* --- Operands --- */

/* From -limit to limit, as often small as large. Floats are sixteenths, so sums are exact. */
static double within(rng *source, lane_type type, double limit) {
  const int shift = type.bytes > 1 && one_in(source, 2) ? 7 : 0;
  const int64_t most =
      type.fraction_bits ? (type.bytes == 2 ? 255 : 1000) : (int64_t)limit >> shift;
  const int64_t high =
      one_in(source, 8) ? most : (int64_t)(random_bits(source) / 0x1p32 * (double)most);
  const double value = (double)(one_in(source, 2) && type.lowest < 0 ? -high : high);
  return type.fraction_bits ? value / 16 : value;
}

double any_value(rng *source, lane_type type) {
  if (one_in(source, 16)) return one_in(source, 2) ? type.lowest : type.highest;
  return within(source, type, type.highest);
}

double any_bits(rng *source, lane_type type, lane_type wider, bool avoids_ties) {
  uint32_t bits = random_bits(source) & 0xffffU;
  if (one_in(source, 4)) bits &= 0x83ffU;
  if (one_in(source, 4)) bits |= 0x7bf0U;
  const double value = half_value(type, bits), next = half_value(type, bits + 1);
  if (wider.bytes == type.bytes || !isfinite(value) || one_in(source, 8)) return value;
  const double step = isfinite(next) ? next - value : value - half_value(type, bits - 1);
  const float tie = (float)(value + (step / 2));
  const float near = nextafterf(tie, one_in(source, 2) ? INFINITY : -INFINITY);
  if (one_in(source, 8)) return near * (one_in(source, 2) ? 0x1p-20F : 0x1p20F);
  return avoids_ties || one_in(source, 2) ? near : tie;
}

static void draw_nan_first(rng *source, const operands *x, lane_pair *drawn) {
  (void)x;
  if (one_in(source, 4)) drawn->a = one_in(source, 2) ? NAN : -NAN;
  if (one_in(source, 16)) drawn->a = drawn->b;
}

static void draw_nans(rng *source, const operands *x, lane_pair *drawn) {
  draw_nan_first(source, x, drawn);
  if (one_in(source, 4)) drawn->b = NAN;
}

static void draw_ties(rng *source, const operands *x, lane_pair *drawn) {
  if (one_in(source, 4)) drawn->a = drawn->b == 0 && x->type.fraction_bits ? -drawn->b : drawn->b;
  if (x->type.fraction_bits) draw_nans(source, x, drawn);
}

/* `x->type` is that of the indices, so the lane's own range shows in what was drawn. */
static void draw_offset(rng *source, const operands *x, lane_pair *drawn) {
  (void)source;
  (void)x;
  const double size = floor(drawn->a < 0 ? -drawn->a / 2 : drawn->a);
  drawn->a = drawn->b = size < 0x1p24 ? size : 0x1p24 - 1;
}

static void draw_square(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = one_in(source, 2)
                 ? fabs(drawn->a)
                 : (float)ldexp(random_bits(source), (int)random_between(source, -120, 90));
  (void)x;
  if (one_in(source, 16)) drawn->a = NAN;
}

static void draw_halves(rng *source, const operands *x, lane_pair *drawn) {
  (void)x;
  drawn->a = drawn->b =
      (double)random_between(source, -4000, 4000) / 4 * (one_in(source, 4) ? 4001 : 1);
}

static void draw_narrow(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = any_value(source, x->type);
  drawn->b = any_value(source, x->type);
}

static void draw_addends(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = within(source, x->type, x->type.highest / 2);
  drawn->b = within(source, x->type, x->type.highest / 2);
}

/* Only `a`, as `b` is bytes. */
static void draw_running_sum(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = within(source, x->type, x->type.highest - fabs(drawn->b));
}

static void draw_terms(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = drawn->b = within(source, x->type, x->type.highest / (double)x->lanes);
}

static void draw_factors(rng *source, const operands *x, lane_pair *drawn) {
  const double small = x->type.bytes > 1 ? 180 : 11;
  drawn->a = within(source, x->type, small);
  drawn->b = within(source, x->type, x->type.highest / small);
}

/* A sum leaves room for half of its divisor. Most are at or next to a tie. */
static void draw_division(rng *source, const operands *x, lane_pair *drawn) {
  drawn->b = fabs(within(source, x->type, one_in(source, 2) ? 300 : x->type.highest / 2)) + 1;
  const double room = x->type.highest - drawn->b;
  drawn->a = within(source, x->type, room);
  if (x->type.fraction_bits || one_in(source, 4)) return;
  const int64_t divisor = (int64_t)drawn->b;
  const int64_t tie = ((int64_t)fabs(drawn->a) / divisor * divisor) + (divisor / 2);
  const double near = (double)(tie + random_between(source, -1, 1));
  if (near <= room) drawn->a = drawn->a < 0 ? -near : near;
}

/* Powers of two give ties. The result must fit a lane. */
static void draw_scaling(rng *source, const operands *x, lane_pair *drawn) {
  const int bits = x->n == LARGEST_SHIFT ? LARGEST_SHIFT : 15;
  drawn->b = (double)(one_in(source, 4) ? INT64_C(1) << random_between(source, 0, bits - 1)
                                        : random_between(source, 1, (INT64_C(1) << bits) - 1));
  const double most = (x->type.highest - 1) * (double)(INT64_C(1) << x->n) / drawn->b;
  if (most < x->type.highest) drawn->a = within(source, x->type, most);
}

static void draw_splat(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = any_value(source, x->type);
  drawn->b = sample_value(x->type, (x->n % SAMPLE_COUNT) + 1);
}

double sample_value(lane_type type, ptrdiff_t n) {
  const double largest = type.bytes > 4 ? INT32_MAX : type.highest;
  const double samples[SAMPLE_COUNT] = {type.bytes > 4 ? -largest : type.lowest, largest, 0,
                                        type.fraction_bits ? -0.375 : 77};
  return samples[n - 1];
}

double sample_lane(lane_type type, ptrdiff_t n, ptrdiff_t i) {
  return i == n - 1 ? sample_value(type, n) : (double)(((i * 37) + n) % 127);
}

ptrdiff_t sample_source(ptrdiff_t lanes, ptrdiff_t n, ptrdiff_t i) {
  const ptrdiff_t sources[SAMPLE_COUNT] = {lanes - 1 - i, lanes - 1, i / 2, (i * 5) + 3};
  return sources[n - 1] % lanes;
}

/* --- Results --- */

/* The test for a NaN keeps clang from using Hexagon's maximum, which would drop it. */
static double larger(double a, double b) { return isnan(b) ? NAN : a > b ? a : b; }

/* Of `a` and `b` end to end. */
static double joined(const operands *x, ptrdiff_t i) {
  return i < x->lanes ? x->a[i] : x->b[i - x->lanes];
}

static double copy(const operands *x, ptrdiff_t i) { return x->a[i]; }
static double spaced(const operands *x, ptrdiff_t i) { return x->a[(i * x->stride) + x->phase]; }
static double literal(const operands *x, ptrdiff_t i) { return sample_lane(x->type, x->n, i); }
static double max(const operands *x, ptrdiff_t i) { return larger(x->a[i], x->b[i]); }
static double min(const operands *x, ptrdiff_t i) { return -larger(-x->a[i], -x->b[i]); }
static double add(const operands *x, ptrdiff_t i) { return x->a[i] + x->b[i]; }
static double mul(const operands *x, ptrdiff_t i) { return x->a[i] * x->b[i]; }
static double at_least(const operands *x, ptrdiff_t i) { return isnan(x->a[i]) ? NAN : max(x, i); }
static double at_most(const operands *x, ptrdiff_t i) { return isnan(x->a[i]) ? NAN : min(x, i); }
static double root(const operands *x, ptrdiff_t i) { return (float)sqrt(x->a[i]); }
static double to_float(const operands *x, ptrdiff_t i) { return (float)x->a[i]; }
static double nearest(const operands *x, ptrdiff_t i) { return rint(x->a[i]); }
static double interleave(const operands *x, ptrdiff_t i) { return (i % 2 ? x->b : x->a)[i / 2]; }
static double first(const operands *x, ptrdiff_t i) { return i < x->n ? x->a[i] : x->b[i]; }
static double add_numbers(const operands *x, ptrdiff_t i) { return x->a[i] + (double)i; }
static double spread(const operands *x, ptrdiff_t i) {
  (void)i;
  return x->a[0];
}
static double blend(const operands *x, ptrdiff_t i) { return x->n >> i & 1 ? x->b[i] : x->a[i]; }
static double shift_in(const operands *x, ptrdiff_t i) {
  return i < x->n ? x->b[0] : x->a[i - x->n];
}
static double slide(const operands *x, ptrdiff_t i) { return joined(x, i + x->n); }
static double even(const operands *x, ptrdiff_t i) { return joined(x, 2 * i); }
static double odd(const operands *x, ptrdiff_t i) { return joined(x, (2 * i) + 1); }
static double pair_max(const operands *x, ptrdiff_t i) { return larger(even(x, i), odd(x, i)); }
static double pair_add(const operands *x, ptrdiff_t i) { return even(x, i) + odd(x, i); }

static double in_groups(const operands *x, ptrdiff_t i, ptrdiff_t parity) {
  const ptrdiff_t in_block = 16 / x->type.bytes, block = x->n < in_block ? in_block : x->lanes;
  const ptrdiff_t start = i / block * block, place = i % (block / 2);
  const double *source = i - start < block / 2 ? x->a : x->b;
  return source[start + (((place / x->n * 2) + parity) * x->n) + (place % x->n)];
}

static double even_groups(const operands *x, ptrdiff_t i) { return in_groups(x, i, 0); }
static double odd_groups(const operands *x, ptrdiff_t i) { return in_groups(x, i, 1); }

static double zip_blocks(const operands *x, ptrdiff_t i) {
  const ptrdiff_t group = i / x->n;
  return x->a[(group % 2 * x->lanes / 2) + (group / 2 * x->n) + (i % x->n)];
}

static double if_greater(const operands *x, ptrdiff_t i) {
  return x->a[i] > x->b[i] ? x->c[i] : x->d[i];
}

static double if_greater_or_nan(const operands *x, ptrdiff_t i) {
  return isnan(x->a[i]) ? x->c[i] : if_greater(x, i);
}

static double index_of(const operands *x, ptrdiff_t i) {
  return (double)(x->base + (i * x->step)) + x->a[i];
}

static double splat(const operands *x, ptrdiff_t i) {
  (void)i;
  return sample_value(x->type, x->n);
}

static double permute(const operands *x, ptrdiff_t i) {
  return x->a[sample_source(x->lanes, x->n, i)];
}

static double permute_two(const operands *x, ptrdiff_t i) {
  const ptrdiff_t source = sample_source(2 * x->lanes, x->n, i);
  return source < x->lanes ? x->a[source] : x->b[source - x->lanes];
}

static double divide(const operands *x, ptrdiff_t i) {
  if (x->type.fraction_bits) return (float)(x->a[i] / x->b[i]);
  const int64_t divisor = (int64_t)x->b[i];
  const int64_t magnitude = ((2 * (int64_t)fabs(x->a[i])) + divisor) / (2 * divisor);
  return (double)(x->a[i] < 0 ? -magnitude : magnitude);
}

static double mul_round(const operands *x, ptrdiff_t i) {
  /* In two parts, as a lane of 64 bits times `b` has too many. */
  const int64_t unit = INT64_C(1) << x->n, b = (int64_t)x->b[i];
  const int64_t high = (int64_t)floor(x->a[i] / (double)unit);
  const int64_t product =
      (high * b) + (((((int64_t)x->a[i] - (high * unit)) * b) + (unit / 2)) / unit);
  return (double)product;
}

static double sum_of(const double *values, ptrdiff_t count) {
  double sum = 0;
  for (ptrdiff_t i = 0; i < count; i++) sum += values[i];
  return sum;
}

static double add_groups(const operands *x, ptrdiff_t i) {
  const ptrdiff_t group = x->a_lanes / x->lanes;
  return sum_of(x->a + (i * group), group);
}

static double add_weighted(const operands *x, ptrdiff_t i) {
  const ptrdiff_t group = x->a_lanes / x->lanes;
  double sum = 0;
  for (ptrdiff_t k = i * group; k < (i + 1) * group; k++) sum += x->a[k] * x->b[k];
  return sum;
}

static void draw_weights(rng *source, const operands *x, lane_pair *drawn) {
  (void)x;
  drawn->b = !one_in(source, 3);
}

static double total_add(const operands *x, ptrdiff_t i) { return sum_of(x->a + i, x->lanes); }

static double total_max(const operands *x, ptrdiff_t i) {
  double largest = x->a[i];
  while (++i < x->lanes) largest = larger(largest, x->a[i]);
  return largest;
}

/* So that the largest lane is seldom the type's own largest, and often negative. */
static void draw_rivals(rng *source, const operands *x, lane_pair *drawn) {
  drawn->a = drawn->b = one_in(source, x->lanes) ? any_value(source, x->type) : x->type.lowest;
}

static const meaning meanings[] = {
    {"load", TENSOR, NOWHERE, VECTOR, UNCOUNTED, ALL_LANES, 0, NULL, copy},
    {"load_once", TENSOR, NOWHERE, VECTOR, UNCOUNTED, ALL_LANES, 0, NULL, copy},
    {"load_part", TENSOR, NOWHERE, VECTOR, PARTS, FIRST_N_LANES, 0, NULL, copy},
    {"gather", TENSOR, NOWHERE, VECTOR, GATHERS, FIRST_N_LANES, 0, NULL, spaced},
    {"unzip", TENSOR, NOWHERE, VECTOR, GROUPS, FIRST_N_LANES, 0, NULL, spaced},
    {"store", VECTOR, NOWHERE, TENSOR, UNCOUNTED, ALL_LANES, 0, NULL, copy},
    {"store_part", VECTOR, NOWHERE, TENSOR, PARTS, FIRST_N_LANES, 0, NULL, copy},
    {"store_indices", VECTOR, NOWHERE, INDICES, COUNTS, FIRST_N_LANES, 0, draw_offset, index_of},
    {"reload", BUFFER, NOWHERE, VECTOR, UNCOUNTED, ALL_LANES, 0, NULL, copy},
    {"spill", VECTOR, NOWHERE, BUFFER, UNCOUNTED, ALL_LANES, 0, NULL, copy},
    {"splat", SAMPLE_VALUE, NOWHERE, VECTOR, SAMPLES, WANTED_LANES, 0, NULL, splat},
    {"literal", SAMPLE_LANES, NOWHERE, VECTOR, SAMPLES, ALL_LANES, 0, NULL, literal},
    {"max", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, NULL, max},
    {"min", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, NULL, min},
    {"max_propagate", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 256, draw_nans, at_least},
    {"max_skip", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 256, draw_nan_first, max},
    {"at_least", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_nan_first, at_least},
    {"at_most", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_nan_first, at_most},
    {"if_greater", VECTOR, VECTOR, VECTOR, CHOICES, WANTED_LANES, 256, draw_ties, if_greater},
    {"if_greater_or_nan", VECTOR, VECTOR, VECTOR, CHOICES, WANTED_LANES, 256, draw_ties,
     if_greater_or_nan},
    {"add", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_addends, add},
    {"mul", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_factors, mul},
    {"add_strict", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_addends, add},
    {"mul_unfused", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_factors, mul},
    {"sqrt", VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 1024, draw_square, root},
    {"div", VECTOR, VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 2048, draw_division, divide},
    {"mul_round", VECTOR, VECTOR, VECTOR, SHIFTS, WANTED_LANES, 128, draw_scaling, mul_round},
    {"to_float", VECTOR, NOWHERE, FLOAT_VECTOR, UNCOUNTED, WANTED_LANES, 256, NULL, to_float},
    {"round", FLOAT_VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 256, draw_halves, nearest},
    {"wide_even", VECTOR, NOWHERE, WIDE_VECTOR, UNCOUNTED, ALL_LANES, 128, NULL, even},
    {"wide_odd", VECTOR, NOWHERE, WIDE_VECTOR, UNCOUNTED, ALL_LANES, 128, NULL, odd},
    {"interleave", WIDE_VECTOR, WIDE_VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 128, draw_narrow,
     interleave},
    {"widen", LOADER_VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 128, NULL, copy},
    {"add_wide", VECTOR, LOADER_VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 128, draw_running_sum,
     add},
    {"widen_sum", LOADER_VECTOR, LOADER_VECTOR, VECTOR, UNCOUNTED, WANTED_LANES, 256, NULL, add},
    {"extend", SUBTOTAL_VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 256, NULL, copy},
    {"add_groups", NARROW_VECTOR, NOWHERE, VECTOR, UNCOUNTED, ALL_LANES, 256, NULL, add_groups},
    {"add_weighted", NARROW_VECTOR, NARROW_VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 256, draw_weights,
     add_weighted},
    {"total_max", VECTOR, NOWHERE, VECTOR, UNCOUNTED, FIRST_LANE, 1024, draw_rivals, total_max},
    {"total_add", VECTOR, NOWHERE, VECTOR, UNCOUNTED, FIRST_LANE, 128, draw_terms, total_add},
    {"first", VECTOR, VECTOR, VECTOR, PARTS, WANTED_LANES, 0, NULL, first},
    {"add_numbers", VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 0, draw_addends, add_numbers},
    {"spread", VECTOR, NOWHERE, VECTOR, UNCOUNTED, WANTED_LANES, 0, NULL, spread},
    {"blend", VECTOR, VECTOR, VECTOR, MASKS, ALL_LANES, 0, NULL, blend},
    {"shift_in", VECTOR, VECTOR, VECTOR, PARTS, WANTED_LANES, 0, draw_splat, shift_in},
    {"slide", VECTOR, VECTOR, VECTOR, OFFSETS, ALL_LANES, 0, NULL, slide},
    {"even", VECTOR, VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 0, NULL, even},
    {"odd", VECTOR, VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 0, NULL, odd},
    {"even_groups", VECTOR, VECTOR, VECTOR, OFFSETS, ALL_LANES, 0, NULL, even_groups},
    {"odd_groups", VECTOR, VECTOR, VECTOR, OFFSETS, ALL_LANES, 0, NULL, odd_groups},
    {"zip_blocks", VECTOR, NOWHERE, VECTOR, OFFSETS, ALL_LANES, 0, NULL, zip_blocks},
    {"pair_max", VECTOR, VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 128, NULL, pair_max},
    {"pair_add", VECTOR, VECTOR, VECTOR, UNCOUNTED, ALL_LANES, 128, draw_addends, pair_add},
    {"fold_low", VECTOR, VECTOR, VECTOR, STAGES, ALL_LANES, 0, NULL, NULL},
    {"fold_high", VECTOR, VECTOR, VECTOR, STAGES, ALL_LANES, 0, NULL, NULL},
    {"order", NOWHERE, NOWHERE, SAMPLE_ORDER, SAMPLES, ALL_LANES, 0, NULL, NULL},
    {"permute", VECTOR, SAMPLE_ORDER, VECTOR, SAMPLES, ALL_LANES, 0, NULL, permute},
    {"permute_two", VECTOR, VECTOR, VECTOR, PAIR_SAMPLES, ALL_LANES, 0, NULL, permute_two},
};

const meaning *find_meaning(const char *name) {
  for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
    if (strcmp(meanings[i].name, name) == 0) return &meanings[i];
  }
  return NULL;
}
