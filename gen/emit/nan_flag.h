/* Keeping NaNs at the price of a plain maximum, where that raises a flag on meeting one. The kernel
 * runs bare, with `max` for `max_propagate`, and runs again in its exact form if the flag came on.
 * Both forms are one tree, so they have the same conditions and the same parts. */
#ifndef PG_NAN_FLAG_H
#define PG_NAN_FLAG_H

#include "emit/helpers.h"
#include "emit/tree.h"

/* Whether kernels of this pool and vector are built bare. */
bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector);

/* Leaves a finished bare kernel so if that is estimated to pay, and else makes it exact. */
void pg_settle_nan_watch(pg_kernel *kernel, const pg_pool *pool, const pg_target *target);

/* As pg_print_kernel, for one that watches: appends NAME_bare, NAME_exact and NAME. */
void pg_print_watching_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                              const pg_kernel *kernel, const char *name);

#endif
