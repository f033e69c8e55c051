/* The results in tests/vectors, recorded from other frameworks. */
#ifndef RECORDING_H
#define RECORDING_H

#include "support/pool_case.h"

typedef struct {
  const char *name;
  pool_case spec;
  ref_shape output_shape;
  const void *input, *output; /* In the pool's type. */
  const int64_t *indices;     /* NULL unless the pool gives them. */
  double tolerance;
} recording;

typedef struct {
  recording *items;
  size_t count;
} recordings;

/* Loads tests/vectors/`name`.jsonl, which must not be empty. */
recordings load_recordings(const char *name);
/* Those of every file. Call from the scratch folder. */
recordings load_all_recordings(void);

#endif
