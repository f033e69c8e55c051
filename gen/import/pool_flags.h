/* From the text of flags to a checked pool. */
#ifndef PG_POOL_FLAGS_H
#define PG_POOL_FLAGS_H

#include "import/flags.h"
#include "spec/pool.h"

extern const char *const pg_framework_names[];

bool pg_pool_from_flags(pg_arena *arena, const pg_flags *flags, pg_pool *pool, pg_error *error);

/* Returns --name, or its default. */
const char *pg_name_in(const pg_flags *flags);

/* For the general kernels, which need no pool: checks --name, and reads any --max-code. */
bool pg_read_general_flags(pg_arena *arena, const pg_flags *flags, int64_t *max_code,
                           pg_error *error);

#endif
