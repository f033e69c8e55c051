/* Slicing a fixed pool until a target's rules accept each piece. The results are bit for bit those
 * of the slices' own kernels, as no window is ever cut. */
#ifndef PG_SLICING_H
#define PG_SLICING_H

#include "spec/split.h"
#include "spec/target.h"

/* Cuts by image, then by channel, then by rows and at last by columns, each only if the cuts
 * before it are not enough. Returns NULL, and sets `why_not`, if there is no such split.
 * The slices still need names. Adds to `trials` each time that it asks the rules. */
const pg_split *pg_slice_to_fit(pg_arena *arena, const pg_geometry *geometry,
                                const pg_target *target, const char **why_not, int64_t *trials);

#endif
