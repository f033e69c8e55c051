#include "base/depfile.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

static bool append_path(pg_text *text, const char *path, pg_error *error) {
  if (strpbrk(path, "\n\r\t;\\")) {
    return pg_bad_input(error,
                        "--depfile cannot name '%s': Make misreads a line break, tab, "
                        "semicolon or backslash",
                        path);
  }
  for (; *path; path++) {
    if (strchr(" #:", *path)) pg_append(text, "\\");
    if (*path == '$') pg_append(text, "$");
    pg_append_bytes(text, path, 1);
  }
  return true;
}

const char *pg_depfile_text(pg_arena *arena, pg_strings outputs, pg_strings inputs,
                            pg_error *error) {
  pg_text rule = pg_text_new(arena), empty_rules = pg_text_new(arena);
  PG_EACH(path, outputs) {
    if (rule.length) pg_append(&rule, " ");
    if (!append_path(&rule, *path, error)) return NULL;
  }
  pg_append(&rule, ":");
  pg_map listed = {arena, NULL};
  PG_EACH(path, inputs) {
    pg_text word = pg_text_new(arena);
    if ((*pg_map_at(&listed, *path))++) continue;
    if (!append_path(&word, *path, error)) return NULL;
    pg_appendf(&rule, " \\\n  %s", word.data);
    /* With these, Make goes on when an input has been deleted. */
    pg_appendf(&empty_rules, "%s:\n", word.data);
  }
  return pg_format(arena, "%s\n%s", rule.data, empty_rules.data);
}
