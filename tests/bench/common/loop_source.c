#include "loop_source.h"

#include <stdlib.h>

#include "base/shell.h"
#include "cases.h"
#include "import/pool_flags.h"
#include "measure/loop_flags.h"

/* The generator knows how to describe a pool to the loop, so the case goes by way of its flags. */
static const pg_geometry *geometry_of(pg_arena *arena, const layer *l) {
  pg_strings words = {0};
  pg_add_words(arena, &words, pg_format(arena, "poolgen %s", case_flags(l)));
  pg_flags flags;
  pg_pool *pool = PG_NEW(arena, pg_pool);
  pg_error error;
  const bool read = pg_parse_flags(arena, (int)words.count, (char **)words.items, &flags, &error) &&
                    pg_pool_from_flags(arena, &flags, pool, &error);
  const pg_geometry *geometry = read ? pg_geometry_of(arena, pool, &error) : NULL;
  if (!geometry) die(EXIT_BAD_INPUT, "%s: %s", l->name, error.message);
  return geometry;
}

void add_loop_source(command *c, const layer *l) {
  pg_arena arena = {0};
  const pg_strings flags = pg_loop_flags(&arena, geometry_of(&arena, l));
  PG_EACH(flag, flags) command_add(c, "%s", *flag);
  command_add(c, "%s/loop.c", MEASURE_SOURCE_DIR);
  pg_arena_free(&arena);
}

bool loop_has_columns(const layer *l) {
  pg_arena arena = {0};
  const bool has_columns = pg_loop_has_columns(geometry_of(&arena, l));
  pg_arena_free(&arena);
  return has_columns;
}
