/* Where `ort` or `qdq` is taken not to depend on the order of taps, no window says otherwise. */
#include "spec/order.h"

#include <criterion/criterion.h>
#include <math.h>

enum { SCALES = 150 };

static pg_arena arena;

static pg_pool mean_of(int64_t height, int64_t width, float scale_in, float scale_out) {
  pg_pool pool = pg_default_pool(2);
  pool.op = PG_AVG;
  pool.dtype = PG_U8;
  pool.rounding = PG_ROUND_QDQ;
  pool.quant_in = (pg_quantisation){scale_in, 120};
  pool.quant_out = (pg_quantisation){scale_out, 113};
  pool.window[PG_Y].size = height;
  pool.window[PG_X].size = width;
  pool.shape[PG_N] = pool.shape[PG_C] = 1;
  pool.shape[PG_H] = pool.shape[PG_W] = 8;
  return pool;
}

static bool is_ordered(pg_pool pool) {
  pg_error error = {0};
  const pg_geometry *geometry = pg_geometry_of(&arena, &pool, &error);
  cr_assert_not_null(geometry, "%s", error.message);
  const bool ordered = pg_is_ordered(geometry);
  pg_arena_free(&arena);
  return ordered;
}

static float byte_of(float code) { return fminf(fmaxf(code, 0), UINT8_MAX); }

/* Whether some pair of bytes gives another result than `scaled` does. */
static bool a_pair_differs(const pg_pool *pool) {
  const float in = pool->quant_in.scale, out = pool->quant_out.scale;
  const float zero = (float)pool->quant_out.zero_point;
  const int low = -(int)pool->quant_in.zero_point;
  for (int a = low; a <= low + UINT8_MAX; a++) {
    for (int b = low; b <= a; b++) {
      const float first = (float)a * in, second = (float)b * in;
      const float steps = (first + second) / 2 / out;
      const float code = pool->rounding == PG_ROUND_ORT ? rintf(steps + zero) : rintf(steps) + zero;
      if (byte_of(code) != byte_of(rintf((float)(a + b) * (in / (out * 2))) + zero)) return true;
    }
  }
  return false;
}

/* Ratios a few units in the last place from one that gives ties are the hardest to decide. */
Test(order, is_dropped_only_where_every_pair_agrees) {
  int dropped = 0, differing = 0;
  for (int i = 0; i < SCALES; i++) {
    const float scale = 0.01F + (0.000317F * (float)i);
    pg_pool pool = mean_of(1, 2, scale, scale * (1 + (0x1p-23F * (float)(i * i % 2999))));
    if (i % 2) pool.rounding = PG_ROUND_ORT;
    const bool ordered = is_ordered(pool), differs = a_pair_differs(&pool);
    cr_expect(ordered || !differs, "scales %a and %a", scale, pool.quant_out.scale);
    dropped += !ordered;
    differing += differs;
  }
  cr_expect(dropped > 0 && differing > 0, "%d dropped, %d differing", dropped, differing);
}

Test(order, matters_for_equal_scales_where_a_divisor_is_even) {
  pg_pool pool = mean_of(3, 3, 0.0531F, 0.0531F);
  cr_expect_not(is_ordered(pool));
  pool.window[PG_X].pad_before = 1;
  cr_expect(is_ordered(pool));
  pool.divisor = PG_BY_PADDED;
  cr_expect_not(is_ordered(pool));
  pool.ceil = true;
  pool.window[PG_Y].stride = 2;
  cr_expect(is_ordered(pool));
  cr_expect(is_ordered(mean_of(2, 2, 0.0531F, 0.0531F)));
}

Test(order, does_not_matter_where_sums_are_exact) {
  cr_expect_not(is_ordered(mean_of(2, 2, 0.0625F, 0.0625F)));
}
