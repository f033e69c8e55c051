/* The printer: a statement tree as readable C. It owns names, braces and indentation. */
#ifndef PG_PRINTER_H
#define PG_PRINTER_H

#include "emit/helpers.h"
#include "kernel/tree.h"

/* Appends the kernel as a static function called `name`. One that watches for NaNs has its two
 * forms before it, as NAME_exact and NAME_bare. */
void pg_print_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                     const pg_kernel *kernel, const char *name);

#endif
