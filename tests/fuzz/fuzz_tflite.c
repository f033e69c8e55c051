/* TFLite models. */
#include "fuzz/fuzz.h"
#include "import/tflite/tflite.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_model(pg_read_tflite, data, size);
}
