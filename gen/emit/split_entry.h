/* Entry functions that take a scratch, and that of a pool in slices. */
#ifndef PG_SPLIT_ENTRY_H
#define PG_SPLIT_ENTRY_H

#include "base/text.h"
#include "spec/split.h"

typedef struct {
  const pg_pool *pool;
  int64_t scratch_bytes; /* 0 if it has no use for one. */
  pg_text helpers, body;
  pg_strings names; /* Of the helpers. */
} pg_scratch_entry;

/* Runs the slices one after another. `alignment` is that of the tensors and the scratch. */
pg_scratch_entry pg_split_entry(pg_arena *arena, const pg_split *split, int64_t alignment);

/* Rounds a number of the pool's elements up to a multiple of `alignment` bytes. */
int64_t pg_aligned_elements(const pg_pool *pool, int64_t count, int64_t alignment);

/* What its macro says: never 0, so that it can size an array. */
int64_t pg_stated_scratch(const pg_scratch_entry *entry);

void pg_print_scratch_exports(pg_text *out, const pg_scratch_entry *entry);
void pg_print_scratch_entry(pg_text *out, const pg_scratch_entry *entry);

/* Returns every name that the two define at file scope. */
pg_strings pg_scratch_entry_names(pg_arena *arena, const pg_scratch_entry *entry);

#endif
