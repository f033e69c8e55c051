/* The `vectors` and `helpers` of a target description. */
#ifndef PG_VECTOR_SCHEMA_H
#define PG_VECTOR_SCHEMA_H

#include "script/schema.h"
#include "spec/target.h"

/* Adds to the helpers that `target` has. */
void pg_read_helpers(const pg_schema *s, pg_target *target);

/* Reads the description's vectors, then those of `plain`, whose table lies below it on the stack.
 * Checks every placeholder and reference to a helper. */
void pg_read_vectors(const pg_schema *s, const pg_schema *plain, pg_target *target);

#endif
