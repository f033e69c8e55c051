/* Dependency files, in the part of Make's syntax that Ninja and CMake read too. */
#ifndef PG_DEPFILE_H
#define PG_DEPFILE_H

#include "base/error.h"

/* Returns NULL if the syntax cannot hold one of the paths. */
const char *pg_depfile_text(pg_arena *arena, pg_strings outputs, pg_strings inputs,
                            pg_error *error);

#endif
