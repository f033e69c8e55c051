/* Fusing: one operation in place of several, where the target has it. */
#ifndef PG_FUSE_H
#define PG_FUSE_H

#include "kernel/tree.h"

/* Returns `call`, or one that also does the work of those that made its operands. Pruning then
 * drops them, unless they have another use. */
pg_call pg_fuse(pg_call call);

/* The operations that a spelt call adds to a kernel, given what fusing usually takes away. */
double pg_added_cost(const pg_call *call);

#endif
