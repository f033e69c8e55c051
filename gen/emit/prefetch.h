/* Prefetches, for tensors that are in no near cache. They are added to the kernel that was chosen,
 * and name no address outside the tensors.
 *
 * Some cores fetch the line of a store only once those before it are done, while a prefetch of that
 * same line starts as early as a load would. And a core's own prefetcher falls behind a kernel that
 * computes much for each line that it reads. */
#ifndef PG_PREFETCH_H
#define PG_PREFETCH_H

#include "kernel/tree.h"
#include "spec/geometry.h"

/* Returns the kernel's body with the prefetches that repay their instructions on the target. */
pg_block pg_with_prefetches(pg_arena *arena, const pg_kernel *kernel, const pg_geometry *geometry,
                            const pg_target *target);

#endif
