#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* A long message loses its middle, as the place comes first and the cause last. */
static void set_error(pg_error *error, pg_status status, const char *format, va_list arguments) {
  static const char gap[] = " [...] ";
  const int half = (int)(sizeof error->message - sizeof gap) / 2;
  pg_arena scratch = {0};
  const char *text = pg_vformat(&scratch, format, arguments);
  const size_t length = strlen(text);
  if (length >= sizeof error->message)
    text = pg_format(&scratch, "%.*s%s%s", half, text, gap, text + length - half);
  error->status = status;
  (void)snprintf(error->message, sizeof error->message, "%s", text);
  pg_arena_free(&scratch);
}

bool pg_bad_input(pg_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_error(error, PG_BAD_INPUT, format, arguments);
  va_end(arguments);
  return false;
}

bool pg_unsupported(pg_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_error(error, PG_UNSUPPORTED, format, arguments);
  va_end(arguments);
  return false;
}

bool pg_error_at(pg_error *error, const char *place) {
  const pg_status status = error->status;
  if (place) pg_bad_input(error, "%s: %s", place, error->message);
  error->status = status;
  return false;
}
