/* Whole files, in the folder that each case has. */
#ifndef COUNT_FILES_H
#define COUNT_FILES_H

#include "layer.h"
#include "support.h"

/* The path of a file in the case's folder, which "" names itself; the caller frees. */
PRINTF_LIKE(3) char *case_file(const char *folder, const layer *l, const char *format, ...);

/* Reads a file, with a null byte after it, and removes it so that no later run finds it. Returns
 * NULL if it is missing; the caller frees. Both functions free `path`. */
char *take_file(char *path, size_t *bytes);
void put_file(char *path, const void *data, size_t bytes);

#endif
