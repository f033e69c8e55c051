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
} pg_request;

/* `use` is PG_FOR_RULES if only verdicts are wanted. */
bool pg_read_request(pg_arena *arena, const pg_flags *flags, pg_target_use use, pg_request *request,
                     pg_error *error);

/* What it is given, `scratch` included, lasts only for the call. */
typedef bool pg_outcome_handler(void *context, pg_arena *scratch, const pg_outcome *outcome,
                                pg_error *error);

/* Judges each pool in turn, until that or `handle` fails. */
bool pg_judge_each(pg_arena *arena, const pg_request *request, pg_outcome_handler *handle,
                   void *context, pg_error *error);

#endif
