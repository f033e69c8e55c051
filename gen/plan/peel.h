/* The passes that peel a first stage off a pool, and leave a simpler pool to run on its result. */
#ifndef PG_PEEL_H
#define PG_PEEL_H

#include "plan/form.h"

typedef struct {
  pg_pool first, rest;
} pg_peeling;
typedef PG_LIST(pg_peeling) pg_peelings;

/* Turns the pads that a divisor counts into real zeros. `first` is the pool of a pad stage. */
bool pg_peel_pads(const pg_form *form, pg_peeling *peeling);

/* Returns why no chain of windows gives the pool's results, or NULL. */
const char *pg_why_no_chain(const pg_pool *pool);

/* Returns ways to make the window of two, those with a larger first window first. */
pg_peelings pg_peel_windows(pg_arena *arena, const pg_form *form);

#endif
