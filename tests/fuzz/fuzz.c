#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/model_pools.h"
#include "import/pool_list.h"

void require(bool holds, const char *format, ...) {
  if (holds) return;
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(stderr, format, arguments);
  va_end(arguments);
  (void)fputs("\n", stderr);
  abort();
}

void require_canonical_flags(pg_arena *arena, const pg_pool *pool) {
  pg_error error;
  pg_pools again = {0};
  const char *flags = pg_pool_flags(arena, pool);
  const bool read = pg_parse_pool_list(arena, &(pg_flags){0}, "flags", flags, &again, &error);
  require(read && again.count == 1, "%s is refused: %s", flags, read ? "" : error.message);
  const char *second = pg_pool_flags(arena, again.items);
  require(strcmp(flags, second) == 0, "%s becomes %s", flags, second);
}

int fuzz_model(pg_model_reader *read, const uint8_t *data, size_t size) {
  pg_arena arena = {0};
  pg_error error = {0};
  pg_model model = {0};
  pg_model_options options = {0};
  /* Some inputs get --input-shape 2x?x?x?. */
  pg_input_shape shape = {NULL, {(int64_t[]){2, PG_OPEN, PG_OPEN, PG_OPEN}, 4}};
  if (size % 4 == 3) PG_PUSH(&arena, options.input_shapes, shape);
  if (read(&arena, data, size, &options, &model, &error)) {
    require(pg_settle_layers(&arena, &(pg_flags){0}, "model", &model, &error), "%s", error.message);
    PG_EACH(layer, model.layers) {
      require(!strpbrk(pg_layer_text(&arena, layer), "\r\n"), "a name ends a line");
      if (!layer->refusal) require_canonical_flags(&arena, &layer->pool);
    }
  } else {
    require(*error.message, "a failure has no message");
  }
  pg_arena_free(&arena);
  return 0;
}
