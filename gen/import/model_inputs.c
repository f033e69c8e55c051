#include "import/model_inputs.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

const char *pg_input_text(pg_arena *arena, const pg_model_input *input) {
  pg_text shape = pg_text_new(arena);
  for (int i = 0; i < input->rank; i++) {
    const int64_t size = input->sizes[i];
    pg_append_item(&shape, "x", size == PG_OPEN ? "?" : pg_format(arena, "%" PRId64, size));
  }
  return pg_format(arena, "input '%.*s' is %s", PG_MAX_SOURCE_NAME, input->name,
                   input->rank == PG_ANY_RANK ? "of any shape"
                   : input->rank              ? shape.data
                                              : "a scalar");
}

static const char *all_inputs_text(pg_arena *arena, pg_model_inputs inputs) {
  enum { MOST_SHOWN = 8 };
  pg_text all = pg_text_new(arena);
  for (size_t i = 0; i < inputs.count && i <= MOST_SHOWN; i++) {
    pg_append_item(&all, ", ", i < MOST_SHOWN ? pg_input_text(arena, &inputs.items[i]) : "...");
  }
  return inputs.count ? all.data : "it has none";
}

static bool fits(const pg_model_input *input, const pg_input_shape *shape) {
  if (input->rank != PG_ANY_RANK && (size_t)input->rank != shape->sizes.count) return false;
  for (int i = 0; i < input->rank; i++) {
    const int64_t own = input->sizes[i], given = shape->sizes.items[i];
    if (own != PG_OPEN && given != PG_OPEN && own != given) return false;
  }
  return true;
}

bool pg_match_input(pg_arena *arena, pg_model_inputs inputs, const pg_input_shape *shape,
                    size_t *position, pg_error *error) {
  if (shape->sizes.count > PG_MAX_TENSOR_RANK)
    return pg_bad_input(error, "--input-shape has more than %d dimensions", PG_MAX_TENSOR_RANK);
  const pg_model_input *match = NULL;
  size_t matches = 0;
  PG_EACH(input, inputs) {
    const bool is_meant = shape->input ? strcmp(input->name, shape->input) == 0
                                       : inputs.count == 1 || fits(input, shape);
    if (is_meant && !matches++) match = input;
  }
  if (!match && shape->input) {
    return pg_bad_input(error, "--input-shape: the model has no input '%s'; %s", shape->input,
                        all_inputs_text(arena, inputs));
  }
  if (!match || (matches > 1 && !shape->input)) {
    return pg_bad_input(error,
                        "--input-shape must name one of the model's inputs, as NAME=SHAPE; %s",
                        all_inputs_text(arena, inputs));
  }
  *position = (size_t)(match - inputs.items);
  return fits(match, shape) ||
         pg_bad_input(error, "--input-shape does not fit: %s", pg_input_text(arena, match));
}
