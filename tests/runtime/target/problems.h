/* Completes a problem from the dimensions of a call. For the host's tests and for the target. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include "reference/reference.h"

#include <poolgen.h>

/* A pool without its shape, and so without the sizes that follow from that. */
typedef struct {
  poolgen_problem problem;
  bool global;
  ref_padding padding;
} open_problem;

static inline poolgen_problem problem_for(const open_problem *pool, size_t n, size_t c, size_t h,
                                          size_t w) {
  poolgen_problem p = pool->problem;
  p.n = (ptrdiff_t)n;
  p.c = (ptrdiff_t)c;
  p.h = (ptrdiff_t)h;
  p.w = (ptrdiff_t)w;
  if (pool->global) {
    p.kh = p.h;
    p.kw = p.w;
  }
  if (pool->padding != REF_PAD_EXPLICIT) poolgen_pad_same(&p, pool->padding == REF_PAD_SAME_LOWER);
  return p;
}

#endif
