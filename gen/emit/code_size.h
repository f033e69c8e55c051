/* An estimate of a kernel's size once compiled, which errs on the high side. */
#ifndef PG_CODE_SIZE_H
#define PG_CODE_SIZE_H

#include "emit/table.h"

/* In bytes, with its constants. */
double pg_code_size(const pg_row *row);

#endif
