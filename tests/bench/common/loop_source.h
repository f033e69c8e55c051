/* Describing a case to the constant-shape loop, kernels/loop.c. */
#ifndef BENCH_LOOP_SOURCE_H
#define BENCH_LOOP_SOURCE_H

#include "command.h"

/* What the loop lacks for this layer, or NULL. */
const char *missing_from_loop(const layer *l);

/* Gives a compiler the loop, with the case as its macros. */
void add_loop_source(command *c, const layer *l);

#endif
