#include "script/shared_helpers.h"

#include <string.h>

#include "base/c_text.h"
#include "base/embedded.h"

/* A definition is a paragraph. Its name is the last before its parameters, if it has any. */
static pg_helper helper_of(pg_arena *arena, const char *definition) {
  static const char prefix[] = "poolgen_";
  pg_text text = pg_text_new(arena);
  for (const char *at; (at = strstr(definition, prefix)); definition = at + strlen(prefix))
    pg_appendf(&text, "%.*s@", (int)(at - definition), definition);
  pg_append(&text, definition);
  const char *name = strchr(text.data, '@');
  name += strcspn(name, "(");
  while (name[-1] != '@') name--;
  const size_t length = pg_identifier_length(name);
  return (pg_helper){pg_copy(arena, name, length), text.data, length};
}

void pg_add_runtime_helpers(pg_arena *arena, pg_target *target) {
  static const char *const paths[] = {"pasted/plain/halves.h", "pasted/plain/ratio.h",
                                      "pasted/plain/mean_terms.h"};
  for (size_t i = 0; i < PG_COUNT(paths); i++) {
    const char *gap = strstr(pg_embedded_part(arena, paths[i], "#define", NULL), "\n\n");
    for (const char *next; (next = strstr(gap + 2, "\n\n")); gap = next) {
      const char *definition = pg_copy(arena, gap + 2, (size_t)(next - gap - 2));
      PG_PUSH(arena, target->helpers, helper_of(arena, definition));
    }
  }
}
