/* The processor that poolgen itself runs on. */
#ifndef PG_HOST_H
#define PG_HOST_H

#include "base/arena.h"

/* In the words of a target's `cpu` key. */
typedef struct {
  const char *architecture;
  pg_strings features;
} pg_host;

pg_host pg_find_host(pg_arena *arena);

#endif
