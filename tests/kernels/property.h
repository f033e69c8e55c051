/* The two settings of every property test. */
#ifndef PROPERTY_H
#define PROPERTY_H

#include "kernels/driver/random.h"

#include <stddef.h>

/* From POOLGEN_TEST_SEED (default 1) and the test's name, so that no two tests draw alike. */
rng property_source(void);

/* POOLGEN_TEST_COUNT, or else `usual`. */
size_t property_count(size_t usual);
/* Whether it is set. Tests with a list of cases then take them all. */
bool property_is_deep(void);

#endif
