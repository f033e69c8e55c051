/* A rewrite: stages that a target runs, and that together give the results of a pool that it does
 * not. */
#ifndef PG_REWRITE_H
#define PG_REWRITE_H

#include "spec/geometry.h"
#include "spec/split.h"

/* Each stage takes the result of the one before. */
typedef struct {
  /* A pad stage surrounds its input with real zeros. Its pool has windows of one tap, and gives the
   * input's shape, the pads and the zero point. */
  bool is_pad;
  pg_pool *pool;
  const pg_geometry *geometry; /* NULL for a pad stage. */
  const pg_split *split;       /* NULL unless it runs in slices. */
} pg_stage;

typedef struct {
  const pg_geometry *whole;
  PG_LIST(pg_stage) stages;
  pg_strings passes;
  bool reassociates; /* It regroups a float sum. Otherwise it is bit-exact. */
} pg_rewrite;

/* Whether it is one pool in one piece, and so needs neither scratch nor an entry of its own. */
bool pg_is_direct(const pg_rewrite *rewrite);

/* Returns "bit-exact" or "reassociating". */
const char *pg_exactness(const pg_rewrite *rewrite);

/* Returns "3 stages", "12 slices" or "2 stages, with 12 slices". */
const char *pg_pieces_text(pg_arena *arena, const pg_rewrite *rewrite);

/* Returns a pool stage's flags, or words for a pad stage. */
const char *pg_stage_text(pg_arena *arena, const pg_stage *stage);

/* Each returns a pool whose shape is that of a result. A size that is not known is open. */
pg_pool pg_result_of(const pg_geometry *geometry);
pg_pool pg_stage_result(const pg_stage *stage);

/* The code that a pad stage writes. */
static inline int64_t pg_pad_value(const pg_stage *stage) {
  return stage->pool->quant_in.zero_point;
}

#endif
