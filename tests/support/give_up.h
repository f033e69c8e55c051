/* The one use that text.c and pool_flags.c have for Criterion, so that the benchmark can link them
 * without it. */
#ifndef GIVE_UP_H
#define GIVE_UP_H

/* Fails the test, or ends the benchmark. */
_Noreturn void give_up(const char *message);

#endif
