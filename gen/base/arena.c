#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PG_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { CHUNK_BYTES = 32 * 1024, FIRST_CAPACITY = 4 };

struct pg_chunk {
  struct pg_chunk *previous;
  size_t used, size;
  alignas(max_align_t) char bytes[];
};

void *pg_alloc(pg_arena *arena, size_t size) {
  /* Always leaves a gap, in which AddressSanitizer can catch an overrun. */
  const size_t span = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
  struct pg_chunk *chunk = arena->chunk;
  if (!chunk || chunk->size - chunk->used < span) {
    const size_t capacity = span > CHUNK_BYTES ? span : CHUNK_BYTES;
    /* Pages of a large block take no memory until they are used. */
    chunk = span > CHUNK_BYTES ? calloc(1, sizeof *chunk + span) : malloc(sizeof *chunk + capacity);
    if (!chunk) {
      (void)fputs("poolgen: out of memory\n", stderr);
      exit(2);
    }
    *chunk = (struct pg_chunk){.previous = arena->chunk, .size = capacity};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    arena->chunk = chunk;
  }
  char *memory = chunk->bytes + chunk->used;
  chunk->used += span;
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return span > CHUNK_BYTES ? memory : memset(memory, 0, size);
}

char *pg_copy(pg_arena *arena, const char *text, size_t length) {
  return memcpy(pg_alloc(arena, length + 1), text, length);
}

char *pg_format(pg_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = pg_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

/* Most formats only join a few strings, at which printf is slow. Returns NULL for any other. */
static char *join_strings(pg_arena *arena, const char *format, va_list arguments) {
  enum { MOST_PIECES = 16 };
  struct {
    const char *start;
    size_t length;
  } pieces[MOST_PIECES];
  size_t count = 0, total = 0;
  for (; *format; total += pieces[count++].length) {
    if (count == MOST_PIECES || (*format == '%' && format[1] != 's')) return NULL;
    const bool is_string = *format == '%';
    const char *start = is_string ? va_arg(arguments, const char *) : format;
    size_t length = is_string ? strlen(start) : 1;
    while (!is_string && start[length] && start[length] != '%') length++;
    pieces[count].start = start;
    pieces[count].length = length;
    format += is_string ? 2 : length;
  }
  char *text = pg_alloc(arena, total + 1);
  for (size_t i = 0, at = 0; i < count; at += pieces[i++].length)
    memcpy(text + at, pieces[i].start, pieces[i].length);
  return text;
}

char *pg_vformat(pg_arena *arena, const char *format, va_list arguments) {
  va_list tried;
  va_copy(tried, arguments);
  char *joined = join_strings(arena, format, tried);
  va_end(tried);
  if (joined) return joined;

  va_list again;
  va_copy(again, arguments);
  char probe[128];
  const size_t length = (size_t)vsnprintf(probe, sizeof probe, format, arguments);
  char *text = pg_alloc(arena, length + 1);
  if (length < sizeof probe) {
    memcpy(text, probe, length);
  } else {
    (void)vsnprintf(text, length + 1, format, again);
  }
  va_end(again);
  return text;
}

void pg_arena_free(pg_arena *arena) {
  while (arena->chunk) {
    struct pg_chunk *previous = arena->chunk->previous;
    free(arena->chunk);
    arena->chunk = previous;
  }
}

void *pg_grow(pg_arena *arena, void *items, size_t count, size_t item_size) {
  if (!items) return pg_alloc(arena, FIRST_CAPACITY * item_size);
  /* Capacities are powers of two, so the count alone tells when a list is full. */
  const bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
  return full ? memcpy(pg_alloc(arena, 2 * count * item_size), items, count * item_size) : items;
}
