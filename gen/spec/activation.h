/* Which of the activations that frameworks fuse into a pool its clamp is. */
#ifndef PG_ACTIVATION_H
#define PG_ACTIVATION_H

#include "spec/pool.h"

typedef enum { PG_NO_ACTIVATION, PG_RELU, PG_RELU1, PG_RELU6, PG_OTHER_CLAMP } pg_activation;
extern const char *const pg_activation_names[];

/* A maximum that does not requantise keeps no scale or zero point. Its clamp is taken for a ReLU
 * from the lower code, or for a ReLU6 if it also has an upper one. */
pg_activation pg_activation_of(const pg_pool *pool);

#endif
