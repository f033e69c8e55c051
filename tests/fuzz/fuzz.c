#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool holds, const char *format, ...) {
  if (holds) return;
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(stderr, format, arguments);
  va_end(arguments);
  (void)fputs("\n", stderr);
  abort();
}

int fuzz_model(pg_model_reader *read, const uint8_t *data, size_t size) {
  pg_arena arena = {0};
  pg_error error = {0};
  pg_model model = {0};
  const bool was_read = read(&arena, data, size, &(pg_model_options){0}, &model, &error);
  require(was_read || *error.message, "a failure has no message");
  pg_arena_free(&arena);
  return 0;
}
