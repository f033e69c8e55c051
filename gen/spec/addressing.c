#include "spec/addressing.h"

#include <inttypes.h>

/* As `max_bytes` is at run time. */
static const int64_t MOST_BYTES = INT32_MAX / 2;

const pg_refusal *pg_outgrows_32_bits(pg_arena *arena, const pg_geometry *geometry) {
  static const char *const tensors[] = {"input_bytes", "output_bytes",
                                        "(indices != none) * output_bytes / element_bytes * 8"};
  for (size_t i = 0; i < PG_COUNT(tensors); i++) {
    const int64_t least = pg_fold(arena, tensors[i], &geometry->scope)->low;
    if (least <= MOST_BYTES) continue;
    pg_refusal *refusal = PG_NEW(arena, pg_refusal);
    *refusal = (pg_refusal){"address-space", pg_format(arena, "bytes <= %" PRId64, MOST_BYTES),
                            pg_format(arena, "bytes = %" PRId64, least),
                            "a tensor is too large for 32-bit pointers"};
    return refusal;
  }
  return NULL;
}
