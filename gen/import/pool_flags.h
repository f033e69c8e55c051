/* From the text of flags to a checked pool. */
#ifndef PG_POOL_FLAGS_H
#define PG_POOL_FLAGS_H

#include "import/flags.h"
#include "spec/pool.h"

extern const char *const pg_framework_names[];

bool pg_pool_from_flags(pg_arena *arena, const pg_flags *flags, pg_pool *pool, pg_error *error);

/* Reads only --max-code; 0 if it is absent. */
bool pg_max_code_from_flags(pg_arena *arena, const pg_flags *flags, int64_t *bytes,
                            pg_error *error);

#endif
