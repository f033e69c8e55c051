/* realloc for callers that know their blocks' sizes, and make and free very many small ones. */
#ifndef PG_RECYCLER_H
#define PG_RECYCLER_H

#include "base/arena.h"

enum { PG_RECYCLED_SIZES = 16 };

/* Zero-initialise to start one. Free every block, and then its arena. */
typedef struct {
  pg_arena arena;
  size_t arena_bytes;
  void *unused[PG_RECYCLED_SIZES + 1]; /* Lists of freed blocks, by size. */
} pg_recycler;

/* A `size` of 0 frees. Returns NULL, with the block as it was, if memory runs out or the arena
 * would grow past `most` bytes. */
void *pg_resize(pg_recycler *recycler, void *block, size_t old_size, size_t size, size_t most);

#endif
