/* A short trial of a kernel's accesses on a model of the first data cache. */
#ifndef PG_CACHE_H
#define PG_CACHE_H

#include "kernel/tree.h"

/* Follows only the start of the kernel, and changes the samples of its symbols. The result is its
 * `cache_trial`, so its shape must be fixed. */
void pg_try_cache(const pg_kernel *kernel, const pg_target *target);

#endif
