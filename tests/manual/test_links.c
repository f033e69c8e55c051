/* Every link within the project leads to a file, and to a heading that it has. */
#include "manual/page.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <string.h>

/* As GitHub makes it. */
static const char *anchor_of(const char *heading) {
  char *anchor = format("%s", heading + strspn(heading, "# "));
  char *end = anchor;
  for (const char *c = anchor; *c; c++) {
    const bool kept = isalnum((unsigned char)*c) || strchr(" -_", *c);
    if (kept) *end++ = (char)(*c == ' ' ? '-' : tolower((unsigned char)*c));
  }
  *end = '\0';
  return anchor;
}

static bool has_anchor(const char *path, const char *anchor) {
  const words lines = read_page(path).prose;
  for (size_t i = 0; i < lines.count; i++) {
    if (*lines.items[i] == '#' && strcmp(anchor_of(lines.items[i]), anchor) == 0) return true;
  }
  return false;
}

static void check_link(const char *from, const char *link) {
  if (starts_with(link, "https://")) return;
  const char *slash = strrchr(from, '/');
  const int folder = slash ? (int)(slash + 1 - from) : 0;
  const int file = (int)strcspn(link, "#");
  const char *path = file ? format("%.*s%.*s", folder, from, file, link) : from;
  const bool leads = file_exists(format(PROJECT_ROOT "/%s", path)) &&
                     (!link[file] || has_anchor(path, link + file + 1));
  cr_expect(leads, "%s: the link to %s is dead", from, link);
}

Test(manual, links) {
  words paths = manual_paths();
  words_add(&paths, "examples/README.md");
  words_add(&paths, "tests/README.md");
  words_add(&paths, "tests/vectors/README.md");
  size_t links = 0;
  for (size_t i = 0; i < paths.count; i++) {
    const words lines = read_page(paths.items[i]).prose;
    for (size_t j = 0; j < lines.count; j++) {
      for (const char *at = lines.items[j]; (at = strstr(at, "](")); links++) {
        at += strlen("](");
        check_link(paths.items[i], format("%.*s", (int)strcspn(at, ")"), at));
      }
    }
  }
  cr_expect_gt(links, paths.count);
}

Test(manual, the_readme_lists_every_page) {
  const words paths = manual_paths();
  const char *readme = read_file(PROJECT_ROOT "/README.md");
  for (size_t i = 1; i < paths.count; i++) {
    cr_expect(contains(readme, format("](%s)", paths.items[i])), "it lacks %s", paths.items[i]);
  }
}
