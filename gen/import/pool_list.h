/* Pool lists: one pool's flags per line, with blank lines and # comments. */
#ifndef PG_POOL_LIST_H
#define PG_POOL_LIST_H

#include "import/flags.h"
#include "spec/pool.h"

/* Reads `text`, with the flags of `command` as defaults. Messages call it `path`. */
bool pg_parse_pool_list(pg_arena *arena, const pg_flags *command, const char *path,
                        const char *text, pg_pools *pools, pg_error *error);

/* Reads the pools that a command line asks for: the lines of --pools, or else its own flags.
 * There may be none beside --general or --wrapper, which can have kernels of their own. */
bool pg_read_pools(pg_arena *arena, const pg_flags *command, pg_pools *pools, pg_error *error);

#endif
