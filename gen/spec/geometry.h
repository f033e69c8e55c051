/* Geometry: the sizes that follow from a pool, as expressions in what it leaves open. */
#ifndef PG_GEOMETRY_H
#define PG_GEOMETRY_H

#include "spec/axis.h"
#include "spec/rule.h"

typedef struct pg_geometry {
  const pg_pool *pool;
  const pg_expr *dimension[PG_DIMENSIONS];
  pg_axis axis[PG_AXES];
  const pg_expr *clamp_low, *clamp_high; /* Of a general pool, in the tensor's type. */
  const pg_expr *part, *parts;           /* 0 and 1 unless the pool runs in parts. */
  pg_arguments arguments; /* The open dimensions, and what else a general pool leaves open. */
  pg_scope scope;         /* The fields that rules and templates read. */
  pg_conditions validity; /* When an open shape has a result. Each relies on those before it. */
  /* What templates walk: the same, but with the depth folded into other axes where it can be. */
  const struct pg_geometry *view;
} pg_geometry;

/* The most taps inside the input that PG_ANY_WINDOW takes: as many as 32 bits can sum. */
static inline int64_t pg_most_summed_taps(pg_type type) {
  return INT32_MAX / (1 - pg_types[type].lowest);
}

/* A general pool has no validity conditions: its caller must have checked the problem.
 * Returns NULL if what is fixed of the pool's shape has no valid result. */
const pg_geometry *pg_geometry_of(pg_arena *arena, const pg_pool *pool, pg_error *error);

/* Returns the pool as it is `when` an open plane is exactly one window; NULL if that cannot be. */
const pg_geometry *pg_with_one_window(pg_arena *arena, const pg_geometry *g, const pg_expr **when);

/* The size of the input or the output at `position` in the layout's own order. */
const pg_expr *pg_size_at(const pg_geometry *geometry, int position, bool of_output);

/* Sets the sizes that estimates assume for the open dimensions. */
void pg_sample_shape(const pg_geometry *geometry, const int64_t *shape);

/* Returns a field that is known to exist. */
const pg_expr *pg_field_of(const pg_geometry *geometry, const char *name);

#endif
