#include "import/not_yet.h"

static const char *missing_feature(const pg_pool *pool) {
  if (pool->op == PG_L2) return "--op l2";

  if (pool->dtype == PG_F16) return "--dtype f16";

  if (pool->dtype == PG_BF16) return "--dtype bf16";

  if (pool->dtype == PG_I16) return "--dtype i16";

  if (pool->nan == PG_NAN_PROPAGATE) return "--nan propagate";

  if (pool->nan == PG_NAN_SKIP) return "--nan skip";

  if (pool->op == PG_MAX && pg_requantises(pool)) return "a requantised maximum";

  if (pool->op == PG_AVG && pool->quant_in.zero_point) return "an average with a zero point";

  if (pool->rounding == PG_ROUND_SCALED) return "--rounding scaled";

  if (pool->rounding == PG_ROUND_TFLITE_MEAN) return "--rounding tflite-mean";

  if (pool->rounding == PG_ROUND_ORT) return "--rounding ort";

  if (pool->rounding == PG_ROUND_QDQ) return "--rounding qdq";

  if (pool->indices != PG_INDEX_NONE) return "--indices";

  if (pool->shape[PG_D] == PG_OPEN) return "an open depth";

  return NULL;
}

bool pg_is_built(const pg_pool *pool, pg_error *error) {
  const char *feature = missing_feature(pool);
  return !feature || pg_bad_input(error, "%s is not supported yet", feature);
}
