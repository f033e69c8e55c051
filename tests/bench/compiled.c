#include "compiled.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "support.h"

typedef int open_kernel_function(const void *in, void *out, size_t, size_t, size_t, size_t);

typedef struct {
  open_kernel_function *kernel;
  const void *in;
  dimensions shape;
} open_call;

static const struct {
  family family;
  object_kind object;
  const char *symbol, *variant;
  bool needs_nhwc;
} fixed_rivals[] = {
    {LOOP, GCC_OBJECT, "window_innermost", "gcc/window", false},
    {LOOP, GCC_OBJECT, "channels_innermost", "gcc/channels", true},
    {LOOP, CLANG_OBJECT, "window_innermost", "clang/window", false},
    {LOOP, CLANG_OBJECT, "channels_innermost", "clang/channels", true},
    {LIMIT, LIMIT_OBJECT, "one_stream", "1 stream", false},
    {LIMIT, LIMIT_OBJECT, "two_streams", "2 streams", false},
    {LIMIT, LIMIT_OBJECT, "four_streams", "4 streams", false},
};

void *load_symbol(const char *folder, const layer *l, object_kind kind, const char *symbol) {
  char *path = object_path(folder, l, kind);
  void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  free(path);
  void *address = object ? dlsym(object, symbol) : NULL;
  if (!address) die(EXIT_FAILURE, "%s", dlerror());
  return address;
}

/* A refused shape leaves the output untouched, which verification notices. */
static void run_open(const void *argument, void *out) {
  const open_call *call = argument;
  const size_t *size = call->shape.at;
  call->kernel(call->in, out, size[0], size[1], size[2], size[3]);
}

void add_compiled(contest *c, const char *folder, bool open_shape) {
  const layer *l = &c->layer;
  void *entry = load_symbol(folder, l, POOLGEN_OBJECT, "pool");
  if (open_shape) {
    open_call *call = resize(NULL, 1, sizeof *call);
    *call = (open_call){(open_kernel_function *)entry, c->in, layer_dimensions(l)};
    contest_add_with_state(c, POOLGEN, "open", run_open, call, free);
  } else {
    contest_add(c, POOLGEN, "fixed", (kernel_function *)entry);
  }
  for (size_t i = 0; i < COUNT_OF(fixed_rivals); i++) {
    if (fixed_rivals[i].needs_nhwc && l->pool.layout != REF_NHWC) continue;
    void *kernel = load_symbol(folder, l, fixed_rivals[i].object, fixed_rivals[i].symbol);
    contest_add(c, fixed_rivals[i].family, fixed_rivals[i].variant, (kernel_function *)kernel);
  }
}

const char *compiler_version_of(const char *folder, const layer *l, object_kind kind) {
  return load_symbol(folder, l, kind, "compiler_version");
}
