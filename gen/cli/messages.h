/* Standard error: failures, warnings, notes and progress. Each starts with the program's name. */
#ifndef PG_MESSAGES_H
#define PG_MESSAGES_H

#include "base/arena.h"

/* The message may have several lines. Other control codes are shown as escapes. */
PG_PRINTF(1) void pg_say(const char *format, ...);

/* On a terminal, the next line is written over it. Clear it before one that may be shorter. */
void pg_show_progress(size_t step, size_t steps, const char *name);
void pg_clear_progress(void);

#endif
