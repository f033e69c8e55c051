/* The x86 targets: which this processor runs, and how the peers are held to the same instructions.
 */
#ifndef BENCH_EXTENSION_H
#define BENCH_EXTENSION_H

#include <stdbool.h>

typedef enum {
  SSE4,
  AVX2,
  AVX512,
  AVX512_VBMI,
  EXTENSION_COUNT,
  NO_EXTENSION = EXTENSION_COUNT
} extension;

typedef struct {
  const char *target;
  const char *name;
  const char
      *flag_against_later; /* Takes later extensions out of -march=native; NULL if none are. */
} extension_facts;
extern const extension_facts extensions[EXTENSION_COUNT];

/* NO_EXTENSION for any other target, whose peers use the whole processor. */
extension extension_of(const char *target);

bool processor_has(extension e);

/* Returns NULL if the peers of that target are not held back. */
const char *flag_against_later(const char *target);

#endif
