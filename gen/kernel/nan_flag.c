#include "kernel/nan_flag.h"

bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector) {
  const bool can_choose = !pool->indices || vector->spellings[PG_IF_GREATER].count;
  return vector->nan_flag && pg_may_spend_code(pool) && pool->op == PG_MAX &&
         pool->nan == PG_NAN_PROPAGATE && can_choose;
}

pg_operation pg_bare_operation(const pg_call *call) {
  if (call->operation == PG_MAX_PROPAGATE) return PG_LANE_MAX;
  if (call->operation != PG_IF_GREATER_OR_NAN) return call->operation;
  return call->c == call->a && call->d == call->b ? PG_LANE_MAX : PG_IF_GREATER;
}

bool pg_spell_maxima(pg_block block, pg_nan_form form) {
  bool found = false;
  PG_EACH(statement, block) {
    pg_call *call = &(*statement)->call;
    const pg_operation bare = pg_bare_operation(call);
    if (bare != call->operation) {
      const pg_operation operation = form == PG_BARE ? bare : call->operation;
      call->spelling = pg_find_spelling(call->vector, operation, PG_ANY_IMMEDIATE);
      found = true;
    }
    found |= pg_spell_maxima((*statement)->body, form);
    found |= pg_spell_maxima((*statement)->otherwise, form);
  }
  return found;
}
