/* Timing a contest so that the machine's drift falls on every contender alike. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "contest.h"

enum { MAX_ROUNDS = 999 };

/* Sets each contender's time per call: the median over `rounds` rounds, each in a new order. */
void time_contest(contest *c, size_t rounds);

#endif
