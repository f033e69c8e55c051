/* The results in tests/vectors, recorded from other frameworks. */
#ifndef RECORDING_H
#define RECORDING_H

#include "support/pool_case.h"
#include "support/text.h"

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

/* The path of each file, from the scratch folder. */
words recording_files(void);
/* The file must not be empty. */
recordings load_recordings(const char *path);

#endif
