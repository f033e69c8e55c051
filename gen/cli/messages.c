#include "cli/messages.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/printable.h"

void pg_say(const char *format, ...) {
  pg_arena scratch = {0};
  va_list arguments;
  va_start(arguments, format);
  const char *rest = pg_vformat(&scratch, format, arguments);
  va_end(arguments);
  const char *start = "poolgen: ";
  do {
    const char *line = pg_copy(&scratch, rest, strcspn(rest, "\n"));
    (void)fprintf(stderr, "%s%s\n", start, pg_printable(&scratch, line));
    start = "";
    rest += strlen(line);
  } while (*rest++);
  pg_arena_free(&scratch);
}

void pg_show_progress(size_t step, size_t steps, const char *name) {
  const bool is_live = isatty(STDERR_FILENO);
  if (!is_live && steps == 1) return;
  (void)fprintf(stderr, "poolgen: timing %zu of %zu: %.50s%s", step, steps, name,
                is_live ? "\033[K\r" : "\n");
}

void pg_clear_progress(void) {
  if (isatty(STDERR_FILENO)) (void)fputs("\033[K", stderr);
}
