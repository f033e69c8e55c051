/* The inputs and outputs of ONNX's own test cases. */
#ifndef STORED_TENSOR_H
#define STORED_TENSOR_H

#include <schema.pb-c.h>

/* `role` is "input" or "output". Returns NULL if the case has no such tensor. */
Onnx__Tensor *stored_tensor(const char *test_case, const char *role, size_t index);

#endif
