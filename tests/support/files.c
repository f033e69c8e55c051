#include "support/files.h"

#include "support/give_up.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDER_LIMIT = 16 };

static void require(bool succeeded, const char *path) {
  if (!succeeded) give_up(format("%s: %s", path, strerror(errno)));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status;
  (void)kind;
  (void)walk;
  return remove(path);
}

void remove_folder(const char *path) {
  require(nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS) == 0, path);
}

FILE *open_file(const char *path, const char *mode) {
  FILE *file = fopen(path, mode);
  require(file != NULL, path);
  return file;
}

void close_file(FILE *file) {
  const bool failed = ferror(file) != 0;
  require(fclose(file) == 0 && !failed, "closing a file");
}

char *read_bytes(FILE *file, size_t *size) {
  require(fseek(file, 0, SEEK_END) == 0, "seeking");
  const long end = ftell(file);
  require(end >= 0 && fseek(file, 0, SEEK_SET) == 0, "seeking");
  *size = (size_t)end;
  char *bytes = resized(NULL, *size + 1, 1);
  require(fread(bytes, 1, *size, file) == *size, "reading");
  bytes[*size] = '\0';
  close_file(file);
  return bytes;
}

char *read_file(const char *path) { return read_bytes(open_file(path, "rb"), &(size_t){0}); }

void write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = open_file(path, "wb");
  require(fwrite(bytes, 1, size, file) == size, path);
  close_file(file);
}

void write_file(const char *path, const char *text) { write_bytes(path, text, strlen(text)); }

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

void make_folder(const char *path) { require(mkdir(path, 0777) == 0 || errno == EEXIST, path); }

words matching_paths(const char *pattern) {
  words paths = {0};
  glob_t found;
  if (glob(pattern, 0, NULL, &found) != 0) return paths;
  for (size_t i = 0; i < found.gl_pathc; i++) words_add(&paths, format("%s", found.gl_pathv[i]));
  globfree(&found);
  return paths;
}
