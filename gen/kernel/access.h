/* Loads and stores of whole and partial vectors, by the cheapest means that stays in the span. */
#ifndef PG_ACCESS_H
#define PG_ACCESS_H

#include "kernel/builder.h"

/* `count` elements at `pointer + index`; at most a vector's worth, and none only if it masks. */
typedef struct {
  const pg_pointer *pointer;
  const pg_expr *index, *count;
} pg_place;

/* Returns the vector whose loads serve `vector`: itself, or the one that it widens. */
const pg_vector *pg_loader_of(const pg_vector *vector);

/* The lanes past `count` are undefined. */
pg_value *pg_load(pg_builder *b, const pg_vector *vector, pg_place place, const char *hint);

typedef struct {
  int64_t stride;
  int64_t phase; /* Each element's place in a group of `stride` that may all be read; or -1. */
} pg_spacing;

/* As pg_load, from elements that lie apart. */
pg_value *pg_load_every(pg_builder *b, const pg_vector *vector, pg_place place, pg_spacing spacing,
                        const char *hint);

/* May also overwrite up to `spare` elements after the place, inside the span. */
void pg_store(pg_builder *b, pg_place place, pg_value *value, int64_t spare);

#endif
