#include "import/not_yet.h"

static const char *missing_feature(const pg_pool *pool) {
  if (pool->rounding == PG_ROUND_ORT) return "--rounding ort";

  if (pool->rounding == PG_ROUND_QDQ) return "--rounding qdq";

  if (pool->indices != PG_INDEX_NONE) return "--indices";

  return NULL;
}

bool pg_is_built(const pg_pool *pool, pg_error *error) {
  const char *feature = missing_feature(pool);
  return !feature || pg_bad_input(error, "%s is not supported yet", feature);
}
