/* General kernels: those that fix only an op, a type and a layout. */
#ifndef PG_GENERAL_H
#define PG_GENERAL_H

#include "emit/table.h"

/* Returns a general pool of the file whose general kernels are named after `prefix`. */
pg_pool pg_general_pool(pg_arena *arena, const char *prefix, pg_generality generality, pg_op op,
                        pg_type dtype, pg_layout layout);

/* Appends one of PG_ANY_PROBLEM for each op, type and layout. */
void pg_add_general_pools(pg_arena *arena, const char *prefix, pg_pools *pools);

/* Returns "general_max_f32_nchw". */
const char *pg_general_label(pg_arena *arena, const pg_pool *pool);

/* Appends what the kernels of such pools need before them. */
void pg_print_general_preamble(pg_text *out, pg_generality generality);

/* Appends a block comment's lines on what the pool takes. */
void pg_describe_general(pg_text *out, const pg_pool *pool);

/* For PG_ANY_WINDOW, which has no table: a static function, named as the pool, that runs the first
 * kernel to suit its poolgen_window. Fails if the target would leave a call without one. */
bool pg_print_window_entry(pg_text *out, const pg_table *table, pg_error *error);

#endif
