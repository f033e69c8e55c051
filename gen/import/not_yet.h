/* Pools that have a meaning, but for which no code can be generated yet. */
#ifndef PG_NOT_YET_H
#define PG_NOT_YET_H

#include "base/error.h"
#include "spec/pool.h"

bool pg_is_built(const pg_pool *pool, pg_error *error);

#endif
