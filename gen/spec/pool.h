/* One pool, as the user asked for it. */
#ifndef PG_POOL_H
#define PG_POOL_H

#include <stdint.h>

#include "base/arena.h"

/* Each enumeration has a NULL-terminated array of its spellings on the command line. */
typedef enum { PG_MAX, PG_AVG, PG_L2 } pg_op;
extern const char *const pg_op_names[];

typedef enum { PG_NCHW, PG_NHWC } pg_layout;
extern const char *const pg_layout_names[];

typedef enum { PG_PAD_SAME, PG_PAD_SAME_LOWER, PG_PAD_EXPLICIT } pg_padding;
extern const char *const pg_padding_names[];

typedef enum { PG_BY_VALID, PG_BY_PADDED, PG_BY_KERNEL, PG_BY_NUMBER } pg_divisor;
extern const char *const pg_divisor_names[];

typedef enum { PG_L2_SUM, PG_L2_MEAN, PG_L2_SCALED } pg_l2_form;
extern const char *const pg_l2_names[];

typedef enum { PG_NAN_ANY, PG_NAN_PROPAGATE, PG_NAN_SKIP } pg_nan_rule;
extern const char *const pg_nan_names[];

typedef enum {
  PG_ROUND_TFLITE,
  PG_ROUND_SCALED,
  PG_ROUND_TFLITE_MEAN,
  PG_ROUND_ORT,
  PG_ROUND_QDQ,
  PG_ROUND_TFLITE_MEAN_SINGLE,
  PG_ROUND_PYTORCH,
  PG_ROUND_PYTORCH_ADAPTIVE
} pg_rounding;
extern const char *const pg_rounding_names[];

typedef enum {
  PG_INDEX_NONE,
  PG_INDEX_PLANE,
  PG_INDEX_TENSOR,
  PG_INDEX_TENSOR_COLMAJOR
} pg_indices;
extern const char *const pg_indices_names[];

typedef enum { PG_UNROLL_AUTO, PG_UNROLL_WINDOW, PG_UNROLL_FULL } pg_unroll;
extern const char *const pg_unroll_names[];

/* Tensors hold the types before PG_I32; the others are for sums. */
typedef enum {
  PG_F32,
  PG_F16,
  PG_BF16,
  PG_I8,
  PG_U8,
  PG_I16,
  PG_I32,
  PG_I64,
  PG_TYPE_COUNT
} pg_type;
extern const char *const pg_type_names[];
extern const char *const pg_dtype_names[];

typedef struct {
  const char *c_name; /* For f16 and bf16, that of their bit patterns. */
  int64_t bytes;
  bool is_float;
  int64_t lowest, highest; /* Of an integer type. */
} pg_type_facts;
extern const pg_type_facts pg_types[PG_TYPE_COUNT];

/* Dimensions are stored in this order whatever the layout. Axis i runs along dimension PG_H + i. */
typedef enum { PG_N, PG_C, PG_H, PG_W, PG_D, PG_DIMENSIONS } pg_dimension;
extern const char *const pg_dimension_names[];
enum { PG_Y, PG_X, PG_Z, PG_AXES };
enum { PG_OPEN = 0 };

typedef struct {
  int64_t size, stride, dilation, pad_before, pad_after;
} pg_window;

/* What a pool leaves to run time. A general one is 2-D, and fixes only a pg_kind. */
typedef enum {
  PG_SPECIFIC,   /* At most its dimensions. */
  PG_ANY_WINDOW, /* Also window, stride, leading pads, output size and clamp. */
  PG_ANY_PROBLEM /* All that a poolgen_problem says. */
} pg_generality;

/* The real value of a code q is (q - zero_point) * scale. */
typedef struct {
  float scale;
  int64_t zero_point;
} pg_quantisation;

/* What lowering a blocked layout replaced. All are 0 for any other layout. */
typedef struct {
  int64_t size, images, channels;
} pg_blocks;

