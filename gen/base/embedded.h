/* The project's files that are compiled into the binary: templates, targets, runtime headers. */
#ifndef PG_EMBEDDED_H
#define PG_EMBEDDED_H

#include "base/arena.h"

typedef struct {
  const char *path; /* From the project's root: "targets/avx2.lua". */
  const char *text; /* Of a Lua file, this may be its bytecode. */
  size_t size;
} pg_embedded_file;

/* Sorted by path; ends with a NULL path. The build generates it. */
extern const pg_embedded_file pg_embedded_files[];

/* Returns NULL if there is no such file. */
const pg_embedded_file *pg_find_embedded(const char *path);

/* The file must exist. */
const char *pg_embedded_text(const char *path);

/* Returns the text of `path` from `start` up to `end`, or to its own end if that is NULL. The file
 * must hold them. */
const char *pg_embedded_part(pg_arena *arena, const char *path, const char *start, const char *end);

/* Returns the names, without extension, of the files directly in `folder`. */
pg_strings pg_embedded_names(pg_arena *arena, const char *folder);

#endif
