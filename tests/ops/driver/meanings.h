/* What each operation of docs/writing-targets.md means, lane by lane. It shares no code with the
 * generator. Lanes are doubles here, which hold every value that is drawn. */
#ifndef MEANINGS_H
#define MEANINGS_H

#include "harness/driver/random.h"

#include <stddef.h>

/* Where an operand comes from, or a result goes. */
typedef enum {
  NOWHERE,
  VECTOR,
  NARROW_VECTOR,   /* Of the kind that the vector's `narrow` names. */
  LOADER_VECTOR,   /* `loader`. */
  SUBTOTAL_VECTOR, /* `subtotals`. */
  WIDE_VECTOR,     /* `wide`, whose lanes must lie in order in its bytes. */
  FLOAT_VECTOR,    /* `floats`. */
  TENSOR,
  BUFFER,
  INDICES,
  SAMPLE_VALUE, /* The next three are constants in the code, made from `n`. */
  SAMPLE_LANES,
  SAMPLE_ORDER
} location;

/* What tells one use of an operation from another. */
typedef enum {
  UNCOUNTED,
  CHOICES, /* Uncounted, with two more vectors `c` and `d`. */
  COUNTS,  /* As PARTS, but a constant may be a whole vector too. */
  PARTS,   /* `n` lanes, which may be known only at run time. */
  GATHERS, /* The same, `stride` apart. */
  GROUPS,  /* The same, at `phase` in groups that may all be read. */
  OFFSETS, /* A constant `n` below the lanes. */
  MASKS,   /* A constant `n` with a bit for each lane. */
  SHIFTS,
  STAGES,
  SAMPLES,
  PAIR_SAMPLES /* Samples of an order `c` of the lanes of two vectors. */
} counting;

/* The lanes of a result that must be right. */
typedef enum {
  ALL_LANES,
  WANTED_LANES, /* The first `$l`. */
  FIRST_N_LANES,
  FIRST_LANE
} reach;

typedef struct {
  double lowest, highest; /* Of an integer type; a float has infinities. */
  int bytes;
  int fraction_bits; /* 0 for an integer. */
} lane_type;

/* The operands within one way. */
typedef struct {
  const double *a, *b;
  lane_type type; /* Of the result. */
  ptrdiff_t lanes, a_lanes;
  ptrdiff_t n, stride, phase;
  const double *c, *d;
  ptrdiff_t base, step; /* Of indices. */
} operands;

typedef struct {
  double a, b;
} lane_pair;

typedef struct {
  const char *name;
  location a, b, result;
  counting counts;
  reach checked;
  int samples; /* Lanes to try at least, if a few will not do. */
  /* Replaces a pair of arbitrary lanes with one that the operation is defined for. May be NULL. */
  void (*draw)(rng *source, const operands *x, lane_pair *drawn);
  /* NULL for those that mean something only together: the folds, and `order` with `permute`. */
  double (*lane)(const operands *x, ptrdiff_t i);
} meaning;

enum { SAMPLE_COUNT = 4, LARGEST_SHIFT = 31 };

/* NULL if there is none. */
const meaning *find_meaning(const char *name);

/* Any value of the type, often one of its ends. */
double any_value(rng *source, lane_type type);

/* Any float of the type, NaNs and denormals too; in a wider type, often near a tie of this one. */
double any_bits(rng *source, lane_type type, lane_type wider, bool avoids_ties);

/* The constants of sample `n`, from 1 to SAMPLE_COUNT. */
double sample_value(lane_type type, ptrdiff_t n);
double sample_lane(lane_type type, ptrdiff_t n, ptrdiff_t i);
ptrdiff_t sample_source(ptrdiff_t lanes, ptrdiff_t n, ptrdiff_t i);

#endif
