#include "onnx/stored_tensor.h"

#include "onnx/wire.h"
#include "support/files.h"

#include <stdlib.h>

Onnx__Tensor *stored_tensor(const char *test_case, const char *role, size_t index) {
  const char *path = format("%s/test_data_set_0/%s_%zu.pb", test_case, role, index);
  if (!file_exists(path)) return NULL;
  const message file = load_message(path);
  Onnx__Tensor *tensor = onnx__tensor__unpack(NULL, file.size, file.bytes);
  free(file.bytes);
  return tensor;
}
