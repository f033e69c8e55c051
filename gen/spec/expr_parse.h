/* The language of rules: C's integer expressions, with min(a, b), max(a, b) and known(a). */
#ifndef PG_EXPR_PARSE_H
#define PG_EXPR_PARSE_H

#include "base/error.h"
#include "spec/scope.h"

/* Returns `text` folded against the fields of `scope`, or NULL. Whether it parses depends on the
 * names in the scope, not on their values. */
const pg_expr *pg_parse_expr(pg_arena *arena, const char *text, const pg_scope *scope,
                             pg_error *error);

#endif
