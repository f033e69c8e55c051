/* Messages, numbers as users type them, and means. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include "support/text.h"

enum { EXIT_BAD_INPUT = 2 };

PRINTF_LIKE(1) void warn(const char *pattern, ...);
PRINTF_LIKE(2) _Noreturn void die(int status, const char *pattern, ...);

/* Reports on standard error that step `done` of `total` is finished. */
void show_progress(const char *activity, size_t done, size_t total);

/* Ends the run if the results could not be written. Returns the exit status of a good run. */
int finish_output(void);

/* The integer in `text`, which must lie in [low, high]. `what` names it in the message. */
long parse_integer(const char *text, long low, long high, const char *what);

/* A geometric mean. Zero is the empty one. */
typedef struct {
  double log_sum;
  size_t count;
} mean;

void add_to_mean(mean *m, double value);
double value_of(mean m);

#endif
