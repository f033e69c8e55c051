/* The call that makes a target's own interface run a pool. */
#ifndef PG_CALL_H
#define PG_CALL_H

#include "spec/target.h"

typedef struct {
  const pg_argument_form *form;
  PG_LIST(const pg_expr *) values; /* In the pool's open dimensions, if it has any. */
} pg_call_argument;

typedef struct {
  const pg_call_form *form;
  PG_LIST(pg_call_argument) arguments;
  pg_strings notes;
} pg_native_call;
typedef PG_LIST(pg_native_call) pg_native_calls;

/* Returns each way to ask for a pool that the target runs as it is, the advised one first. */
pg_native_calls pg_calls_for(pg_arena *arena, const pg_target *target, const pg_geometry *geometry);

/* Returns "Pool2d(type = PoolType::MAX, ksize = {3, 2})". */
const char *pg_call_in_words(pg_arena *arena, const pg_native_call *call);

#endif
