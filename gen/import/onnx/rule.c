#include "import/onnx/rule.h"

const pg_tensor *pg_step_input(const pg_step *step, size_t index) {
  const pg_onnx_value *value = pg_onnx_input(step->node, index);
  return value ? &value->tensor : &step->absent;
}

pg_numbers pg_step_operand(const pg_step *step, const char *attribute, size_t input) {
  return pg_onnx_operand(step->arena, step->node, attribute, input);
}

int pg_step_axis(const pg_step *step, int rank, int64_t otherwise) {
  return pg_axis_among(rank, pg_known((double)pg_onnx_integer(step->node, "axis", otherwise)));
}

void pg_step_add_indices(const pg_step *step) {
  pg_onnx_value *indices = pg_onnx_output(step->node, 1);
  if (!indices) return;
  indices->tensor.type = PG_ONNX_INT64;
  pg_copy_shape(&indices->tensor, step->out);
}

static pg_number broadcast_size(const pg_step *step, pg_number a, pg_number b) {
  if (pg_number_is(a, 1) || pg_surely_equal(a, b)) return b;
  if (pg_number_is(b, 1)) return a;
  if (a.unknown) return b.unknown ? pg_derived(0, a, b) : b;
  return b.unknown ? a : step->unknown;
}

void pg_broadcast(const pg_step *step, pg_tensor *out, const pg_tensor *with) {
  if (out->shapeless) return;
  if (with->shapeless) {
    pg_copy_shape(out, with);
    return;
  }
  const pg_tensor narrower = with->rank > out->rank ? *out : *with;
  if (with->rank > out->rank) pg_copy_shape(out, with);
  pg_number *sizes = out->sizes + out->rank - narrower.rank;
  for (int i = 0; i < narrower.rank; i++) {
    sizes[i] = broadcast_size(step, sizes[i], narrower.sizes[i]);
  }
}

pg_number *pg_new_elements(const pg_step *step, pg_tensor *out, int *count) {
  *count = pg_small_count(out);
  pg_number *elements =
      *count < 0 ? NULL : pg_alloc(step->arena, (size_t)*count * sizeof *elements);
  out->elements = elements;
  return elements;
}

pg_view pg_whole_view(const pg_tensor *tensor) {
  pg_view view = {0};
  for (int i = 0; i < tensor->rank; i++) {
    view.steps[i] = pg_volume(tensor, i + 1, tensor->rank).value;
  }
  return view;
}

void pg_fold_view(const pg_step *step, pg_tensor *out, const pg_tensor *in, const pg_view *view) {
  int count = 0;
  pg_number *elements = in->elements ? pg_new_elements(step, out, &count) : NULL;
  const int available = pg_small_count(in);
  for (int i = 0; i < count; i++) {
    double at = view->first;
    for (int axis = out->rank - 1, rest = i; axis >= 0; axis--) {
      const int size = (int)out->sizes[axis].value;
      at += rest % size * view->steps[axis];
      rest /= size;
    }
    elements[i] = at >= 0 && at < available ? in->elements[(int)at] : step->unknown;
  }
}

void pg_fold_broadcast(const pg_step *step, pg_tensor *out, const pg_tensor *in) {
  if (in->rank > out->rank) return;
  const pg_view own = pg_whole_view(in);
  pg_view view = {0};
  for (int i = 0; i < in->rank; i++) {
    view.steps[out->rank - in->rank + i] = pg_number_is(in->sizes[i], 1) ? 0 : own.steps[i];
  }
  pg_fold_view(step, out, in, &view);
}
