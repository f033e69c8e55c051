#include "support.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/give_up.h"

#define CLEAR_LINE "\r\033[K"

static void print_message(const char *pattern, va_list arguments) {
  fprintf(stderr, "%s%s: ", isatty(STDERR_FILENO) ? CLEAR_LINE : "", program_invocation_short_name);
  vfprintf(stderr, pattern, arguments);
  fputc('\n', stderr);
}

void warn(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  print_message(pattern, arguments);
  va_end(arguments);
}

void die(int status, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  print_message(pattern, arguments);
  va_end(arguments);
  exit(status);
}

void give_up(const char *message) { die(EXIT_BAD_INPUT, "%s", message); }

void show_progress(const char *activity, size_t done, size_t total) {
  enum { LINES_IN_A_LOG = 4 };
  if (isatty(STDERR_FILENO) && done < total)
    fprintf(stderr, CLEAR_LINE "%s: %s %zu of %zu", program_invocation_short_name, activity, done,
            total);
  else if (done * LINES_IN_A_LOG / total != (done - 1) * LINES_IN_A_LOG / total)
    warn("%s %zu of %zu", activity, done, total);
}

int finish_output(void) {
  if (fflush(stdout) != 0 || ferror(stdout)) die(EXIT_FAILURE, "cannot write the results");
  return EXIT_SUCCESS;
}

long parse_integer(const char *text, long low, long high, const char *what) {
  char *end = NULL;
  const long value = strtol(text, &end, 10);
  if (end == text || *end || value < low || value > high)
    die(EXIT_BAD_INPUT, "%s must be an integer from %ld to %ld, not '%s'", what, low, high, text);
  return value;
}

void add_to_mean(mean *m, double value) {
  m->log_sum += log(value);
  m->count++;
}

double value_of(mean m) { return exp(m.log_sum / (double)m.count); }
