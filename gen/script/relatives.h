/* The keys by which a vector of a target description names others. */
#ifndef PG_RELATIVES_H
#define PG_RELATIVES_H

#include "script/schema.h"

/* Reads one of `vectors` again, once the pg_target in `context` holds them all. */
void pg_read_relatives(const pg_schema *s, void *context);

#endif
