#include "emit/code_size.h"

/* A compiler adds a frame, spills, addresses and constants to the operations that are counted. */
static const double MARGIN = 3, BYTES_PER_KERNEL = 64;

double pg_code_size(const pg_row *row) { return BYTES_PER_KERNEL + MARGIN * row->cost.code_bytes; }
