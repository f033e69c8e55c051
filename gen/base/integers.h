/* Arithmetic that C lacks. */
#ifndef PG_INTEGERS_H
#define PG_INTEGERS_H

#include <stdint.h>

static inline int64_t pg_lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pg_greater(int64_t a, int64_t b) { return a > b ? a : b; }

/* For a `total` that is not negative. */
static inline int64_t pg_divided_up(int64_t total, int64_t size) {
  return (total + size - 1) / size;
}

#endif
