/* How well the accesses of an innermost loop suit a cache and its prefetcher. */
#ifndef PG_LOCALITY_H
#define PG_LOCALITY_H

#include "estimate/sample.h"

enum { PG_LINE_BYTES = 64, PG_MOST_CACHE_WAYS = 16, PG_MOST_SETS = 256 };

/* Of the input, the output and any indices, for the sample shape. */
double pg_tensor_bytes_of(const pg_kernel *kernel);

int pg_cache_ways(const pg_target *target);
int64_t pg_cache_sets(const pg_target *target);

/* Returns how many times longer than plain streaming `body` takes to move its data through the
 * target's first cache. `loop` is the loop that repeats it, or NULL. Indices and pointers take the
 * sample values of their symbols. */
double pg_locality_penalty(pg_block body, const pg_statement *loop, const pg_target *target);

#endif
