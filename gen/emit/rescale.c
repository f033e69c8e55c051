#include "emit/rescale.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "emit/call_text.h"
#include "emit/constant.h"

enum {
  SATURATING_BITS = 19, /* A quarter of this is still beyond any element. */
  BYTE_GAIN = 128       /* The most by which the difference of two bytes can grow in 16 bits. */
};

pg_value *pg_scale_mean(pg_builder *b, pg_value *sum, pg_divisors divisors) {
  const pg_vector *vector = sum->vector;
  const float in = b->geometry->pool->quant_in.scale, out = b->geometry->pool->quant_out.scale;
  pg_value *scale = NULL;
  if (divisors.lanes) {
    double scales[PG_MAX_LANES];
    for (int64_t i = 0; i < vector->lanes; i++) scales[i] = in / (out * (float)divisors.lanes[i]);
    scale = pg_literal(b, vector, scales, "scale");
  } else if (divisors.all) {
    const char *start =
        pg_format(b->arena, "%s / (%s * (float)", pg_number_text(b->arena, PG_F32, in),
                  pg_number_text(b->arena, PG_F32, out));
    scale = pg_splat_formula(b, vector, start, divisors.all, ")", "scale");
  } else {
    scale = pg_apply(b, PG_MUL, divisors.value, pg_splat(b, vector, out, "out_scale"), "below");
    scale = pg_apply(b, PG_DIV, pg_splat(b, vector, in, "in_scale"), scale, "scale");
  }
  return pg_apply(b, PG_MUL, sum, scale, "mean");
}

/* The ratio of the scales is multiplier * 2^(exponent - 31). */
typedef struct {
  int64_t multiplier;
  int exponent;
} ratio;

static ratio ratio_of(const pg_pool *pool) {
  int exponent = 0;
  const double fraction = frexp((double)pool->quant_in.scale / pool->quant_out.scale, &exponent);
  const int64_t multiplier = llround(ldexp(fraction, PG_Q31));
  return multiplier >> PG_Q31 ? (ratio){multiplier / 2, exponent + 1}
                              : (ratio){multiplier, exponent};
}

/* The numbers that take a sum to its mean. The helper `mean_terms` finds them at run time. */
typedef enum { LIMIT, GAIN, MULTIPLIER, NUDGE, SHRINK } term;
static const char *const term_names[] = {"limit", "gain", "multiplier", "nudge", "shrink"};

static double term_for(term which, ratio r, int64_t divisor) {
  int shift = 0;
  while (divisor >> shift > 1 && shift < 32 && shift < PG_Q31 + r.exponent) shift++;
  const int exponent = r.exponent - shift;
  const int gain = exponent < SATURATING_BITS ? exponent : SATURATING_BITS;
  const int64_t multiplier = (r.multiplier << shift) / divisor;
  switch (which) {
  case LIMIT: return ldexp(1, SATURATING_BITS - gain);
  case GAIN: return ldexp(1, gain > 0 ? gain : 0);
  case MULTIPLIER: return (double)multiplier;
  case NUDGE: return exponent < 0 ? -1 : 0;
  default: return exponent < 0 ? ldexp(1, PG_Q31 + exponent) : INT32_MAX;
  }
}

/* Returns NULL if every lane is known to be `idle`. */
static pg_value *term_lanes(pg_builder *b, const pg_vector *vector, pg_divisors divisors,
                            term which, double idle) {
  const ratio r = ratio_of(b->geometry->pool);
  const char *name = term_names[which];
  if (divisors.all) {
    const char *type = pg_types[vector->compute].c_name;
    const char *start =
        pg_format(b->arena, "(%s)@mean_terms(%" PRId64 ", %d, %s, ", type, r.multiplier, r.exponent,
                  vector->compute == PG_I32 ? "INT32_MAX" : "INT64_MAX");
    return pg_splat_formula(b, vector, start, divisors.all, pg_format(b->arena, ").%s", name),
                            name);
  }
  double numbers[PG_MAX_LANES];
  bool is_idle = true;
  for (int64_t i = 0; i < vector->lanes; i++) {
    numbers[i] = term_for(which, r, divisors.lanes[i]);
    is_idle &= numbers[i] == idle;
  }
  return is_idle ? NULL : pg_literal(b, vector, numbers, name);
}

/* Whether a sum times its gain is sure to stay far inside 32 bits. */
static bool is_modest(const pg_pool *pool) {
  const int64_t element_bits = 8 * pg_types[pool->dtype].bytes;
  return pool->divisor != PG_BY_NUMBER && ratio_of(pool).exponent + element_bits < PG_Q31 - 2;
}

