/* Stands in for libFuzzer: gives a target each file that is named. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(argv[i], "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    if (size <= 0 || fseek(file, 0, SEEK_SET) != 0) {
      (void)fprintf(stderr, "%s is missing or empty\n", argv[i]);
      abort();
    }
    uint8_t *data = malloc((size_t)size); /* No more, so that a sanitizer sees any overrun. */
    require(data && fread(data, (size_t)size, 1, file) == 1, "cannot read %s", argv[i]);
    (void)fclose(file);
    (void)fprintf(stderr, "%s\n", argv[i]);
    LLVMFuzzerTestOneInput(data, (size_t)size);
    free(data);
  }
  return 0;
}
