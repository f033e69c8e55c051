#include "kernel/tree.h"

#include <stdlib.h>

const pg_status_flag *pg_watched_flag(const pg_kernel *kernel) {
  return kernel->watches_nans ? kernel->vector->nan_flag : kernel->vector->denormal_flag;
}

bool pg_is_out_of_reach(const pg_call *call) {
  /* The later phases of an `unzip` share the access of the first. */
  const bool is_shared = call->operation == PG_UNZIP && call->phase > 0;
  return call->index && !is_shared && llabs(call->index->value) > call->vector->offset_reach;
}

void pg_each_use(const pg_statement *statement, void (*visit)(pg_symbol *, void *), void *context) {
  const pg_call *call = &statement->call;
  const pg_expr *const expressions[] = {statement->first, statement->limit, statement->step,
                                        call->n,          call->length,     call->index,
                                        call->scalar,     call->step};
  for (size_t i = 0; i < PG_COUNT(expressions); i++) {
    if (expressions[i]) pg_each_symbol(expressions[i], visit, context);
  }
  pg_value *const operands[] = {call->a, call->b, call->c, call->d};
  for (size_t i = 0; i < PG_COUNT(operands); i++) {
    if (operands[i]) visit(&operands[i]->symbol, context);
  }
  if (call->pointer && statement->kind != PG_LET_BUFFER) visit(call->pointer->symbol, context);
  if (call->pointer && call->vector && call->vector->ways > 1) {
    pg_each_symbol(call->pointer->way_step, visit, context);
  }
}

pg_block pg_joined(pg_arena *arena, pg_block first, pg_block second) {
  pg_block both = {0};
  PG_EACH(statement, first) PG_PUSH(arena, both, *statement);
  PG_EACH(statement, second) PG_PUSH(arena, both, *statement);
  return both;
}

static void count_use(pg_symbol *symbol, void *unused) {
  (void)unused;
  symbol->uses++;
}

static bool is_needed(pg_statement *statement) {
  /* What a loop assigns may be read at its top, which is still to be seen. */
  if (statement->kind == PG_ASSIGN) statement->symbol->uses++;
  if (statement->kind == PG_EFFECT) return true;
  if (statement->kind > PG_SECTION) return statement->symbol->uses > 0;
  pg_prune(&statement->body);
  pg_prune(&statement->otherwise);
  return statement->body.count || statement->otherwise.count;
}

/* Turns "t = f(x); total = t" into "total = f(x)". */
static bool fuse(const pg_statement *let, pg_statement *next) {
  const bool copies =
      (next->kind == PG_ASSIGN || next->kind == PG_LET_VALUE) && !next->call.spelling;
  if (!copies || let->kind != PG_LET_VALUE || next->call.a != let->value ||
      let->symbol->uses != 1 || let->value->is_accumulator) {
    return false;
  }
  next->call = let->call;
  return true;
}

/* Goes backwards, so that every use is counted before its definition is judged. */
void pg_prune(pg_block *block) {
  size_t first_kept = block->count;
  for (size_t i = block->count; i-- > 0;) {
    pg_statement *statement = block->items[i];
    if (!is_needed(statement)) continue;
    pg_each_use(statement, count_use, NULL);
    if (first_kept < block->count && fuse(statement, block->items[first_kept])) continue;
    block->items[--first_kept] = statement;
  }
  if (first_kept) block->items += first_kept;
  block->count -= first_kept;
}
