/* Whether a pool's result depends on the order in which a window's taps are taken. */
#ifndef PG_ORDER_H
#define PG_ORDER_H

#include "spec/geometry.h"

/* True for indices, and for the roundings `ort` and `qdq` unless every window is proved to give
 * what `scaled` makes of its integer sum. `geometry` needs only its pool and its axes. */
bool pg_is_ordered(const pg_geometry *geometry);

/* The same for the windows of an ordered average that have this divisor. */
bool pg_is_window_ordered(const pg_geometry *geometry, int64_t divisor);

#endif
