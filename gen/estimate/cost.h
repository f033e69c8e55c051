/* Estimates of a kernel's time and size, from counts of its operations. Nothing is measured. */
#ifndef PG_COST_H
#define PG_COST_H

#include "kernel/tree.h"

typedef struct {
  double cycles;
  double loads, stores, operations; /* As executed. */
  double awkward_accesses;          /* What poor locality costs, as so many more accesses. */
  double code_bytes;
  double flat_code_bytes; /* With every loop written out. */
} pg_cost;

/* The cycles that the loads, the stores or the operations need, whichever is most. */
double pg_busiest_unit(pg_cost counts, const pg_machine *machine);

/* Open dimensions take the sample values of their symbols. */
pg_cost pg_estimate(const pg_kernel *kernel, const pg_target *target);

/* The `code_bytes` of its estimate. */
double pg_code_bytes_of(const pg_kernel *kernel, const pg_target *target);

#endif
