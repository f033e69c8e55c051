#include "layer.h"

const char *const layout_names[] = {[REF_NCHW] = "nchw", [REF_NHWC] = "nhwc"};
const char *const dtype_names[] = {[REF_F32] = "f32", [REF_I8] = "i8", [REF_U8] = "u8"};

dimensions layer_dimensions(const layer *l) {
  const ref_shape s = l->input;
  return l->pool.layout == REF_NHWC ? (dimensions){{s.n, s.h, s.w, s.c}}
                                    : (dimensions){{s.n, s.c, s.h, s.w}};
}

size_t layer_input_bytes(const layer *l) {
  return ref_element_count(l->input) * ref_element_size(l->pool.dtype);
}

size_t layer_output_bytes(const layer *l) {
  return ref_element_count(l->output) * ref_element_size(l->pool.dtype);
}

bool layer_is_global(const layer *l) {
  return !layer_is_padded(l) && l->pool.y.size == (int64_t)l->input.h &&
         l->pool.x.size == (int64_t)l->input.w;
}

static int64_t full_pad_after(const ref_window *window, size_t inputs, size_t outputs) {
  const int64_t last_start = ((int64_t)outputs - 1) * window->stride - window->pad_before;
  const int64_t reach = last_start + window->size - (int64_t)inputs;
  return reach > window->pad_after ? reach : window->pad_after;
}

int64_t layer_full_pad_bottom(const layer *l) {
  return full_pad_after(&l->pool.y, l->input.h, l->output.h);
}

int64_t layer_full_pad_right(const layer *l) {
  return full_pad_after(&l->pool.x, l->input.w, l->output.w);
}

bool layer_is_padded(const layer *l) {
  return l->pool.y.pad_before || l->pool.x.pad_before || layer_full_pad_bottom(l) ||
         layer_full_pad_right(l);
}
