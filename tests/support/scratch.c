/* The part of files.h that only a test can use. */
#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

void enter_scratch_folder(void) {
  const char *folder =
      format("%s/%s.%s", SCRATCH_ROOT, criterion_current_suite->name, criterion_current_test->name);
  if (file_exists(folder)) remove_folder(folder);
  make_folder(SCRATCH_ROOT);
  make_folder(folder);
  cr_assert(chdir(folder) == 0 && symlink(PROJECT_ROOT "/tests", "tests") == 0, "%s", folder);
}

words lua_file_names(const char *folder) {
  const words paths = matching_paths(format("tests/../%s/*.lua", folder));
  cr_assert_gt(paths.count, 0, "%s/ holds no Lua file", folder);
  words names = {0};
  for (size_t i = 0; i < paths.count; i++) {
    words_add(&names, split(strrchr(paths.items[i], '/'), "/.").items[0]);
  }
  return names;
}
