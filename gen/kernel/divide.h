/* Dividing sums by their counts. Integers round to nearest, and ties away from zero. */
#ifndef PG_DIVIDE_H
#define PG_DIVIDE_H

#include "kernel/builder.h"

/* The fraction bits of 16- and 32-bit fixed-point multipliers. */
enum { PG_Q15 = 15, PG_Q31 = 31 };

/* What to divide by. One member is set. */
typedef struct {
  const int64_t *lanes; /* Known, for each lane. */
  const pg_expr *all;   /* The same in every lane, but known only at run time. */
  pg_value *value;
} pg_divisors;

pg_value *pg_divide(pg_builder *b, pg_value *sum, pg_divisors divisors);

/* Each returns an m that turns every x from `low` to `high` into exactly x / divisor, rounded; or 0
 * if it finds none. The first is for `mul_round`, and the second for rounding the f32 x * m. */
int64_t pg_exact_multiplier(int64_t divisor, int shift, int64_t low, int64_t high);
float pg_exact_reciprocal(int64_t divisor, int64_t low, int64_t high);

/* What `mul_round` computes. */
int64_t pg_rounded_product(int64_t x, int64_t multiplier, int shift);

#endif
