/* Ending on an error without naming Criterion, so that the benchmarks can share these helpers. */
#ifndef GIVE_UP_H
#define GIVE_UP_H

/* Fails the test, or ends the benchmark. */
_Noreturn void give_up(const char *message);

#endif
