#include "tensors.h"

#include <math.h>
#include <stdlib.h>

#include "support.h"

/* Flipping these bits in every byte moves an element of any type far beyond the tolerance. */
enum { POISON = 0x55 };

void fill_with_noise(ref_dtype dtype, void *tensor, size_t bytes) {
  uint64_t state = 1;
  const size_t count = bytes / ref_element_size(dtype);
  for (size_t i = 0; i < count; i++) {
    const uint32_t noise = next_random(&state);
    if (dtype == REF_F32)
      ((float *)tensor)[i] = (float)noise * 0x1p-31F - 1;
    else
      ((uint8_t *)tensor)[i] = (uint8_t)(noise >> 24);
  }
}

double tolerance_on_noise(const ref_pool *pool) {
  return pool->op == REF_AVG && pool->dtype == REF_F32 ? 1e-5 : 0;
}

uint8_t *reference_result(const layer *l, const ref_pool *meaning, const void *in) {
  uint8_t *result = resize(NULL, layer_output_bytes(l), 1);
  if (!ref_run(meaning, l->input, in, result))
    die(EXIT_FAILURE, "the reference has no result for %s", l->name);
  return result;
}

void fill_with_poison(const layer *l, uint8_t *out, const uint8_t *expected) {
  const size_t bytes = layer_output_bytes(l);
  for (size_t i = 0; i < bytes; i++) out[i] = expected[i] ^ POISON;
}

bool agrees(const layer *l, ref_dtype dtype, const void *out, const void *expected,
            double tolerance, const char *who) {
  const size_t count = ref_element_count(l->output);
  for (size_t i = 0; i < count; i++) {
    const double got = ref_load(dtype, out, i), want = ref_load(dtype, expected, i);
    if (fabs(got - want) <= tolerance) continue;
    warn(CASE_FORMAT ": %s is wrong: element %zu is %.9g, not %.9g", CASE_NAMES(l), who, i, got,
         want);
    return false;
  }
  return true;
}
