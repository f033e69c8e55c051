#include "emit/helpers.h"

#include <string.h>

#include "base/c_text.h"
#include "base/words.h"

/* Returns the length of a helper's head, from `start` up to its body, or 0 unless it is just one
 * function, after any comment, that can be called before it is defined. */
static size_t find_head(const char *text, const char **start) {
  const char *comment_end = strncmp(text, "/*", 2) == 0 ? strstr(text, "*/") : NULL;
  *start = comment_end ? comment_end + 2 + strspn(comment_end + 2, " \n") : text;
  const size_t length = strcspn(*start, "{;#=");
  const bool is_function =
      strncmp(*start, "static inline ", strlen("static inline ")) == 0 &&
      strncmp(*start, "static inline auto", strlen("static inline auto")) != 0 &&
      strncmp(*start + length - 2, ") {", 3) == 0 && text[strlen(text) - 1] == '}';
  return is_function ? length - 1 : 0;
}

static const pg_helper *helper_at(const pg_helpers *helpers, const char *reference) {
  return pg_find_helper(helpers->target, reference + 1, pg_identifier_length(reference + 1));
}

/* Notes that the first `length` characters of `code` come before the helpers' definitions. */
static void declare_those_in(pg_helpers *helpers, const char *code, size_t length) {
  for (const char *at = strchr(code, '@'); at && at < code + length; at = strchr(at + 1, '@')) {
    const pg_helper *helper = helper_at(helpers, at);
    PG_EACH(used, helpers->used) {
      if (used->helper != helper || used->is_declared) continue;
      used->is_declared = true;
      const char *start;
      const size_t head = find_head(helper->text, &start);
      declare_those_in(helpers, head ? start : helper->text, head ? head : strlen(helper->text));
    }
  }
}

static const char *linked(pg_arena *arena, pg_helpers *helpers, const char *code) {
  pg_text text = pg_text_new(arena);
  for (;;) {
    const size_t plain = strcspn(code, "@");
    pg_append_bytes(&text, code, plain);
    if (!code[plain]) return text.data;
    const pg_helper *helper = helper_at(helpers, code + plain);
    const char *name = pg_format(arena, "%s_%s", helpers->prefix, helper->name);
    if (pg_find(helpers->names, name) < 0) {
      PG_PUSH(helpers->arena, helpers->names, pg_copy(helpers->arena, name, strlen(name)));
      /* It must stop the compiler before any prototype names a type that is missing. */
      const bool is_guard = strstr(helper->text, "#error") != NULL;
      const pg_used_helper used = {helper, linked(helpers->arena, helpers, helper->text),
                                   .is_declared = is_guard};
      PG_PUSH(helpers->arena, helpers->used, used);
    }
    pg_append(&text, name);
    code += plain + 1 + strlen(helper->name);
  }
}

const char *pg_link_helpers(pg_arena *arena, pg_helpers *helpers, const char *code) {
  if (!strchr(code, '@')) return code;
  const char *text = linked(arena, helpers, code);
  declare_those_in(helpers, code, strlen(code));
  return text;
}

/* Helpers that are functions start with "static"; they need the target's instructions too. */
static void define(pg_text *out, const char *attribute, const char *text) {
  const char *function = attribute ? strstr(text, "static ") : NULL;
  const int lead = function ? (int)(function - text) : 0;
  pg_appendf(out, "\n%.*s", lead, text);
  if (function) pg_appendf(out, "%s\n", attribute);
  pg_appendf(out, "%s\n", text + lead);
}

static const char *attribute_of(const pg_helpers *helpers, const pg_used_helper *used) {
  const char *own = helpers->target->attribute;
  if (!used->may_be_unused) return own;
  return pg_format(helpers->arena, "__attribute__((unused))%s%s", own ? " " : "", own ? own : "");
}

void pg_declare_helpers(pg_text *out, const pg_helpers *helpers) {
  const char *attribute = helpers->target->attribute, *gap = "\n";
  PG_EACH(used, helpers->used) {
    if (!used->is_declared) continue;
    const char *start;
    const size_t head = find_head(used->text, &start);
    if (head) {
      pg_appendf(out, "%s%s%s%.*s;\n", gap, attribute ? attribute : "", attribute ? "\n" : "",
                 (int)head, start);
    } else {
      define(out, attribute_of(helpers, used), used->text);
    }
    gap = head ? "" : "\n";
  }
}

void pg_define_helpers(pg_text *out, const pg_helpers *helpers) {
  PG_EACH(used, helpers->used) {
    const char *start;
    if (!used->is_declared || find_head(used->text, &start))
      define(out, attribute_of(helpers, used), used->text);
  }
}
