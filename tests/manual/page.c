#include "manual/page.h"

#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#define FENCE "```"

page read_page(const char *path) {
  page result = {.path = path};
  code_block *open = NULL;
  const words lines = split(read_file(format(PROJECT_ROOT "/%s", path)), "\n");
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i];
    const char *indented = line + strspn(line, " >");
    cr_assert(!starts_with(indented, "~~~"), "%s: fence blocks with " FENCE, path);
    if (!starts_with(indented, FENCE)) {
      if (open) open->text = format("%s%s\n", open->text, line);
      if (!open) words_add(&result.prose, line);
    } else if (open) {
      open = NULL;
    } else {
      result.blocks = resized(result.blocks, result.block_count + 1, sizeof *result.blocks);
      open = &result.blocks[result.block_count++];
      *open = (code_block){.language = indented + strlen(FENCE), .text = ""};
    }
  }
  cr_assert_null(open, "%s: a block is not closed", path);
  return result;
}

words manual_paths(void) {
  const words docs = matching_paths(PROJECT_ROOT "/docs/*.md");
  cr_assert_gt(docs.count, 0);
  words paths = {0};
  words_add(&paths, "README.md");
  for (size_t i = 0; i < docs.count; i++) words_add(&paths, docs.items[i] + sizeof PROJECT_ROOT);
  return paths;
}

const char *block_with(const char *path, const char *part) {
  const page source = read_page(path);
  for (size_t i = 0; i < source.block_count; i++) {
    if (contains(source.blocks[i].text, part)) return source.blocks[i].text;
  }
  cr_assert_fail("%s has no block with %s", path, part);
  return "";
}

const char *installing_commands(void) { return block_with("docs/cmake.md", "cpack"); }

void imitate_project(void) {
  make_folder("build");
  cr_assert(symlink(POOLGEN_PATH, "build/poolgen") == 0 &&
            symlink(PROJECT_ROOT "/examples", "examples") == 0 &&
            symlink(PROJECT_ROOT "/runtime", "runtime") == 0);
}
