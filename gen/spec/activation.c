#include "spec/activation.h"

#include <math.h>

const char *const pg_activation_names[] = {"none", "relu", "relu1", "relu6", "other", NULL};

static const float bounds[PG_OTHER_CLAMP][2] = {
    [PG_NO_ACTIVATION] = {-INFINITY, INFINITY},
    [PG_RELU] = {0, INFINITY},
    [PG_RELU1] = {-1, 1},
    [PG_RELU6] = {0, 6},
};

static float in_output(const pg_pool *pool, float real) {
  const pg_type_facts *type = &pg_types[pool->dtype];
  if (type->is_float) return real;
  const float code = (float)pool->quant_out.zero_point + roundf(real / pool->quant_out.scale);
  return fminf(fmaxf(code, (float)type->lowest), (float)type->highest);
}

pg_activation pg_activation_of(const pg_pool *pool) {
  if (!pool->clamped) return PG_NO_ACTIVATION;
  for (int i = 0; i < PG_OTHER_CLAMP; i++) {
    if (pool->clamp_low == in_output(pool, bounds[i][0]) &&
        pool->clamp_high == in_output(pool, bounds[i][1]))
      return (pg_activation)i;
  }
  if (pool->op != PG_MAX || pg_types[pool->dtype].is_float || pg_requantises(pool))
    return PG_OTHER_CLAMP;
  return pool->clamp_high == in_output(pool, INFINITY) ? PG_RELU : PG_RELU6;
}
