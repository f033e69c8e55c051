/* The helpers that a file uses, each written once and after those that it uses itself. */
#ifndef PG_HELPERS_H
#define PG_HELPERS_H

#include "base/text.h"
#include "spec/target.h"

typedef struct {
  const pg_target *target;
  const char *prefix;
  pg_text definitions;
  pg_strings names; /* As emitted. */
} pg_helpers;

/* Returns `code` with each @name replaced by its emitted name, and defines those helpers. */
const char *pg_link_helpers(pg_arena *arena, pg_helpers *helpers, const char *code);

/* Gives the target, as helpers, the definitions that kernels share with the runtime. */
void pg_add_runtime_helpers(pg_arena *arena, pg_target *target);

#endif
