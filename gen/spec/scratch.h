/* Where a rewrite keeps what lies between its stages, and the copies of its slices. */
#ifndef PG_SCRATCH_H
#define PG_SCRATCH_H

#include "base/limits.h"
#include "spec/rewrite.h"

/* Stages write to the first two areas in turn. The last is for those that run in slices. */
enum { PG_PING, PG_PONG, PG_STAGING, PG_AREAS };
extern const char *const pg_area_names[PG_AREAS];

/* Its sizes are in terms of the whole's open dimensions. */
typedef struct {
  const pg_rewrite *rewrite;
  const pg_expr *input[PG_MAX_STAGES][PG_DIMENSIONS]; /* Of each stage. */
  const pg_expr *area[PG_AREAS];                      /* In elements; NULL if it is not used. */
  int64_t least_bytes;                                /* Exact for a fixed shape. */
} pg_scratch;

/* Here and below, sizes are rounded up to keep the `alignment` of the tensors, in bytes. */
pg_scratch pg_lay_out_scratch(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment);

/* The most elements that a staged slice takes of a tensor. */
int64_t pg_staging_size(pg_arena *arena, const pg_split *split, int tensor, int64_t alignment);

#endif
