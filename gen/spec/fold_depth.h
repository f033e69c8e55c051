/* Folding a pool's depth into its other axes, which leaves the same taps in the same order. */
#ifndef PG_FOLD_DEPTH_H
#define PG_FOLD_DEPTH_H

#include "spec/axis.h"

/* Rewrites the PG_AXES `axes` and the number of `batches`, as far as the windows allow. */
void pg_fold_depth(pg_arena *arena, const pg_pool *pool, pg_axis *axes, const pg_expr **batches);

#endif
