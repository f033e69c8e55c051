#include "spec/addressing.h"

#include <inttypes.h>

#include "base/integers.h"
#include "spec/scratch.h"

static const pg_refusal *outgrows(pg_arena *arena, const char *what, int64_t bytes,
                                  int64_t pointer_bits) {
  const int64_t most = (pointer_bits == 32 ? INT32_MAX : INT64_MAX) / 2; /* As `max_bytes` is. */
  if (bytes <= most) return NULL;
  pg_refusal *refusal = PG_NEW(arena, pg_refusal);
  *refusal = (pg_refusal){
      "address-space", pg_format(arena, "bytes <= %" PRId64, most),
      pg_format(arena, "bytes = %" PRId64, bytes),
      pg_format(arena, "%s is too large for %" PRId64 "-bit pointers", what, pointer_bits)};
  return refusal;
}

const pg_refusal *pg_tensors_outgrow(pg_arena *arena, const pg_geometry *geometry,
                                     int64_t pointer_bits) {
  const pg_pool *pool = geometry->pool;
  const int64_t growth = pool->indices ? pg_types[PG_I64].bytes / pg_types[pool->dtype].bytes : 1;
  const pg_expr *result = pg_affine(arena, pg_field_of(geometry, "output_bytes"), growth, 0);
  return outgrows(arena, "a tensor",
                  pg_greater(pg_field_of(geometry, "input_bytes")->low, result->low), pointer_bits);
}

const pg_refusal *pg_scratch_outgrows(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment,
                                      int64_t pointer_bits) {
  return outgrows(arena, "the scratch", pg_lay_out_scratch(arena, rewrite, alignment).least_bytes,
                  pointer_bits);
}
