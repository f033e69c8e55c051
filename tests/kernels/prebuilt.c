#include "kernels/prebuilt.h"

#include "support/files.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* FNV-1a. */
static uint64_t hash(uint64_t state, const char *text) {
  for (; *text; text++) state = (state ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return state;
}

static uint64_t hash_of_sources(void) {
  static const char *const patterns[] = {"tests/reference/*.[ch]", "tests/kernels/driver/*.[ch]",
                                         "tests/kernels/machines/*.c"};
  uint64_t state = UINT64_C(0xcbf29ce484222325);
  for (size_t i = 0; i < COUNT(patterns); i++) {
    const words paths = matching_paths(patterns[i]);
    for (size_t j = 0; j < paths.count; j++) state = hash(state, read_file(paths.items[j]));
  }
  return state;
}

/* Rows that differ only in optimisation share their objects. */
static uint64_t hash_of_compiler(uint64_t state, const char *compiler) {
  const words command = command_words(compiler);
  for (size_t i = 0; i < command.count; i++) {
    if (!starts_with(command.items[i], "-O")) state = hash(state, command.items[i]);
  }
  return state;
}

const char *prebuilt_objects(const toolchain *tools, const char *sources) {
  const uint64_t key = hash_of_compiler(hash_of_sources(), tools->compiler);
  const words paths = split(sources, " ");
  const char *arguments = "-x none";
  make_folder("../prebuilt");
  for (size_t i = 0; i < paths.count; i++) {
    const char *object = format("../prebuilt/%016" PRIx64 ".o", hash(key, paths.items[i]));
    if (!file_exists(object)) {
      const outcome built =
          toolchain_compile(tools, format("-O2 -c %s -o unshared.o", paths.items[i]));
      cr_assert_eq(built.status, EXIT_DONE, "%s", describe(built));
      /* In one step, as another test may be doing the same. */
      cr_assert_eq(rename("unshared.o", object), 0);
    }
    arguments = format("%s %s", arguments, object);
  }
  return arguments;
}
