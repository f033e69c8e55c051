/* The table of folders in docs/architecture.md is the order in which they may include each other.
 */
#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>

static words listed_folders(void) {
  static const char row_start[] = "| `gen/";
  const words lines = split(read_file(PROJECT_ROOT "/docs/architecture.md"), "\n");
  words folders = {0};
  for (size_t i = 0; i < lines.count; i++) {
    if (starts_with(lines.items[i], row_start))
      words_add(&folders, text_before(lines.items[i] + strlen(row_start), "`"));
  }
  return folders;
}

/* Returns how many includes name a folder of the generator. */
static size_t check_includes(const char *path, words folders, words allowed) {
  const bool may_see_lua = strcmp(allowed.items[allowed.count - 1], "script") == 0;
  const words lines = split(read_file(path), "\n");
  size_t count = 0;
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i];
    if (!starts_with(line, "#include ")) continue;
    const char *first = split(line, " \"</").items[1];
    count += words_have(folders, first);
    cr_expect(!contains(line, "..") && words_have(allowed, first) == words_have(folders, first),
              "%s: %s runs the wrong way", path, line);
    cr_expect(may_see_lua || !(starts_with(first, "lua") || starts_with(first, "lauxlib")),
              "%s: only gen/script sees Lua", path);
  }
  return count;
}

Test(manual, includes_run_one_way) {
  const words folders = listed_folders();
  cr_expect_eq(matching_paths(PROJECT_ROOT "/gen/*/").count, folders.count,
               "the table lacks a folder");
  words allowed = {0};
  for (size_t i = 0; i < folders.count; i++) {
    words_add(&allowed, folders.items[i]);
    size_t includes = 0;
    for (int is_nested = 0; is_nested < 2; is_nested++) {
      const words paths = matching_paths(
          format(PROJECT_ROOT "/gen/%s/%s*.[ch]", folders.items[i], is_nested ? "*/" : ""));
      for (size_t j = 0; j < paths.count; j++)
        includes += check_includes(paths.items[j], folders, allowed);
    }
    cr_expect_gt(includes, 0, "gen/%s has no code", folders.items[i]);
  }
}
