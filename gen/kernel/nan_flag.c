#include "kernel/nan_flag.h"

bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector) {
  const bool has_room = pool->unroll == PG_UNROLL_AUTO && !pool->max_code;
  return vector->nan_flag && has_room && pool->op == PG_MAX && pool->nan == PG_NAN_PROPAGATE &&
         !pool->indices;
}

bool pg_spell_maxima(pg_block block, pg_operation operation) {
  bool found = false;
  PG_EACH(statement, block) {
    pg_call *call = &(*statement)->call;
    if (call->operation == PG_MAX_PROPAGATE) {
      call->spelling = pg_find_spelling(call->vector, operation, PG_ANY_IMMEDIATE);
      found = true;
    }
    found |= pg_spell_maxima((*statement)->body, operation);
    found |= pg_spell_maxima((*statement)->otherwise, operation);
  }
  return found;
}
