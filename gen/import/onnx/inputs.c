#include "import/onnx/inputs.h"

#include <math.h>

#include "import/model_inputs.h"

static pg_model_input as_model_input(const pg_onnx_value *value) {
  const pg_tensor *tensor = &value->tensor;
  pg_model_input input = {value->cause.name, tensor->shapeless ? PG_ANY_RANK : tensor->rank, {0}};
  for (int i = 0; i < tensor->rank; i++) {
    const pg_number size = tensor->sizes[i];
    input.sizes[i] = size.unknown ? PG_OPEN : (int64_t)fmin(size.value, 0x1p62);
  }
  return input;
}

static void take_shape(pg_tensor *tensor, const pg_input_shape *shape) {
  const pg_tensor declared = *tensor;
  pg_copy_shape_of_rank(tensor, &declared, (int)shape->sizes.count);
  for (size_t i = 0; i < shape->sizes.count; i++) {
    const int64_t size = shape->sizes.items[i];
    if (size != PG_OPEN) tensor->sizes[i] = pg_known((double)size);
  }
}

bool pg_onnx_fix_inputs(pg_arena *arena, pg_onnx_values values, const pg_model_options *options,
                        pg_error *error) {
  const pg_model_inputs inputs = {pg_alloc(arena, values.count * sizeof *inputs.items),
                                  values.count};
  for (size_t i = 0; i < inputs.count; i++) inputs.items[i] = as_model_input(values.items[i]);
  PG_EACH(shape, options->input_shapes) {
    size_t at;
    if (!pg_match_input(arena, inputs, shape, &at, error)) return false;
    take_shape(&values.items[at]->tensor, shape);
    inputs.items[at] = as_model_input(values.items[at]);
  }
  for (size_t i = 0; i < inputs.count; i++) values.items[i]->cause.input = &inputs.items[i];
  return true;
}
