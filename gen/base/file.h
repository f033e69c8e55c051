/* Files: reading users' text, and writing results so that a failure changes nothing. */
#ifndef PG_FILE_H
#define PG_FILE_H

#include "base/error.h"

/* Returns the text of `path` ("-" is standard input) without any byte-order mark, or NULL. */
char *pg_read_text(pg_arena *arena, const char *path, pg_error *error);

typedef struct {
  const char *path; /* NULL for standard output. */
  const char *text;
} pg_output;

/* Writes every output. Regular files are replaced only after all were written in full. */
bool pg_write_outputs(pg_arena *arena, const pg_output *outputs, size_t count, pg_error *error);
bool pg_write_output(pg_arena *arena, const char *path, const char *text, pg_error *error);

/* Fails now if writing to `path` is sure to fail later. */
bool pg_check_writable(pg_arena *arena, const char *path, pg_error *error);

/* Whether two paths name one regular file, which need not exist yet. */
bool pg_same_file(pg_arena *arena, const char *a, const char *b);

/* Returns the part of `path` after its last slash. */
const char *pg_file_name(const char *path);

#endif
