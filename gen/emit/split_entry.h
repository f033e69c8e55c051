/* The entry function of a split pool, which runs the slices one after another. */
#ifndef PG_SPLIT_ENTRY_H
#define PG_SPLIT_ENTRY_H

#include "base/text.h"
#include "spec/split.h"

/* `alignment` is that of the tensors, in bytes, and so of the scratch. */
int64_t pg_scratch_bytes(const pg_split *split, int64_t alignment);
void pg_print_split_exports(pg_text *out, const pg_split *split, int64_t alignment);
void pg_print_split_entry(pg_text *out, const pg_split *split, int64_t alignment);

/* Returns every name that the two define at file scope. */
pg_strings pg_split_names(pg_arena *arena, const pg_split *split);

#endif
