/* Following a kernel with every index at its sample. Estimates do so for each statement. */
#ifndef PG_SAMPLE_H
#define PG_SAMPLE_H

#include "kernel/tree.h"

/* In bytes from the start of its tensor. */
static inline int64_t pg_sample_address(const pg_pointer *pointer, const pg_expr *index) {
  /* Wraps rather than overflows, as only differences matter. */
  const uint64_t bytes = (uint64_t)pg_evaluate(index) * (uint64_t)pg_types[pointer->element].bytes;
  return (int64_t)(((uint64_t)pointer->symbol->sample + bytes) % (UINT64_C(1) << 60));
}

/* Sets the sample of the index or pointer that `statement` defines, if it defines one. */
static inline void pg_follow_sample(const pg_statement *statement) {
  if (statement->kind == PG_LET_INDEX) statement->symbol->sample = pg_evaluate(statement->first);
  if (statement->kind == PG_LET_POINTER)
    statement->symbol->sample = pg_sample_address(statement->call.pointer, statement->first);
}

/* Of a branch, the side that is taken. */
static inline pg_block pg_sample_body(const pg_statement *statement) {
  const bool is_skipped = statement->kind == PG_BRANCH && !pg_evaluate(statement->first);
  return is_skipped ? statement->otherwise : statement->body;
}

#endif
