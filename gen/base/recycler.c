#include "base/recycler.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { UNIT = alignof(max_align_t) };

#ifdef PG_SANITIZE
enum { MOST_UNITS = 0 }; /* AddressSanitizer must see every free. */
#else
enum { MOST_UNITS = PG_RECYCLED_SIZES };
#endif

static size_t units_of(size_t size) { return (size + UNIT - 1) / UNIT; }

static void *take(pg_recycler *recycler, size_t size, size_t most) {
  const size_t units = units_of(size);
  if (units > MOST_UNITS) return malloc(size);
  void **block = (void **)recycler->unused[units];
  if (block) {
    recycler->unused[units] = *block;
    __builtin_prefetch(*block); /* Freed blocks lie anywhere. */
    return (void *)block;
  }
  if (recycler->arena_bytes > most) return NULL;
  recycler->arena_bytes += units * UNIT;
  return pg_alloc(&recycler->arena, (units * UNIT) - 1); /* Its gap makes up the last byte. */
}

static void give_back(pg_recycler *recycler, void *block, size_t size) {
  const size_t units = units_of(size);
  if (units > MOST_UNITS) {
    free(block);
    return;
  }
  *(void **)block = recycler->unused[units];
  recycler->unused[units] = block;
}

void *pg_resize(pg_recycler *recycler, void *block, size_t old_size, size_t size, size_t most) {
  if (!block) return size ? take(recycler, size, most) : NULL;
  if (units_of(size) > MOST_UNITS && units_of(old_size) > MOST_UNITS) return realloc(block, size);
  void *moved = NULL;
  if (size) {
    moved = take(recycler, size, most);
    if (!moved) return NULL;
    memcpy(moved, block, size < old_size ? size : old_size);
  }
  give_back(recycler, block, old_size);
  return moved;
}
