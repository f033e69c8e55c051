/* Messages, and the few helpers that end the run when they fail. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum { EXIT_BAD_INPUT = 2 };

PRINTF_LIKE(1) void warn(const char *format, ...);
PRINTF_LIKE(2) _Noreturn void die(int status, const char *format, ...);

/* Reports on standard error that step `done` of `total` is finished. */
void show_progress(const char *activity, size_t done, size_t total);

/* Like realloc for an array; the caller frees. */
void *resize(void *array, size_t count, size_t size);

/* A formatted string; the caller frees. */
PRINTF_LIKE(1) char *text_of(const char *format, ...);
char *text_of_list(const char *format, va_list arguments);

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
