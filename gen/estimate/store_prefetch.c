#include "estimate/store_prefetch.h"

#include "estimate/locality.h"

bool pg_repays_store_prefetch(const pg_kernel *kernel, const pg_geometry *geometry,
                              const pg_target *target) {
  const pg_pool *pool = geometry->pool;
  if (!target->store_prefetch || !pg_may_spend_code(pool) || !pg_slides(pool)) return false;
  for (int i = 0; i < PG_AXES; i++) {
    if (!pg_is(geometry->axis[i].stride, 1)) return false;
  }
  const int64_t lanes = kernel->vector->lanes;
  const bool is_small =
      pg_pool_is_fixed(pool) && pg_tensor_bytes_of(kernel) <= (double)target->limits.cache_bytes;
  return lanes > 1 && pg_field_of(geometry, "inner")->high >= lanes && !is_small;
}
