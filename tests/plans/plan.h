/* The plans that `poolgen check --json` reports. */
#ifndef PLAN_H
#define PLAN_H

#include "support/json.h"
#include "support/pool_case.h"

typedef struct {
  const char *flags;
  size_t input_offset[RANK], input_shape[RANK]; /* In the layout's order. */
  size_t output_offset[RANK], output_shape[RANK];
} slice;

typedef struct {
  const cJSON *report; /* Of the one pool. */
  const char *verdict;
  slice *slices;
  size_t count;
} plan;

/* Also checks that the exit status goes with the verdict. */
plan check_pool(const char *target, const char *flags);

/* Writes a scalar target with this one rule, and returns its path. */
const char *target_that_needs(const char *need);
/* The same, for tensors that may take `bytes` together. */
const char *target_with_memory(size_t bytes);

void shape_in_order(ref_layout layout, ref_shape shape, size_t *sizes);

#endif
