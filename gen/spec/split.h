/* A pool cut into slices: boxes of its output, each with the box of input that it needs. */
#ifndef PG_SPLIT_H
#define PG_SPLIT_H

#include "spec/pool.h"

/* Equally spaced boxes in one tensor. */
typedef struct {
  int64_t size[PG_DIMENSIONS], first[PG_DIMENSIONS], step[PG_DIMENSIONS];
} pg_boxes;

enum { PG_INPUT, PG_OUTPUT, PG_TENSORS };

/* Slices that are all the same pool. */
typedef struct {
  pg_pool pool;
  int64_t repeats[PG_DIMENSIONS];
  pg_boxes boxes[PG_TENSORS];
} pg_slices;

typedef struct {
  const pg_pool *whole;
  int64_t stride[PG_TENSORS][PG_DIMENSIONS]; /* Of the whole tensors, in elements. */
  bool staged; /* Slices are not contiguous in the tensors, so each is copied. */
  PG_LIST(pg_slices) groups;
} pg_split;

/* Names each group after the whole. */
void pg_name_slices(pg_arena *arena, const pg_split *split);

int64_t pg_box_elements(const pg_boxes *boxes);
int64_t pg_slice_count(const pg_slices *slices);
int64_t pg_total_slices(const pg_split *split);

/* Sets `corner` to where slice number `slice` of a group starts in a tensor. */
void pg_slice_corner(const pg_slices *slices, int64_t slice, int tensor, int64_t *corner);

/* Returns the numbers, one for each dimension, in the layout's order. */
const char *pg_dimensions_text(pg_arena *arena, const pg_pool *pool, const int64_t *numbers,
                               const char *separator);

#endif
