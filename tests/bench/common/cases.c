#include "cases.h"

#include <stdlib.h>

#include "layer_file.h"

enum { POOLGEN_REFUSED = 1 };

char *case_path(const char *folder, const layer *l, const char *suffix) {
  return format("%s/%s-%s-%s%s", folder, CASE_NAMES(l), suffix);
}

static bool passes_filters(const layer *l, const words *filters) {
  for (size_t i = 0; i < filters->count; i++)
    if (contains(l->name, filters->items[i])) return true;
  return filters->count == 0;
}

static bool runs_in_type(const layer *l, ref_dtype dtype, const options *o) {
  if (!o->kinds) return o->dtypes[dtype];
  return dtype == l->pool.dtype && (o->dtypes[dtype] || !o->chose_dtypes);
}

layer *choose_cases(const options *o, size_t *count) {
  size_t layer_count = 0;
  layer *layers = read_layers(o->layers_path, o->kinds, &layer_count), *cases = NULL;
  *count = 0;
  for (size_t i = 0; i < layer_count; i++) {
    if (!passes_filters(&layers[i], &o->filters)) continue;
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
      for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (!o->layouts[layout] || !runs_in_type(&layers[i], (ref_dtype)dtype, o)) continue;
        layers[i].pool.layout = (ref_layout)layout;
        layers[i].pool.dtype = (ref_dtype)dtype;
        cases = resized(cases, *count + 1, sizeof *cases);
        cases[(*count)++] = layers[i];
      }
    }
  }
  free(layers);
  if (*count == 0) die(EXIT_BAD_INPUT, "no layer of %s is chosen", o->layers_path);
  return cases;
}

const char *case_flags(const layer *l) {
  pool_case spec = {.pool = l->pool, .shape = l->input, .open = ""};
  spec.pool.global = layer_is_global(l);
  return pool_case_flags(&spec);
}

/* Returns false if poolgen answers that the target cannot do the layer. */
static bool emit_kernel(const char *folder, const layer *l, const options *o) {
  const char *flags = o->open_shapes ? text_before(case_flags(l), " --shape") : case_flags(l);
  command c = {0};
  command_add(&c, POOLGEN_PROGRAM);
  command_add(&c, "--target");
  command_add(&c, o->target);
  command_add_words(&c, flags);
  words_add_all(&c.words, o->poolgen_flags);
  command_add(&c, "-o");
  command_add(&c, case_path(folder, l, ".c"));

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
