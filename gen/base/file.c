#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/text.h"

char *pg_read_text(pg_arena *arena, const char *path, pg_error *error) {
  FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
  pg_text text = pg_text_new(arena);
  while (file && !feof(file) && !ferror(file) && text.length <= PG_MAX_TEXT_BYTES) {
    char block[BUFSIZ];
    pg_append_bytes(&text, block, fread(block, 1, sizeof block, file));
  }
  const int cause = !file || ferror(file) ? errno : 0;
  if (file && file != stdin) (void)fclose(file);

  if (cause) {
    pg_bad_input(error, "cannot read '%s': %s", path, strerror(cause));
  } else if (strlen(text.data) != text.length) {
    pg_bad_input(error, "'%s' is not UTF-8 text: it is binary, or was saved as UTF-16", path);
  } else if (text.length > PG_MAX_TEXT_BYTES) {
    pg_bad_input(error, "'%s' is larger than %d bytes", path, PG_MAX_TEXT_BYTES);
  } else {
    return text.data + (strncmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
  }
  return NULL;
}

const char *pg_file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static const char *folder_of(pg_arena *arena, const char *path) {
  return pg_format(arena, "%.*s.", (int)(pg_file_name(path) - path), path);
}

/* Follows links, so that writing a file leaves the links to it intact, even if it is new. */
static const char *resolve(pg_arena *arena, const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real)) return pg_format(arena, "%s", real);
  const int linked = errno == ENOENT ? (int)readlink(path, real, sizeof real) : 0;
  if (linked > 0) {
    const int folder = *real == '/' ? 0 : (int)(pg_file_name(path) - path);
    return resolve(arena, pg_format(arena, "%.*s%.*s", folder, path, linked, real));
  }
  if (!realpath(folder_of(arena, path), real)) return path;
  return pg_format(arena, "%s/%s", real, pg_file_name(path));
}

/* Devices and pipes cannot be replaced, only written to. */
static bool is_stream(const char *path) {
  struct stat status;
  return !path || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool pg_same_file(pg_arena *arena, const char *a, const char *b) {
  return !is_stream(a) && !is_stream(b) && strcmp(resolve(arena, a), resolve(arena, b)) == 0;
}

static bool refuse_write(const char *path, pg_error *error) {
  return path ? pg_bad_input(error, "cannot write '%s': %s", path, strerror(errno))
              : pg_bad_input(error, "cannot write to standard output: %s", strerror(errno));
}

bool pg_check_writable(pg_arena *arena, const char *path, pg_error *error) {
  if (!path) return true;
  const char *folder = folder_of(arena, resolve(arena, path));
  if (access(pg_format(arena, "%s/.", path), F_OK) == 0) {
    errno = EISDIR;
  } else if ((access(path, W_OK) == 0 || errno == ENOENT) &&
             (is_stream(path) || access(folder, W_OK) == 0)) {
    return true;
  }
  return refuse_write(path, error);
}

static bool write_all(int file, const char *text) {
  for (size_t left = strlen(text); left;) {
    const ssize_t written = write(file, text, left);
    if (written < 0) return false;
    text += written;
    left -= (size_t)written;
  }
  return true;
}

static bool write_and_close(int file, const char *text) {
  if (file < 0) return false;
  const bool written = write_all(file, text);
  return close(file) == 0 && written;
}

/* If the shell has sent standard output to a file, cuts that back to how it was `before`. */
static void take_back_output(const struct stat *before) {
  if (S_ISREG(before->st_mode) && ftruncate(STDOUT_FILENO, before->st_size) == 0)
    (void)lseek(STDOUT_FILENO, 0, SEEK_END);
}

static mode_t permissions_for(const char *path) {
  struct stat status;
  if (stat(path, &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/* Writes a copy beside `path`. Sets `draft` to its name as soon as it exists. */
static bool write_draft(pg_arena *arena, const char *path, const char *text, const char **draft) {
  if (access(path, W_OK) != 0 && errno != ENOENT) return false;
  char *name = pg_format(arena, "%s.XXXXXX", path);
  const int descriptor = mkstemp(name);
  if (descriptor < 0) return false;
  *draft = name;
  return write_and_close(descriptor, text) && chmod(name, permissions_for(path)) == 0;
}

bool pg_write_outputs(pg_arena *arena, const pg_output *outputs, size_t count, pg_error *error) {
  /* Steps that can be undone come first. */
  enum { DRAFTS, STREAMS, STANDARD_OUTPUT, RENAMES, STEPS };
  const char **drafts = pg_alloc(arena, count * sizeof *drafts);
  struct stat before = {0}; /* Of standard output, once that is written to. */
  for (int step = 0; step < STEPS; step++) {
    for (size_t i = 0; i < count; i++) {
      const char *path = outputs[i].path;
      bool done = true;
      if (step == DRAFTS && !is_stream(path)) {
        done = write_draft(arena, resolve(arena, path), outputs[i].text, &drafts[i]);
      } else if (step == (path ? STREAMS : STANDARD_OUTPUT) && !drafts[i]) {
        if (!path && !before.st_mode) (void)fstat(STDOUT_FILENO, &before);
        done = path ? write_and_close(open(path, O_WRONLY), outputs[i].text)
                    : write_all(STDOUT_FILENO, outputs[i].text);
      } else if (step == RENAMES && drafts[i]) {
        done = rename(drafts[i], resolve(arena, path)) == 0;
      }
      if (done) continue;
      refuse_write(path, error);
      take_back_output(&before);
      for (size_t j = 0; j < count; j++) {
        if (drafts[j]) (void)remove(drafts[j]);
      }
      return false;
    }
  }
  return true;
}

bool pg_write_output(pg_arena *arena, const char *path, const char *text, pg_error *error) {
  return pg_write_outputs(arena, &(pg_output){path, text}, 1, error);
}
