/* Calls a 2x2 maximum of 16x16x16 with --nan propagate, under each state of the invalid-operation
 * flag. The pool is included first, so that the compiler sees all, and counts its exact runs. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <xmmintrin.h>

enum { SIDE = 16, CHANNELS = 16, INPUTS = SIDE * SIDE * CHANNELS, OUTPUTS = INPUTS / 4, PARTS = 3 };

void pool(const float *in, float *out);
void pool_part(const float *in, float *out, size_t part, size_t parts);
int exact_runs;

/* The first tap of a window is the one that a bare maximum drops. */
static const float numbers[INPUTS] = {1}, with_nan[INPUTS] = {NAN};

static inline int is_wrong(const float *in, unsigned state, size_t parts) {
  const int has_nan = in == with_nan;
  const unsigned usual = _mm_getcsr();
  float out[OUTPUTS];
  exact_runs = 0;
  _mm_setcsr(state);
  if (!parts) pool(in, out);
  for (size_t part = 0; part < parts; part++) pool_part(in, out, part, parts);
  const unsigned after = _mm_getcsr();
  _mm_setcsr(usual);

  int wrong = after != state || exact_runs != has_nan || (has_nan ? !isnan(out[0]) : out[0] != 1);
  for (size_t i = 1; i < OUTPUTS; i++) wrong |= out[i] != 0;
  if (wrong) {
    printf("state %#x became %#x, with %d exact runs in %zu parts; %g gave %g\n", state, after,
           exact_runs, parts, (double)in[0], (double)out[0]);
  }
  return wrong;
}

int main(void) {
  int wrong = 0;
  for (unsigned i = 0; i < 4; i++) {
    const unsigned state = _MM_MASK_MASK ^ (i & 1 ? _MM_EXCEPT_INVALID | _MM_ROUND_UP : 0) ^
                           (i & 2 ? _MM_MASK_INVALID : 0);
    wrong |= is_wrong(numbers, state, 0) | is_wrong(numbers, state, PARTS);
    wrong |= is_wrong(with_nan, state, 0) | is_wrong(with_nan, state, PARTS);
  }
  return wrong;
}