pg_value *pg_fixed_point_mean(pg_builder *b, pg_value *sum, pg_divisors divisors) {
  const pg_vector *vector = sum->vector;
  if (divisors.value) {
    pg_refuse(b, "rounding", "tflite-mean needs one divisor for all lanes, or known ones");
    return sum;
  }
  if (!is_modest(b->geometry->pool)) {
    pg_value *limit = term_lanes(b, vector, divisors, LIMIT, 0);
    pg_value *floor = pg_apply(b, PG_MUL, limit, pg_splat(b, vector, -1, "minus_one"), "least");
    sum = pg_apply(b, PG_LANE_MIN, pg_apply(b, PG_LANE_MAX, sum, floor, "raised"), limit, "held");
  }
  pg_value *gain = term_lanes(b, vector, divisors, GAIN, 1);
  if (gain) sum = pg_apply(b, PG_MUL, sum, gain, "grown");
  pg_value *high =
      pg_mul_round(b, sum, term_lanes(b, vector, divisors, MULTIPLIER, -1), PG_Q31, "high");
  pg_value *nudge = term_lanes(b, vector, divisors, NUDGE, 0);
  if (!nudge) return high;

  /* Ties go up, unless a negative number is first made one less. */
  pg_value *negative = pg_apply(b, PG_LANE_MIN, high, pg_splat(b, vector, 0, "zero"), "negative");
  high = pg_apply(b, PG_ADD, high, pg_apply(b, PG_LANE_MAX, negative, nudge, "sign"), "nudged");
  return pg_mul_round(b, high, term_lanes(b, vector, divisors, SHRINK, 0), PG_Q31, "mean");
}

/* Whether every byte gives the same, or saturates as well, with this multiplier: for `mul_round`
 * after the gain, or with no shift for a product of floats. */
static bool is_exact(const pg_pool *pool, double multiplier, int shift) {
  const pg_type_facts *type = &pg_types[pool->dtype];
  const double low = (double)(type->lowest - pool->quant_out.zero_point);
  const double high = (double)(type->highest - pool->quant_out.zero_point);
  for (int64_t code = type->lowest; code <= type->highest; code++) {
    const int64_t x = code - pool->quant_in.zero_point;
    const double wanted = rintf((float)x * pool->quant_in.scale / pool->quant_out.scale);
    const double found = shift
                             ? (double)pg_rounded_product(x * BYTE_GAIN, (int64_t)multiplier, shift)
                             : rintf((float)x * (float)multiplier);
    if (fmin(fmax(found, low), high) != fmin(fmax(wanted, low), high)) return false;
  }
  return true;
}

static pg_value *requantise_integers(pg_builder *b, pg_value *element) {
  const pg_pool *pool = b->geometry->pool;
  const pg_vector *vector = element->vector;
  if (vector->compute != PG_I16) return NULL;
  for (int shift = PG_Q15; shift < PG_Q31; shift++) {
    if (!pg_find_spelling(vector, PG_MUL_ROUND, shift)) continue;
    const double near =
        ldexp((double)pool->quant_in.scale / pool->quant_out.scale, shift) / BYTE_GAIN;
    for (int above = 0; above < 2; above++) {
      const double multiplier = floor(near) + above;
      if (multiplier > INT16_MAX || !is_exact(pool, multiplier, shift)) continue;
      element = pg_apply(b, PG_MUL, element, pg_splat(b, vector, BYTE_GAIN, "gain"), "grown");
      return pg_mul_round(b, element, pg_splat(b, vector, multiplier, "scale"), shift, "scaled");
    }
  }
  return NULL;
}

pg_value *pg_requantise(pg_builder *b, pg_value *element) {
  const pg_pool *pool = b->geometry->pool;
  const pg_vector *vector = element->vector;
  const bool is_byte = pg_types[pool->dtype].bytes == 1;
  if (!pg_types[vector->compute].is_float) return is_byte ? requantise_integers(b, element) : NULL;
  const float in = pool->quant_in.scale, out = pool->quant_out.scale;
  if (is_byte && is_exact(pool, in / out, 0))
    return pg_apply(b, PG_MUL, element, pg_splat(b, vector, in / out, "scale"), "scaled");
  element = pg_apply(b, PG_MUL, element, pg_splat(b, vector, in, "in_scale"), "real");
  return pg_apply(b, PG_DIV, element, pg_splat(b, vector, out, "out_scale"), "scaled");
}
