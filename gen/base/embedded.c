#include "base/embedded.h"

#include <assert.h>
#include <string.h>

const pg_embedded_file *pg_find_embedded(const char *path) {
  for (const pg_embedded_file *file = pg_embedded_files; file->path; file++) {
    if (strcmp(file->path, path) == 0) return file;
  }
  return NULL;
}

const char *pg_embedded_text(const char *path) {
  const pg_embedded_file *file = pg_find_embedded(path);
  assert(file);
  return file->text;
}

const char *pg_embedded_part(pg_arena *arena, const char *path, const char *start,
                             const char *end) {
  const char *part = strstr(pg_embedded_text(path), start);
  return end ? pg_copy(arena, part, (size_t)(strstr(part, end) - part)) : part;
}

pg_strings pg_embedded_names(pg_arena *arena, const char *folder) {
  pg_strings names = {0};
  const size_t length = strlen(folder);
  for (const pg_embedded_file *file = pg_embedded_files; file->path; file++) {
    if (strncmp(file->path, folder, length) != 0 || file->path[length] != '/') continue;
    const char *name = file->path + length + 1;
    if (!strchr(name, '/')) PG_PUSH(arena, names, pg_copy(arena, name, strcspn(name, ".")));
  }
  return names;
}
