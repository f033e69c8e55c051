/* Pool lists: one pool's flags per line, with blank lines and # comments. */
#ifndef PG_POOL_LIST_H
#define PG_POOL_LIST_H

#include "import/flags.h"
#include "spec/pool.h"

/* Reads a line of one pool's flags, with those of `command` as defaults. */
bool pg_parse_pool(pg_arena *arena, const pg_flags *command, const char *line, pg_pool *pool,
                   pg_error *error);

/* Reads `text`, with the flags of `command` as defaults. Messages call it `path`. */
bool pg_parse_pool_list(pg_arena *arena, const pg_flags *command, const char *path,
                        const char *text, pg_pools *pools, pg_error *error);

#endif
