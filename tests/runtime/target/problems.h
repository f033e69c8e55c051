/* Completes a problem from the dimensions of a call. For the host's tests and for the target. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include "reference/reference.h"

#include <poolgen.h>

/* A pool without its shape, and so without the sizes that follow from that. */
typedef struct {
  poolgen_problem problem; /* Its `d` is 1 at rank 3. */
  bool global;
  ref_padding padding;
} open_problem;

static inline ref_shape shape_of(size_t n, size_t c, size_t h, size_t w, size_t d) {
  const ref_shape shape = {n, c, h, w, d};
  return shape;
}

static inline poolgen_problem problem_for(const open_problem *pool, ref_shape shape) {
  poolgen_problem p = pool->problem;
  p.n = (ptrdiff_t)shape.n;
  p.c = (ptrdiff_t)shape.c;
  /* A depth of 0 would make it a 2-D problem. */
  if (p.d) p.d = shape.d ? (ptrdiff_t)shape.d : -1;
  p.h = (ptrdiff_t)shape.h;
  p.w = (ptrdiff_t)shape.w;
  if (pool->global) {
    p.kd = p.d;
    p.kh = p.h;
    p.kw = p.w;
  }
  if (pool->padding != REF_PAD_EXPLICIT) poolgen_pad_same(&p, pool->padding == REF_PAD_SAME_LOWER);
  return p;
}

#endif
