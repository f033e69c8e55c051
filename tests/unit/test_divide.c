/* The proof of a multiplier looks only at a few sums. These look at the rest. */
#include "kernel/divide.h"

#include <criterion/criterion.h>
#include <math.h>

Test(divide, every_multiplier_is_exact_for_every_sum) {
  int found = 0;
  for (int64_t divisor = 1; divisor <= 254; divisor++) {
    for (int shift = 15; shift <= 23; shift++) {
      const int64_t multiplier = pg_exact_multiplier(divisor, shift, -128 * divisor, 127 * divisor);
      found += multiplier > 0;
      for (int64_t sum = -128 * divisor; multiplier && sum <= 127 * divisor; sum++) {
        if (floor(ldexp((double)(sum * multiplier), -shift) + 0.5) ==
            round((double)sum / (double)divisor))
          continue;
        cr_assert_fail("%d / %d with shift %d", (int)sum, (int)divisor, shift);
      }
    }
  }
  cr_expect_gt(found, 254);
}

/* At and around the largest divisors for which each kind of multiplier exists. */
Test(divide, wide_multipliers_are_exact_for_every_sum_of_i16) {
  static const int64_t divisors[] = {2, 3, 6, 9, 49, 100, 127, 169, 196, 255};
  int products = 0;
  int reciprocals = 0;
  for (size_t i = 0; i < PG_COUNT(divisors); i++) {
    const int64_t divisor = divisors[i];
    const int64_t low = INT16_MIN * divisor;
    const int64_t high = INT16_MAX * divisor;
    const int64_t multiplier = pg_exact_multiplier(divisor, 31, low, high);
    const float reciprocal = pg_exact_reciprocal(divisor, low, high);
    products += multiplier > 0;
    reciprocals += reciprocal > 0;
    /* Both only ever rise, so the sums on either side of each step tell all. */
    for (int64_t below = low + ((divisor - 1) / 2); below < high; below += divisor) {
      for (int64_t sum = below; sum <= below + 2 && sum <= high; sum++) {
        const int64_t mean = llround((double)sum / (double)divisor);
        if ((multiplier && pg_rounded_product(sum, multiplier, 31) != mean) ||
            (reciprocal > 0 && llrintf((float)sum * reciprocal) != mean)) {
          cr_assert_fail("%d / %d", (int)sum, (int)divisor);
        }
      }
    }
  }
  cr_expect_geq(products, 8);
  cr_expect_geq(reciprocals, 6);
  cr_expect_eq(pg_exact_reciprocal(1000, INT16_MIN * 1000L, INT16_MAX * 1000L), 0);
  cr_expect_eq(pg_exact_multiplier(1000, 31, INT16_MIN * 1000L, INT16_MAX * 1000L), 0);
}

Test(divide, common_windows_have_a_multiplier) {
  cr_expect_eq(pg_exact_multiplier(4, 15, -512, 1020), 8193);
  cr_expect_eq(pg_exact_multiplier(9, 15, -1152, 2295), 3641);
  cr_expect_eq(pg_exact_multiplier(49, 15, -6272, 12495), 0);
}
