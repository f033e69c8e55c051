#include "import/onnx/inputs.h"

#include <string.h>

#include "base/text.h"

/* Returns "input 'x' is ?x3x224x224". */
static const char *describe(pg_arena *arena, const pg_onnx_value *input) {
  const pg_tensor *tensor = &input->tensor;
  pg_text shape = pg_text_new(arena);
  for (int i = 0; i < tensor->rank; i++) {
    const pg_number size = tensor->sizes[i];
    pg_append_item(&shape, "x", size.unknown ? "?" : pg_format(arena, "%.0f", size.value));
  }
  return pg_format(arena, "%s is %s", pg_cause_text(arena, &input->cause),
                   tensor->shapeless ? "of any shape"
                   : tensor->rank    ? shape.data
                                     : "a scalar");
}

static const char *describe_all(pg_arena *arena, pg_onnx_values inputs) {
  enum { MOST_SHOWN = 8 };
  pg_text all = pg_text_new(arena);
  for (size_t i = 0; i < inputs.count && i <= MOST_SHOWN; i++) {
    pg_append_item(&all, ", ", i < MOST_SHOWN ? describe(arena, inputs.items[i]) : "...");
  }
  return inputs.count ? all.data : "it has none";
}

static bool fix(pg_arena *arena, pg_onnx_value *input, const pg_input_shape *shape,
                pg_error *error) {
  if (shape->sizes.count > PG_MAX_TENSOR_RANK) {
    return pg_bad_input(error, "--input-shape has more than %d dimensions", PG_MAX_TENSOR_RANK);
  }
  pg_tensor fixed = input->tensor;
  bool fits = pg_copy_shape_of_rank(&fixed, &input->tensor, (int)shape->sizes.count);
  for (int i = 0; fits && i < fixed.rank; i++) {
    const double size = (double)shape->sizes.items[i];
    if (shape->sizes.items[i] == PG_OPEN) continue;
    fits = fixed.sizes[i].unknown || fixed.sizes[i].value == size;
    fixed.sizes[i] = pg_known(size);
  }
  if (!fits) return pg_bad_input(error, "--input-shape does not fit: %s", describe(arena, input));
  input->tensor = fixed;
  return true;
}

bool pg_onnx_fix_inputs(pg_arena *arena, pg_onnx_values inputs, const pg_model_options *options,
                        pg_error *error) {
  PG_EACH(shape, options->input_shapes) {
    pg_onnx_value *named = !shape->input && inputs.count == 1 ? inputs.items[0] : NULL;
    PG_EACH(input, inputs) {
      if (shape->input && strcmp((*input)->cause.input, shape->input) == 0) named = *input;
    }
    if (!named && shape->input) {
      return pg_bad_input(error, "--input-shape: the model has no input '%s'; %s", shape->input,
                          describe_all(arena, inputs));
    }
    if (!named) {
      return pg_bad_input(error,
                          "--input-shape must name one of the model's inputs, as NAME=SHAPE; %s",
                          describe_all(arena, inputs));
    }
    if (!fix(arena, named, shape, error)) return false;
  }
  return true;
}
