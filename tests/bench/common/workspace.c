#include "workspace.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support.h"

static char *temporary_folder; /* An exit handler takes no argument. */

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_temporary_folder(void) {
  nftw(temporary_folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  free(temporary_folder);
}

void make_folder(const char *path) {
  if (mkdir(path, 0777) != 0 && errno != EEXIST)
    die(EXIT_BAD_INPUT, "cannot create %s: %s", path, strerror(errno));
}

const char *open_workspace(const char *keep_folder) {
  if (keep_folder) {
    make_folder(keep_folder);
    return keep_folder;
  }
  const char *parent = getenv("TMPDIR");
  temporary_folder = text_of("%s/poolgen-bench-XXXXXX", parent && *parent ? parent : P_tmpdir);
  if (!mkdtemp(temporary_folder))
    die(EXIT_FAILURE, "cannot create %s: %s", temporary_folder, strerror(errno));
  atexit(remove_temporary_folder);
  return temporary_folder;
}
