/* Calls that go by a table's predicates alone, without the runtime's checks before them. */
#ifndef VIA_TABLE_H
#define VIA_TABLE_H

#include "runtime/target/problems.h"

typedef struct {
  const poolgen_table *table;
  size_t rank; /* How many of the kernels that accept to pass over, if there are as many. */
} route;

static const poolgen_kernel *kernel_on(route way, const poolgen_problem *p) {
  const poolgen_kernel *kernel = NULL;
  size_t accepting = 0;
  for (size_t i = 0; i < way.table->count && accepting <= way.rank; i++) {
    const char *why;
    if (!way.table->kernels[i].is_supported(p, &why)) continue;
    kernel = &way.table->kernels[i];
    accepting++;
  }
  return kernel;
}

static int route_supports(route way, poolgen_problem p) { return kernel_on(way, &p) != NULL; }

/* A kernel that has parts runs as a few, last to first. */
static int route_call(route way, poolgen_problem p, const void *in, void *out, int64_t *indices) {
  const poolgen_kernel *kernel = kernel_on(way, &p);
  if (!kernel) return 1;
  const size_t parts = kernel->run_part ? (size_t)p.w % 4 : 0;
  if (!parts) kernel->run(&p, in, out, indices);
  for (size_t part = parts; part-- > 0;) kernel->run_part(&p, in, out, indices, part, parts);
  return 0;
}

#endif
