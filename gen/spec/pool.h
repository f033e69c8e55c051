/* One pool, as the user asked for it. */
#ifndef PG_POOL_H
#define PG_POOL_H

#include <stdint.h>

#include "base/arena.h"

/* Each enumeration has a NULL-terminated array of its spellings on the command line. */
typedef enum { PG_MAX, PG_AVG } pg_op;
extern const char *const pg_op_names[];

typedef enum { PG_NCHW, PG_NHWC } pg_layout;
extern const char *const pg_layout_names[];

typedef enum { PG_PAD_SAME, PG_PAD_SAME_LOWER, PG_PAD_EXPLICIT } pg_padding;
extern const char *const pg_padding_names[];

typedef enum { PG_BY_VALID, PG_BY_PADDED, PG_BY_KERNEL, PG_BY_NUMBER } pg_divisor;
extern const char *const pg_divisor_names[];

typedef enum { PG_UNROLL_AUTO, PG_UNROLL_WINDOW, PG_UNROLL_FULL } pg_unroll;
extern const char *const pg_unroll_names[];

/* Tensors hold the types before PG_I16; the others are for sums. */
typedef enum { PG_F32, PG_I8, PG_U8, PG_I16, PG_I32, PG_I64, PG_TYPE_COUNT } pg_type;
extern const char *const pg_type_names[];
extern const char *const pg_dtype_names[];

typedef struct {
  const char *c_name;
  int64_t bytes;
  bool is_float;
  int64_t lowest, highest; /* Of an integer type. */
} pg_type_facts;
extern const pg_type_facts pg_types[PG_TYPE_COUNT];

/* Dimensions are stored in this order whatever the layout. */
typedef enum { PG_N, PG_C, PG_H, PG_W, PG_DIMENSIONS } pg_dimension;
extern const char *const pg_dimension_names[];
enum { PG_OPEN = 0, PG_AXES = 2 };

/* The dimension at `position` in the layout's own order. */
pg_dimension pg_dimension_at(pg_layout layout, int position);

typedef struct {
  int64_t size, stride, dilation, pad_before, pad_after;
} pg_window;

/* What a pool leaves to run time. A general one fixes only its op, type and layout. */
typedef enum {
  PG_SPECIFIC,   /* At most its dimensions. */
  PG_ANY_WINDOW, /* Also window, stride, leading pads, output size and clamp. */
  PG_ANY_PROBLEM /* All that a poolgen_problem says. */
} pg_generality;

typedef struct {
  const char *name;
  const char *origin; /* "file:line" in a pool list, else NULL. */
  pg_op op;
  pg_type dtype;
  pg_layout layout;
  pg_generality generality;
  int64_t shape[PG_DIMENSIONS]; /* PG_OPEN where it is left to run time. */
  pg_window window[PG_AXES];    /* Height, then width. */
  int64_t row_pitch[2];         /* Elements per row of input and output; 0 if rows are dense. */
  pg_padding padding;
  bool global, ceil;
  pg_divisor divisor;
  int64_t divisor_number;
  bool clamped;
  float clamp_low, clamp_high;
  bool in_parts; /* A call computes one of several parts. */
  pg_unroll unroll;
  int64_t max_code;          /* In bytes, for all its kernels; 0 leaves it to the target. */
  const char *kernel_filter; /* NULL keeps every candidate. */
} pg_pool;
typedef PG_LIST(pg_pool) pg_pools;

bool pg_pool_is_fixed(const pg_pool *pool);

/* Returns the shape as typed: "1x?x7x7". */
const char *pg_shape_text(pg_arena *arena, const pg_pool *pool);

/* Returns the canonical flags, quoted for a shell, that give this pool again. */
const char *pg_pool_flags(pg_arena *arena, const pg_pool *pool);

#endif
