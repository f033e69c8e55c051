/* File access that fails the test on any error. */
#ifndef FILES_H
#define FILES_H

#include "support/text.h"

#include <stdio.h>

/* Moves into an empty folder of the build tree, named after the running test and kept for
 * inspection. In it, `tests` links to the test sources, so that commands need no quoted paths. */
void enter_scratch_folder(void);

FILE *open_file(const char *path, const char *mode);
void close_file(FILE *file);
/* Reads from the start, adds a null byte that `size` does not count, and closes. */
char *read_bytes(FILE *file, size_t *size);
char *read_file(const char *path);
void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *text);
bool file_exists(const char *path);
/* It may exist already. */
void make_folder(const char *path);
void remove_folder(const char *path);
/* The sorted paths that match a glob pattern. */
words matching_paths(const char *pattern);
/* The names, without folder or extension, of the Lua files in a folder of the project. */
words lua_file_names(const char *folder);

#endif
