#include "workspace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"
#include "support/files.h"

static char *temporary_folder; /* An exit handler takes no argument. */

static void remove_temporary_folder(void) { remove_folder(temporary_folder); }

const char *open_workspace(const char *keep_folder) {
  if (keep_folder) {
    make_folder(keep_folder);
    return keep_folder;
  }
  const char *parent = getenv("TMPDIR");
  temporary_folder = format("%s/poolgen-bench-XXXXXX", parent && *parent ? parent : P_tmpdir);
  if (!mkdtemp(temporary_folder))
    die(EXIT_FAILURE, "cannot create %s: %s", temporary_folder, strerror(errno));
  atexit(remove_temporary_folder);
  return temporary_folder;
}
