/* The words in generated comments: what a pool computes, and how its kernels go about it. */
#ifndef PG_BANNER_H
#define PG_BANNER_H

#include "emit/table.h"
#include "spec/rewrite.h"
#include "spec/target_list.h"

/* Returns "NCHW f32, 1 x 3 x 8 x 8 -> 1 x 3 x 4 x 4". */
const char *pg_shapes_text(pg_arena *arena, const pg_geometry *geometry);

/* Each appends lines of a block comment, starting with " * ". */
void pg_add_paragraph(pg_text *out, const char *words);
void pg_describe_general(pg_text *out, const pg_pool *pool);
void pg_describe_pool(pg_text *out, const pg_geometry *geometry);
void pg_describe_kernels(pg_text *out, const pg_table *table);
void pg_describe_rewrite(pg_text *out, const pg_rewrite *rewrite);
void pg_describe_snapping(pg_text *out, const pg_pool *nearest);
void pg_describe_targets(pg_text *out, pg_targets targets);

#endif
