/* Some cores fetch the line of a store only once those before it are done. A prefetch of that same
 * line starts as early as a load would. It pays where a kernel writes about as much as it reads,
 * to several rows at a time. */
#ifndef PG_STORE_PREFETCH_H
#define PG_STORE_PREFETCH_H

#include "kernel/tree.h"
#include "spec/geometry.h"

bool pg_repays_store_prefetch(const pg_kernel *kernel, const pg_geometry *geometry,
                              const pg_target *target);

#endif
