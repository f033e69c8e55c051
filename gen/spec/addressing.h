/* Which pools are too large for 32-bit pointers, whatever their open dimensions. */
#ifndef PG_ADDRESSING_H
#define PG_ADDRESSING_H

#include "spec/geometry.h"

/* Returns why, or NULL if the pool may fit. */
const pg_refusal *pg_outgrows_32_bits(pg_arena *arena, const pg_geometry *geometry);

#endif
