#include "emit/divide.h"

#include <math.h>

#include "base/limits.h"
#include "emit/constant.h"

enum { MULTIPLIER_LIMIT = 1 << 15, LARGEST_SHIFT = 30 };

static int64_t rounded_quotient(int64_t x, int64_t divisor) {
  return (x + (x > 0 ? divisor / 2 : -(divisor / 2))) / divisor;
}

static int64_t rounded_product(int64_t x, int64_t multiplier, int shift) {
  const int64_t unit = INT64_C(1) << shift;
  const int64_t scaled = x * multiplier + unit / 2;
  return scaled / unit - (scaled % unit < 0);
}

/* Both functions only ever rise, so they agree everywhere if they agree at the two ends of each
 * run of equal quotients. */
static bool is_exact(int64_t divisor, int64_t multiplier, int shift, int64_t low, int64_t high) {
  for (int64_t x = low; x <= high;) {
    const int64_t quotient = rounded_quotient(x, divisor);
    int64_t end = quotient * divisor + (quotient < 0 ? divisor / 2 : (divisor - 1) / 2);
    if (end > high) end = high;
    if (rounded_product(x, multiplier, shift) != quotient ||
        rounded_product(end, multiplier, shift) != quotient) {
      return false;
    }
    x = end + 1;
  }
  return true;
}

int64_t pg_exact_multiplier(int64_t divisor, int shift, int64_t low, int64_t high) {
  /* One just above the reciprocal pushes ties of either sign outwards. */
  const int64_t below = (INT64_C(1) << shift) / divisor;
  for (int64_t multiplier = below + 1; multiplier >= below && multiplier > 0; multiplier--) {
    if (multiplier < MULTIPLIER_LIMIT && is_exact(divisor, multiplier, shift, low, high)) {
      return multiplier;
    }
  }
  return 0;
}

static bool find_multipliers(const pg_builder *b, const pg_vector *vector, const int64_t *divisors,
                             int shift, double *multipliers) {
  const pg_type_facts *element = &pg_types[vector->storage];
  const int64_t most_taps = pg_field_of(b->geometry, "taps")->high;
  for (int64_t i = 0; i < vector->lanes; i++) {
    /* Only a divisor that the user chose can be less than the number of taps. */
    const int64_t taps = b->geometry->pool->divisor == PG_BY_NUMBER ? most_taps : divisors[i];
    if (taps > MULTIPLIER_LIMIT) return false;
    multipliers[i] = i && divisors[i] == divisors[i - 1]
                         ? multipliers[i - 1]
                         : (double)pg_exact_multiplier(divisors[i], shift, taps * element->lowest,
                                                       taps * element->highest);
    if (multipliers[i] == 0) return false;
  }
  return true;
}

/* Returns 0 if no shift has exact multipliers. */
static int cheapest_shift(const pg_builder *b, const pg_vector *vector, const int64_t *divisors) {
  double multipliers[PG_MAX_LANES], least_cost = HUGE_VAL;
  int best = 0;
  for (int shift = 1; shift <= LARGEST_SHIFT; shift++) {
    const pg_spelling *spelling = pg_find_spelling(vector, PG_MUL_ROUND, shift);
    if (spelling && spelling->cost < least_cost &&
        find_multipliers(b, vector, divisors, shift, multipliers)) {
      best = shift;
      least_cost = spelling->cost;
    }
  }
  return best;
}

static pg_value *apply(pg_builder *b, pg_operation operation, pg_value *sum, pg_value *operand,
                       const pg_expr *n) {
  return pg_emit(b, (pg_call){operation, sum->vector, .a = sum, .b = operand, .n = n}, "mean");
}

pg_value *pg_divide_lanes(pg_builder *b, pg_value *sum, const int64_t *divisors) {
  const pg_vector *vector = sum->vector;
  double numbers[PG_MAX_LANES];
  if (pg_types[vector->compute].is_float) {
    for (int64_t i = 0; i < vector->lanes; i++) numbers[i] = 1 / (double)divisors[i];
    return apply(b, PG_MUL, sum, pg_literal(b, vector, numbers, "scale"), NULL);
  }
  const int shift = cheapest_shift(b, vector, divisors);
  if (shift && find_multipliers(b, vector, divisors, shift, numbers)) {
    pg_value *scale = pg_literal(b, vector, numbers, "scale");
    return apply(b, PG_MUL_ROUND, sum, scale, pg_constant(b->arena, shift));
  }
  for (int64_t i = 0; i < vector->lanes; i++) numbers[i] = (double)divisors[i];
  return apply(b, PG_DIV, sum, pg_literal(b, vector, numbers, "divisor"), NULL);
}

pg_value *pg_divide(pg_builder *b, pg_value *sum, const pg_expr *divisor) {
  if (pg_is(divisor, 1)) return sum;
  if (pg_is_known(divisor)) {
    int64_t divisors[PG_MAX_LANES];
    for (int64_t i = 0; i < sum->vector->lanes; i++) divisors[i] = divisor->value;
    return pg_divide_lanes(b, sum, divisors);
  }
  const bool is_float = pg_types[sum->vector->compute].is_float;
  pg_value *operand =
      pg_splat_index(b, sum->vector, divisor, is_float, is_float ? "scale" : "divisor");
  return apply(b, is_float ? PG_MUL : PG_DIV, sum, operand, NULL);
}
