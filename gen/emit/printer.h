/* The printer: a statement tree as readable C. It owns names, braces and indentation. */
#ifndef PG_PRINTER_H
#define PG_PRINTER_H

#include "emit/helpers.h"
#include "kernel/tree.h"

/* Appends the kernel as a static function called `name`. One that watches for NaNs has its two
 * forms before it, as NAME_exact and NAME_bare. */
void pg_print_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                     const pg_kernel *kernel, const char *name);

/* Returns ", TYPE n, TYPE h" for the open dimensions, in the layout's order. Each name follows
 * `before`, which may also be empty or "p->". */
const char *pg_open_dimensions(pg_arena *arena, const pg_pool *pool, const char *before);

/* Returns ", TYPEindices" if the pool has indices, and else nothing. */
const char *pg_indices_text(pg_arena *arena, const pg_pool *pool, const char *type);

/* Return what a kernel takes after `out`, and the same from a poolgen_problem `p`. */
const char *pg_kernel_parameters(pg_arena *arena, const pg_pool *pool);
const char *pg_kernel_arguments(pg_arena *arena, const pg_pool *pool);

/* Returns what follows those, if the pool runs in parts. */
const char *pg_part_parameters(const pg_pool *pool);

/* Declares, at the top level of a function, the sizes that expressions need. */
typedef struct {
  pg_text *out;
  const pg_geometry *geometry;
  const char *dimensions_from; /* "p->" to read arguments; NULL if they are parameters. */
  PG_LIST(const pg_symbol *) declared;
} pg_sizes;

/* A visitor for pg_each_symbol, whose context is a pg_sizes. */
void pg_declare_size(pg_symbol *symbol, void *context);

#endif