/* What has no bearing on a pool's result, such as the divisor of a maximum, has its default. */
typedef struct {
  const char *name;
  const char *origin;  /* "file:line" in a pool list, else NULL. */
  const char *warning; /* What its flags may have been meant to say; or NULL. */
  pg_op op;
  pg_type dtype;
  pg_layout layout;
  pg_blocks blocks;
  pg_generality generality;
  int rank;                     /* Along an axis that it lacks, all sizes are 1. */
  int64_t shape[PG_DIMENSIONS]; /* PG_OPEN where it is left to run time. */
  pg_window window[PG_AXES];    /* One tap if the pool is global or adaptive. */
  int64_t bins[PG_AXES];        /* The output of an adaptive pool. */
  int64_t row_pitch[2];         /* Elements per row of input and output; 0 if rows are dense. */
  int64_t pixel_pitch[2];       /* Likewise per pixel, in NHWC. */
  pg_padding padding;
  bool global, adaptive, ceil;
  pg_divisor divisor;
  int64_t divisor_number;
  pg_l2_form l2;
  pg_nan_rule nan;   /* Only a maximum skips. In a sum, to propagate is to pass the clamp. */
  bool nan_is_given; /* Else it is the default, which depends on the target: see nan_default.h. */
  pg_quantisation quant_in, quant_out;
  pg_rounding rounding;
  pg_indices indices;
  bool clamped;
  float clamp_low, clamp_high;
  bool in_parts;          /* A call computes one of several parts. */
  bool is_only_judged;    /* It gets no kernel, so it is taken to be ordered wherever it may be. */
  bool has_former_filter; /* A list gave --kernel a former name, whose kernel may be gone. */
  pg_unroll unroll;
  int64_t max_code;          /* In bytes, for all its kernels; 0 leaves it to the target. */
  const char *kernel_filter; /* NULL keeps every candidate. */
  pg_strings preferred;      /* Candidates that win whatever their estimates. */
} pg_pool;
typedef PG_LIST(pg_pool) pg_pools;

/* Returns an f32 maximum over windows of one tap, with an open shape. */
pg_pool pg_default_pool(int rank);

static inline int pg_dimension_count(const pg_pool *pool) { return pool->rank + 2; }

/* The dimension at `position` in the layout's own order. */
pg_dimension pg_dimension_at(const pg_pool *pool, int position);

/* The axis at `position` in a per-axis flag: depth, height, width, as far as the rank has them. */
int pg_axis_at(const pg_pool *pool, int position);
bool pg_has_axis(const pg_pool *pool, int axis);

/* Whether the pool has a window, a stride and pads of its own. */
static inline bool pg_slides(const pg_pool *pool) { return !pool->global && !pool->adaptive; }

/* Whether no flag limits its code, so that a kernel may spend some for speed. */
static inline bool pg_may_spend_code(const pg_pool *pool) {
  return pool->unroll == PG_UNROLL_AUTO && !pool->max_code;
}

/* Whether its windows and sizes are within the limits on input, so that flags can express it. */
bool pg_is_expressible(const pg_pool *pool);

bool pg_pool_is_fixed(const pg_pool *pool);
bool pg_is_dilated(const pg_pool *pool);
bool pg_requantises(const pg_pool *pool);

/* Whether the rounding divides a sum of codes, and so cannot requantise. */
static inline bool pg_keeps_quantisation(pg_rounding rounding) {
  return rounding == PG_ROUND_TFLITE || rounding == PG_ROUND_PYTORCH_ADAPTIVE;
}

/* Integers have no NaN, and only a maximum can skip one. */
pg_nan_rule pg_effective_nan_rule(pg_op op, pg_type dtype, pg_nan_rule asked);

/* Whether its result depends on the divisor. */
bool pg_divides(const pg_pool *pool);

/* Returns the shape as typed: "1x?x7x7". */
const char *pg_shape_text(pg_arena *arena, const pg_pool *pool);

/* Returns the canonical flags, quoted for a shell, that give this pool again. */
const char *pg_pool_flags(pg_arena *arena, const pg_pool *pool);

/* The same without --name, so that identical pools have equal ones. */
const char *pg_nameless_flags(pg_arena *arena, const pg_pool *pool);

#endif
