/* The parts of a description that serve verdicts: its rules' sources, its snaps and its calls. */
#ifndef PG_ACCELERATOR_SCHEMA_H
#define PG_ACCELERATOR_SCHEMA_H

#include "script/schema.h"
#include "spec/target.h"

void pg_read_accelerator(const pg_schema *s, pg_target *target);

#endif
