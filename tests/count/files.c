#include "files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cases.h"

char *case_file(const char *folder, const layer *l, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *name = text_of_list(format, arguments), *parent = case_path(folder, l, "/");
  va_end(arguments);
  char *path = text_of("%s%s", parent, name);
  free(parent);
  free(name);
  return path;
}

char *take_file(char *path, size_t *bytes) {
  FILE *file = fopen(path, "rb");
  char *data = NULL;
  if (file) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0) die(EXIT_FAILURE, "%s: %s", path, strerror(errno));
    data = resize(NULL, (size_t)status.st_size + 1, 1);
    *bytes = fread(data, 1, (size_t)status.st_size, file);
    data[*bytes] = '\0';
    fclose(file);
    remove(path);
  }
  free(path);
  return data;
}

void put_file(char *path, const void *data, size_t bytes) {
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0)
    die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
  free(path);
}
