/* Pool lists, and so every flag of a pool. */
#include "fuzz/fuzz.h"
#include "import/pool_list.h"
#include "spec/geometry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  pg_arena arena = {0};
  pg_error error;
  pg_pools pools = {0};
  const char *text = pg_copy(&arena, (const char *)data, size);
  pg_parse_pool_list(&arena, &(pg_flags){0}, "list", text, &pools, &error);
  PG_EACH(pool, pools) {
    require_canonical_flags(&arena, pool);
    pg_geometry_of(&arena, pool, &error);
  }
  pg_arena_free(&arena);
  return 0;
}
