/* Keeping NaNs at the price of a plain maximum, where that raises a flag on meeting one. The kernel
 * runs bare, with `max` for `max_propagate`, and runs again in its exact form if the flag came on.
 * Both forms are one tree, so they have the same conditions and the same parts. */
#ifndef PG_NAN_FLAG_H
#define PG_NAN_FLAG_H

#include "kernel/tree.h"

/* Whether kernels of this pool and vector are built bare. */
bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector);

/* Spells every `max_propagate` as `operation`, and returns whether there is one. */
bool pg_spell_maxima(pg_block block, pg_operation operation);

#endif
