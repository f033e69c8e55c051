/* The uses of an operation that between them reach each of its spellings. */
#ifndef USES_H
#define USES_H

#include "ops/driver/meanings.h"
#include "spec/target.h"

typedef struct {
  const pg_spelling *spelling;
  int n; /* 0 if it has none, or takes it at run time. */
  int stride, phase;
} use;

typedef PG_LIST(use) use_list;

use_list uses_of(pg_arena *arena, const pg_vector *vector, pg_operation operation, counting counts);

#endif
