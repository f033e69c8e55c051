#include "poolgen.h"
#include "validity.h"

int poolgen_output_shape(const poolgen_problem *problem, poolgen_shape *output, const char **why) {
  poolgen_output size = {0, 0, 0};
  const char *fault = poolgen_fault(problem, &size);
  if (fault) {
    if (why) *why = fault;
    return 0;
  }
  *output = (poolgen_shape){problem->n, problem->c, size.h, size.w, (size_t)size.bytes};
  return 1;
}

static void pad_axis(const poolgen_axis *axis, int lower, ptrdiff_t *before, ptrdiff_t *after) {
  const ptrdiff_t last_start = (axis->input - 1) / axis->stride * axis->stride;
  const ptrdiff_t needed = last_start - axis->input + poolgen_extent(axis);
  const ptrdiff_t total = needed > 0 ? needed : 0;
  *before = (total + (lower != 0)) / 2;
  *after = total - *before;
}

int poolgen_pad_same(poolgen_problem *problem, int lower) {
  const poolgen_axis y = poolgen_axis_of(problem, 0), x = poolgen_axis_of(problem, 1);
  if (poolgen_window_fault(&y) || poolgen_window_fault(&x)) return 0;
  pad_axis(&y, lower, &problem->pt, &problem->pb);
  pad_axis(&x, lower, &problem->pl, &problem->pr);
  problem->ceil_mode = 0;
  return 1;
}
