/* What the commands that take pools have in common. */
#ifndef PG_REQUEST_H
#define PG_REQUEST_H

#include "import/flags.h"
#include "import/layers.h"
#include "plan/find_target.h"
#include "plan/judge.h"

typedef struct {
  pg_targets targets;
  pg_strings target_files; /* The user's descriptions, and the modules that they require. */
  pg_pools pools;
  pg_model model;           /* Empty without --model. */
  bool snaps;               /* A pool that cannot run gives way to its nearest, with a warning. */
  bool wants_only_verdicts; /* Kernels are built only where the verdict depends on them. */
  bool ranks_losers;        /* The outcomes must have a whole estimate for each candidate. */
  bool is_timed;            /* Nothing else may run while an outcome is handled. */
} pg_request;

/* `use` is PG_FOR_RULES if only verdicts are wanted. */
bool pg_read_request(pg_arena *arena, const pg_flags *flags, pg_target_use use, pg_request *request,
                     pg_error *error);

/* Whether more than the target's rules must be asked. */
bool pg_needs_kernels(const pg_request *request, const pg_pool *pool);
bool pg_any_needs_kernels(const pg_request *request);

#endif
