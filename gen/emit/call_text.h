/* Calls as C: a target's pattern with its placeholders filled in. */
#ifndef PG_CALL_TEXT_H
#define PG_CALL_TEXT_H

#include "kernel/tree.h"

/* Leaves references to helpers (@name) as they are. */
const char *pg_call_text(pg_arena *arena, const pg_call *call);

#endif
