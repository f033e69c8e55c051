/* The reader of ONNX files. */
#include "fuzz/fuzz.h"
#include "import/onnx/onnx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_model(pg_read_onnx, data, size);
}
