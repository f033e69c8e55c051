/* Scopes: the fields that a rule can name. */
#ifndef PG_SCOPE_H
#define PG_SCOPE_H

#include "spec/expr.h"

typedef struct {
  const char *name;
  const pg_expr *value;
  const char *shown;          /* The value's spelling in messages, if it is not a number. */
  bool is_keyword;            /* A name for a constant, such as `nhwc`. */
  const char *const *choices; /* The words that it can equal, if it is no number; with - for _. */
} pg_field;

typedef struct pg_scope {
  PG_LIST(pg_field) fields;
  const struct pg_scope *outer;
} pg_scope;

/* Returns NULL if there is no such field. */
const pg_field *pg_scope_find(const pg_scope *scope, const char *name);
pg_strings pg_scope_names(pg_arena *arena, const pg_scope *scope);

typedef PG_LIST(const pg_field *) pg_mentions;

/* Returns each mention of a field, but not of a keyword, in a rule's `text`, which may be NULL. */
pg_mentions pg_fields_in(pg_arena *arena, const char *text, const pg_scope *scope);

#endif
