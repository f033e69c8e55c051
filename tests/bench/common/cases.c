#include "cases.h"

#include <stdlib.h>
#include <string.h>

#include "layer_file.h"

enum { POOLGEN_REFUSED = 1 };

char *case_path(const char *folder, const layer *l, const char *suffix) {
  return text_of("%s/%s-%s-%s%s", folder, CASE_NAMES(l), suffix);
}

static bool passes_filters(const layer *l, const option_list *filters) {
  for (size_t i = 0; i < filters->count; i++)
    if (strstr(l->name, filters->values[i])) return true;
  return filters->count == 0;
}

layer *choose_cases(const options *o, size_t *count) {
  size_t layer_count = 0;
  layer *layers = read_layers(o->layers_path, &layer_count), *cases = NULL;
  *count = 0;
  for (size_t i = 0; i < layer_count; i++) {
    if (!passes_filters(&layers[i], &o->filters)) continue;
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
      for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (!o->layouts[layout] || !o->dtypes[dtype]) continue;
        layers[i].pool.layout = (ref_layout)layout;
        layers[i].pool.dtype = (ref_dtype)dtype;
        cases = resize(cases, *count + 1, sizeof *cases);
        cases[(*count)++] = layers[i];
      }
    }
  }
  free(layers);
  if (*count == 0) die(EXIT_BAD_INPUT, "no layer of %s is chosen", o->layers_path);
  return cases;
}

/* Appends a flag, and its formatted value as the next word. */
#define ADD_FLAG(c, flag, ...) (command_add(c, flag), command_add(c, __VA_ARGS__))

static void add_window_flags(command *c, const ref_pool *p) {
  ADD_FLAG(c, "--k", "%dx%d", (int)p->y.size, (int)p->x.size);
  ADD_FLAG(c, "--s", "%dx%d", (int)p->y.stride, (int)p->x.stride);
  ADD_FLAG(c, "--pad", "%d,%d,%d,%d", (int)p->y.pad_before, (int)p->x.pad_before,
           (int)p->y.pad_after, (int)p->x.pad_after);
  if (p->ceil) command_add(c, "--ceil");
  if (p->op == REF_AVG && p->divisor == REF_DIVISOR_PADDED) ADD_FLAG(c, "--divisor", "padded");
}

/* Returns false if poolgen answers that the target cannot do the layer. */
static bool emit_kernel(const char *folder, const layer *l, const options *o) {
  command c = {0};
  command_add(&c, "%s", POOLGEN_PROGRAM);
  ADD_FLAG(&c, "--target", "%s", o->target);
  ADD_FLAG(&c, "--op", "%s", l->pool.op == REF_AVG ? "avg" : "max");
  ADD_FLAG(&c, "--dtype", "%s", dtype_names[l->pool.dtype]);
  ADD_FLAG(&c, "--layout", "%s", layout_names[l->pool.layout]);
  if (layer_is_global(l))
    command_add(&c, "--global");
  else
    add_window_flags(&c, &l->pool);
  const dimensions shape = layer_dimensions(l);
  if (!o->open_shapes)
    ADD_FLAG(&c, "--shape", "%zux%zux%zux%zu", shape.at[0], shape.at[1], shape.at[2], shape.at[3]);
  command_add_all(&c, &o->poolgen_flags);
  command_add(&c, "-o");
  command_take(&c, case_path(folder, l, ".c"));

  const int status = command_run(&c);
  if (status != 0 && status != POOLGEN_REFUSED)
    die(status, "poolgen failed on " CASE_FORMAT, CASE_NAMES(l));
  return status == 0;
}

size_t emit_kernels(const char *folder, layer *cases, size_t count, const options *o) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (emit_kernel(folder, &cases[i], o))
      cases[kept++] = cases[i];
    else
      warn("left out " CASE_FORMAT, CASE_NAMES(&cases[i]));
  }
  if (kept == 0) die(EXIT_FAILURE, "poolgen refused every case");
  return kept;
}

void add_loop_source(command *c, const layer *l) {
  static const struct {
    const char *type, *lowest;
  } elements[DTYPE_COUNT] = {[REF_F32] = {"float", "-INFINITY"},
                             [REF_I8] = {"int8_t", "INT8_MIN"},
                             [REF_U8] = {"uint8_t", "0"}};
  const ref_pool *p = &l->pool;
  const struct {
    const char *name;
    int64_t value;
  } macros[] = {
      {"N", (int64_t)l->input.n},
      {"C", (int64_t)l->input.c},
      {"H", (int64_t)l->input.h},
      {"W", (int64_t)l->input.w},
      {"OH", (int64_t)l->output.h},
      {"OW", (int64_t)l->output.w},
      {"KH", p->y.size},
      {"KW", p->x.size},
      {"SH", p->y.stride},
      {"SW", p->x.stride},
      {"PT", p->y.pad_before},
      {"PL", p->x.pad_before},
      {"PB", p->y.pad_after},
      {"PR", p->x.pad_after},
      {"IS_PADDED", layer_is_padded(l)},
      {"OVERHANGS",
       layer_full_pad_bottom(l) > p->y.pad_after || layer_full_pad_right(l) > p->x.pad_after},
      {"COUNTS_PADDING", p->divisor == REF_DIVISOR_PADDED},
      {"IS_AVERAGE", p->op == REF_AVG},
      {"IS_NHWC", p->layout == REF_NHWC},
      {"IS_FLOAT", p->dtype == REF_F32},
  };
  for (size_t i = 0; i < COUNT_OF(macros); i++)
    command_add(c, "-D%s=%d", macros[i].name, (int)macros[i].value);
  command_add(c, "-DELEMENT=%s", elements[p->dtype].type);
  command_add(c, "-DLOWEST=%s", elements[p->dtype].lowest);
  command_add(c, "%s/kernels/loop.c", BENCH_SOURCE_DIR);
}
