/* The names of entry functions: which they may take, and which a model's layers get. */
#ifndef PG_NAMES_H
#define PG_NAMES_H

#include "base/arena.h"

/* Returns why `name` would not compile as C and C++, or NULL. */
const char *pg_name_objection(pg_arena *arena, const char *name);

/* Returns a name such as "pool2_block1_maxpool" for a model's layer. Its number keeps it, and all
 * that is named after it, apart from the other layers and from the C library. */
const char *pg_layer_name(pg_arena *arena, const char *prefix, size_t number,
                          const char *source_name);

#endif
