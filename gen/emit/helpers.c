#include "emit/helpers.h"

#include <string.h>

#include "base/c_text.h"
#include "base/embedded.h"
#include "base/words.h"

static void append_linked(pg_text *text, pg_helpers *helpers, const char *code);

/* Helpers that are functions start with "static"; they need the target's instructions too. */
static void define(pg_helpers *helpers, const pg_helper *helper) {
  pg_text text = pg_text_new(helpers->definitions.arena);
  append_linked(&text, helpers, helper->text);
  const char *attribute = helpers->target->attribute;
  const char *function = attribute ? strstr(text.data, "static ") : NULL;
  const int lead = function ? (int)(function - text.data) : 0;
  pg_appendf(&helpers->definitions, "\n%.*s", lead, text.data);
  if (function) pg_appendf(&helpers->definitions, "%s\n", attribute);
  pg_appendf(&helpers->definitions, "%s\n", text.data + lead);
}

static void append_linked(pg_text *text, pg_helpers *helpers, const char *code) {
  pg_arena *lasting = helpers->definitions.arena;
  for (;;) {
    const size_t plain = strcspn(code, "@");
    pg_append_bytes(text, code, plain);
    if (!code[plain]) return;
    code += plain + 1;
    const size_t length = pg_identifier_length(code);
    const pg_helper *helper = pg_find_helper(helpers->target, code, length);
    const char *name = pg_format(text->arena, "%s_%s", helpers->prefix, helper->name);
    if (pg_find(helpers->names, name) < 0) {
      PG_PUSH(lasting, helpers->names, pg_copy(lasting, name, strlen(name)));
      define(helpers, helper);
    }
    pg_append(text, name);
    code += length;
  }
}

const char *pg_link_helpers(pg_arena *arena, pg_helpers *helpers, const char *code) {
  pg_text text = pg_text_new(arena);
  append_linked(&text, helpers, code);
  return text.data;
}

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
  return (pg_helper){pg_copy(arena, name, pg_identifier_length(name)), text.data};
}

void pg_add_runtime_helpers(pg_arena *arena, pg_target *target) {
  static const char *const paths[] = {"runtime/plain/halves.h", "runtime/plain/mean_terms.h"};
  for (size_t i = 0; i < PG_COUNT(paths); i++) {
    const char *gap = strstr(pg_embedded_part(arena, paths[i], "#define", NULL), "\n\n");
    for (const char *next; (next = strstr(gap + 2, "\n\n")); gap = next) {
      const char *definition = pg_copy(arena, gap + 2, (size_t)(next - gap - 2));
      PG_PUSH(arena, target->helpers, helper_of(arena, definition));
    }
  }
}
