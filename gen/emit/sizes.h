/* Declaring, once each and at the top level of a function, the sizes that its expressions name. */
#ifndef PG_SIZES_H
#define PG_SIZES_H

#include "base/text.h"
#include "kernel/tree.h"

typedef struct {
  pg_text *out;
  const pg_geometry *geometry;
  const char *dimensions_from; /* "p->" to read arguments; NULL if they are parameters. */
  PG_LIST(const pg_symbol *) declared;
} pg_sizes;

/* `e` may be NULL. */
void pg_declare_sizes(pg_sizes *sizes, const pg_expr *e);
void pg_declare_block_sizes(pg_sizes *sizes, pg_block block);

/* Declares what `e` needs, and returns it as C. */
const char *pg_declared_text(pg_sizes *sizes, const pg_expr *e);

#endif
