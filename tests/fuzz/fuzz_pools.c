/* Pool lists, and so every flag of a pool. A pool's canonical flags must give that pool again. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "import/pool_list.h"
#include "spec/geometry.h"

static void check_pool(pg_arena *arena, const pg_pool *pool) {
  pg_error error;
  pg_pools again = {0};
  const char *flags = pg_pool_flags(arena, pool);
  const bool read = pg_parse_pool_list(arena, &(pg_flags){0}, "flags", flags, &again, &error);
  require(read && again.count == 1, "%s is refused: %s", flags, read ? "" : error.message);
  const char *second = pg_pool_flags(arena, again.items);
  require(strcmp(flags, second) == 0, "%s becomes %s", flags, second);
  pg_geometry_of(arena, pool, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  pg_arena arena = {0};
  pg_error error;
  pg_pools pools = {0};
  const char *text = pg_copy(&arena, (const char *)data, size);
  pg_parse_pool_list(&arena, &(pg_flags){0}, "list", text, &pools, &error);
  PG_EACH(pool, pools) check_pool(&arena, pool);
  pg_arena_free(&arena);
  return 0;
}
