/* Settings: a pool as the members of a poolgen_problem. */
#ifndef PG_SETTINGS_H
#define PG_SETTINGS_H

#include "spec/geometry.h"

/* A member that the pool settles. Neighbours with one id are tested together. */
typedef struct {
  const char *id, *field;
  const char *text;
  const pg_expr *value; /* NULL if `text` is not a size. */
  const char *differs;  /* C that is true if problem `p` asks for something else; "" if none can. */
} pg_setting;
typedef PG_LIST(pg_setting) pg_settings;

/* The tests of the settings read no member but theirs. */
pg_settings pg_settings_of(pg_arena *arena, const pg_geometry *geometry);

/* Returns "{POOLGEN_OP_MAX, ...}" for a fixed pool. */
const char *pg_problem_initialiser(pg_arena *arena, const pg_geometry *geometry);

#endif
