#include "import/names.h"

#include <strings.h>

#include <ctype.h>
#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"

static const char keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw"
    " true try typedef typeid typename typeof union unsigned using virtual void volatile while xor"
    " xor_eq wchar_t char8_t char16_t char32_t ";

/* The names from the standard library that someone might well give a layer. */
static const char standard_names[] =
    " main std linux unix NULL INFINITY NAN abs ceil cos div drem erf exit exp fabs floor fmax fmin"
    " free gamma index j0 j1 jn log log2 malloc memcpy memset nan pow printf rand random remainder"
    " round select sin sqrt system tan tanh trunc y0 y1 yn offsetof isnan isinf size_t ptrdiff_t"
    " max_align_t float_t double_t aie adf ";

static bool is_listed(const char *list, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = strstr(list, name); at; at = strstr(at + 1, name)) {
    if (at[-1] == ' ' && at[length] == ' ') return true;
  }
  return false;
}

const char *pg_name_objection(pg_arena *arena, const char *name) {
  const size_t length = strlen(name);
  if (!pg_is_identifier(name)) {
    return "not a C identifier: use letters, digits and '_', and do not start with a digit";
  }
  if (length > PG_MAX_NAME_LENGTH)
    return pg_format(arena, "too long; the limit is %d characters", PG_MAX_NAME_LENGTH);
  if (is_listed(keywords, name)) return "a keyword of C or C++ is no identifier";
  const bool integer_type =
      strncmp(name + (*name == 'u'), "int", 3) == 0 && strcmp(name + length - 2, "_t") == 0;
  const bool limit =
      length > 4 &&
      (strcmp(name + length - 4, "_MAX") == 0 || strcmp(name + length - 4, "_MIN") == 0) &&
      (strstr(name, "INT") || strstr(name, "SIZE") || strstr(name, "PTRDIFF"));
  const bool reserved = name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  if (integer_type || limit || reserved || is_listed(standard_names, name)) {
    return "this identifier belongs to the C library or the compiler";
  }
  if (strncasecmp(name, "poolgen", 7) == 0 && (!name[7] || name[7] == '_')) {
    return "identifiers that start with poolgen_ belong to the runtime";
  }
  return NULL;
}

const char *pg_layer_name(pg_arena *arena, const char *prefix, size_t number,
                          const char *source_name) {
  enum { LONGEST_STEM = 40 };
  /* Converters list fused operators after a semicolon, and end a path with the operator's type. */
  const char *end = source_name + strcspn(source_name, ";");
  const char *last_slash = end;
  while (last_slash > source_name && *last_slash != '/') last_slash--;
  if (last_slash > source_name && isupper((unsigned char)last_slash[1])) end = last_slash;
  /* The end of a path says the most. */
  const char *start = end - source_name > LONGEST_STEM ? end - LONGEST_STEM : source_name;
  const char *next_slash = start > source_name ? memchr(start, '/', (size_t)(end - start)) : NULL;
  pg_text name = pg_text_new(arena);
  pg_appendf(&name, "%s%zu", prefix, number);
  bool starts_word = true;
  for (const char *at = next_slash ? next_slash : start; at < end; at++) {
    const bool is_kept = isalnum((unsigned char)*at);
    if (is_kept && starts_word) pg_append(&name, "_");
    if (is_kept) pg_append_bytes(&name, &(char){(char)tolower((unsigned char)*at)}, 1);
    starts_word = !is_kept;
  }
  return name.data;
}
