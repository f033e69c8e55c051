/* Which pools are too large for pointers of 32 or 64 bits, whatever their open dimensions. */
#ifndef PG_ADDRESSING_H
#define PG_ADDRESSING_H

#include "spec/rewrite.h"

/* Each returns why, or NULL if it may fit. The tensors are the input, the output and the indices.
 */
const pg_refusal *pg_tensors_outgrow(pg_arena *arena, const pg_geometry *geometry,
                                     int64_t pointer_bits);
const pg_refusal *pg_scratch_outgrows(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment,
                                      int64_t pointer_bits);

#endif
