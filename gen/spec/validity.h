/* Validity: the runtime's rules for shapes, folded against a pool. */
#ifndef PG_VALIDITY_H
#define PG_VALIDITY_H

#include "spec/rule.h"

/* `scope` has a geometry's fields. Each condition that is left relies on those before it. */
pg_verdict pg_validity_of(pg_arena *arena, const pg_scope *scope);

#endif
