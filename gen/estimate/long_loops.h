/* On some cores, a prefetcher that follows each load by itself slows what comes from the second
 * cache, unless a loop has more loads than it can follow. The compiler is told to make it so. */
#ifndef PG_LONG_LOOPS_H
#define PG_LONG_LOOPS_H

#include "kernel/tree.h"

/* Sets `unroll` in the loops that gain by it, within the target's budget for code, and notes
 * whether the kernel then `has_long_loops`. */
void pg_lengthen_loops(pg_kernel *kernel, const pg_target *target);

#endif
