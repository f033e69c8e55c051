/* An estimate of a kernel's size once compiled, which errs on the high side. */
#ifndef PG_CODE_SIZE_H
#define PG_CODE_SIZE_H

#include "estimate/cost.h"

/* In bytes, with its constants. `cost` is its pg_estimate. */
double pg_code_size(const pg_kernel *kernel, const pg_target *target, pg_cost cost);

#endif
