/* The flags that say what a pool's values stand for: scales, rounding and the clamp. */
#ifndef PG_QUANTISATION_FLAGS_H
#define PG_QUANTISATION_FLAGS_H

#include "import/flag_values.h"

/* In the order of pg_framework_names. */
typedef enum {
  PG_LIKE_PYTORCH,
  PG_LIKE_ONNX,
  PG_LIKE_TFLITE,
  PG_LIKE_TIMVX,
  PG_LIKE_NONE
} pg_framework;

/* The pool must have its op, its type and its windows. */
bool pg_read_quantisation(const pg_flag_reader *r, pg_framework like);

#endif
