/* Keeping NaNs at the price of a plain maximum, where that raises a flag on meeting one. The kernel
 * runs bare, with `max` for `max_propagate`, and runs again in its exact form if the flag came on.
 * Both forms are one tree, so they have the same conditions and the same parts. */
#ifndef PG_NAN_FLAG_H
#define PG_NAN_FLAG_H

#include "kernel/tree.h"

/* Whether kernels of this pool and vector are built bare. */
bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector);

/* What `call` does in the bare form. A choice of the greater value is a `max`, and so still raises
 * the flag; a choice of its place no longer asks for NaNs. */
pg_operation pg_bare_operation(const pg_call *call);

typedef enum { PG_BARE, PG_EXACT } pg_nan_form;

/* Spells the operations in which the forms differ, and returns whether there is one. */
bool pg_spell_maxima(pg_block block, pg_nan_form form);

#endif
