/* For test programs: calls a split pool with exactly the scratch that it asks for. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include <stdlib.h>
#include <string.h>

#define WITH_SCRATCH(bytes, call)                                                                  \
  do {                                                                                             \
    static unsigned char scratch[(bytes) + 1] __attribute__((aligned(64)));                        \
    memset(scratch, 0x7b, sizeof scratch);                                                         \
    call;                                                                                          \
    if (scratch[bytes] != 0x7b) abort();                                                           \
  } while (0)

/* For a size that is known only at run time. */
#define RETURN_WITH_SCRATCH(bytes, call)                                                           \
  const size_t size = (bytes);                                                                     \
  unsigned char *scratch = (unsigned char *)malloc(size + 1);                                      \
  if (!scratch) abort();                                                                           \
  memset(scratch, 0x7b, size + 1);                                                                 \
  const int status = call;                                                                         \
  if (scratch[size] != 0x7b || (status != 0) != (size == 0)) abort();                              \
  free(scratch);                                                                                   \
  return status

#endif
