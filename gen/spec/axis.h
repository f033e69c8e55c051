/* One axis of a pool: where its windows fall, as expressions in what the caller gives. */
#ifndef PG_AXIS_H
#define PG_AXIS_H

#include "spec/expr.h"
#include "spec/pool.h"

typedef struct {
  const pg_expr *input, *output;
  const pg_expr *size, *stride, *dilation;
  const pg_expr *extent; /* The dilated window. */
  const pg_expr *pad_before, *pad_after;
  const pg_expr *clips_before, *clips_after; /* Whether any window leaves the input there. */
  bool is_binned; /* Its windows are bins of varying length: `size` is the longest. */
} pg_axis;

/* Whether a window may leave the input. */
static inline bool pg_clips(const pg_axis *axis) {
  return !pg_is(axis->clips_before, 0) || !pg_is(axis->clips_after, 0);
}

/* What rules and emitted code call an axis's sizes. */
typedef struct {
  const char *output, *size, *stride, *dilation, *extent, *pad_before, *pad_after;
  const char *clipped, *gapless, *binned;
} pg_axis_words;
extern const pg_axis_words pg_axis_names[PG_AXES];

/* The values that a kernel's caller gives. */
typedef PG_LIST(const pg_symbol *) pg_arguments;

/* Adds one, which estimates take to be `sample`. */
const pg_expr *pg_argument(pg_arena *arena, pg_arguments *arguments, const char *name, int64_t low,
                           int64_t high, int64_t sample);

/* Returns an axis with one window, which covers it. */
pg_axis pg_whole_axis(pg_arena *arena, const pg_expr *input);

/* A general pool adds to `arguments`. */
pg_axis pg_lay_out_axis(pg_arena *arena, const pg_pool *pool, int index, const pg_expr *input,
                        const pg_expr *ceil, pg_arguments *arguments);

/* Returns the condition that no dilated window steps right over the input. */
const pg_expr *pg_gapless(pg_arena *arena, const pg_axis *axis);

/* Sets the input length that estimates assume, if it is open. It is raised to give an output. */
void pg_sample_axis(const pg_axis *axis, int64_t length);

#endif
