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

/* Whether it has --general or --wrapper, which can have kernels of their own. */
bool pg_may_lack_pools(const pg_flags *command);

/* Reads the pools that a command line asks for: the lines of --pools, or else its own flags. */
bool pg_read_pools(pg_arena *arena, const pg_flags *command, pg_pools *pools, pg_error *error);

#endif
