#include "spec/scope.h"

#include <string.h>

#include "base/c_text.h"

const pg_field *pg_scope_find(const pg_scope *scope, const char *name) {
  for (; scope; scope = scope->outer) {
    PG_EACH(field, scope->fields) {
      /* Every rule of every candidate comes here, so most calls of strcmp are spared. */
      const bool starts_alike = field->name[0] == name[0] && field->name[1] == name[1];
      if (starts_alike && strcmp(field->name, name) == 0) return field;
    }
  }
  return NULL;
}

pg_strings pg_scope_names(pg_arena *arena, const pg_scope *scope) {
  pg_strings names = {0};
  for (; scope; scope = scope->outer) {
    PG_EACH(field, scope->fields) PG_PUSH(arena, names, field->name);
  }
  return names;
}

pg_mentions pg_fields_in(pg_arena *arena, const char *text, const pg_scope *scope) {
  pg_mentions mentions = {0};
  for (const char *at = text; at && *at;) {
    const size_t length = pg_identifier_length(at);
    const pg_field *field = length ? pg_scope_find(scope, pg_copy(arena, at, length)) : NULL;
    if (field && !field->is_keyword) PG_PUSH(arena, mentions, field);
    at += length ? length : 1;
  }
  return mentions;
}
