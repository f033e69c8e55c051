#include "build.h"

#include <stdlib.h>

#include "cases.h"
#include "extension.h"
#include "loop_source.h"
#include "measure/loop_flags.h"

char *object_path(const char *folder, const layer *l, object_kind kind) {
  static const char *const suffixes[OBJECT_COUNT] = {[POOLGEN_OBJECT] = ".so",
                                                     [GCC_OBJECT] = "-gcc.so",
                                                     [CLANG_OBJECT] = "-clang.so",
                                                     [LIMIT_OBJECT] = "-limit.so"};
  return case_path(folder, l, suffixes[kind]);
}

bool has_columns_loop(const layer *l, const options *o) { return o->kinds && loop_has_columns(l); }

static command compile_command(const char *folder, const layer *l, object_kind kind,
                               const options *o) {
  command c = {0};
  command_add(&c, "%s", kind == CLANG_OBJECT ? CLANG_PROGRAM : GCC_PROGRAM);
  command_add(&c, "-shared");
  command_add(&c, "-fPIC");
  command_add(&c, "-o");
  command_take(&c, object_path(folder, l, kind));
  if (kind == POOLGEN_OBJECT) {
    command_add(&c, "-O2");
    command_add_all(&c, &o->compiler_flags);
    command_take(&c, case_path(folder, l, ".c"));
    return c;
  }
  command_add(&c, "-O3");
  command_add(&c, "-march=native");
  if (kind == LIMIT_OBJECT) {
    command_add(&c, "-DIN_BYTES=%zu", layer_input_bytes(l));
    command_add(&c, "-DOUT_BYTES=%zu", layer_output_bytes(l));
    command_add(&c, "%s/stream.c", MEASURE_SOURCE_DIR);
  } else {
    if (flag_against_later(o->target)) command_add(&c, "%s", flag_against_later(o->target));
    if (o->kinds) command_add_words(&c, PG_LOOP_MATH_FLAGS);
    if (has_columns_loop(l, o)) command_add(&c, "-DWITH_COLUMNS");
    add_loop_source(&c, l);
  }
  return c;
}

void compile_cases(const char *folder, const layer *cases, size_t count, size_t kinds,
                   const options *o) {
  const size_t total = count * kinds;
  command *commands = resize(NULL, total, sizeof *commands);
  for (size_t i = 0; i < total; i++)
    commands[i] = compile_command(folder, &cases[i / kinds], (object_kind)(i % kinds), o);
  command_run_all(commands, total, "compiling");
  free(commands);
}
