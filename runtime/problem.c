#include "poolgen.h"
#include "validity.h"

int poolgen_output_shape(const poolgen_problem *problem, poolgen_shape *output, const char **why) {
  poolgen_geometry g;
  const char *fault = poolgen_fault(problem, &g);
  if (fault) {
    if (why) *why = fault;
    return 0;
  }
  *output =
      (poolgen_shape){.n = problem->n,
                      .c = problem->c,
                      .d = problem->d ? g.axes[POOLGEN_Z].output : 0,
                      .h = g.axes[POOLGEN_Y].output,
                      .w = g.axes[POOLGEN_X].output,
                      .bytes = (size_t)(g.outputs * poolgen_element_bytes(problem)),
                      .index_bytes = problem->indices ? (size_t)g.outputs * sizeof(int64_t) : 0};
  return 1;
}

static void pad_axis(poolgen_axis *axis, int lower) {
  const ptrdiff_t last_start = (axis->input - 1) / axis->stride * axis->stride;
  const ptrdiff_t needed = last_start - axis->input + poolgen_extent(axis);
  const ptrdiff_t total = needed > 0 ? needed : 0;
  axis->before = (total + (lower != 0)) / 2;
  axis->after = total - axis->before;
}

int poolgen_pad_same(poolgen_problem *problem, int lower) {
  poolgen_axis axes[POOLGEN_AXES];
  for (poolgen_axis *axis = poolgen_read_axes(problem, axes); axis < axes + POOLGEN_AXES; axis++) {
    if (axis->output || poolgen_window_fault(axis)) return 0;
    pad_axis(axis, lower);
  }
  problem->pf = axes[POOLGEN_Z].before;
  problem->pk = axes[POOLGEN_Z].after;
  problem->pt = axes[POOLGEN_Y].before;
  problem->pb = axes[POOLGEN_Y].after;
  problem->pl = axes[POOLGEN_X].before;
  problem->pr = axes[POOLGEN_X].after;
  problem->ceil_mode = 0;
  return 1;
}
