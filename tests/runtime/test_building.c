/* The runtime's size and needs on Cortex-M, and builds that mix versions of its ABI. */
#include "cli/checks.h"
#include "runtime/routes.h"

#include <stdlib.h>

TestSuite(runtime, .init = enter_scratch_with_runtime);

#define RUNTIME "-Iruntime/include runtime/problem.c runtime/select.c"

/* Every function, with what it draws from the compiler's library and nothing from the C one. */
static void check_size(const char *flags) {
  enum { MOST_BYTES = 4096 };
  toolchain_require(&toolchain_cortex_m4);
  output_of(run(
      format("arm-none-eabi-gcc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -mthumb %s "
             "-ffreestanding -nostdlib -Wl,--entry=0 " RUNTIME " -lgcc -o runtime.elf",
             flags)));
  const words sizes =
      split(split(output_of(run("arm-none-eabi-size runtime.elf")), "\n").items[1], " \t");
  fprintf(stderr, "%s: %s bytes\n", flags, sizes.items[0]);
  cr_expect_lt(strtol(sizes.items[0], NULL, 10), MOST_BYTES, "%s: %s bytes", flags, sizes.items[0]);
  cr_expect_str_eq(sizes.items[1], "0", "it has state");
}

Test(runtime, is_freestanding_and_under_4_kb_on_cortex_m) {
  check_size("-mcpu=cortex-m0 -Os");
  check_size("-mcpu=cortex-m4 -mfloat-abi=soft -Os");
  check_size("-mcpu=cortex-m4 -mfloat-abi=soft -O2");
  check_size("-mcpu=cortex-m55 -mfloat-abi=hard -O2");
}

/* Writes `file` into the folder `next`, as the next version of poolgen would have it. */
static void write_next_version(const char *file, const char *name) {
  const int now = POOLGEN_TABLE_ABI;
  const char *text = read_file(file);
  text = replaced(text, format("TABLE_ABI %d", now), format("TABLE_ABI %d", now + 1));
  text = replaced(text, format("_abi%d", now), format("_abi%d", now + 1));
  text = replaced(text, format("TABLE_ABI != %d", now), format("TABLE_ABI != %d", now + 1));
  write_file(format("next/%s", name), text);
}

static void write_both_versions(void) {
  poolgen_output("--target scalar --k 1 --shape 1x1x1x1 -o pool.c --header pool.h");
  make_folder("next");
  write_next_version("pool.c", "pool.c");
  write_next_version("pool.h", "pool.h");
  write_next_version("runtime/include/poolgen.h", "poolgen.h");
  write_file("main.c", "#include <poolgen.h>\n#include <pool.h>\n"
                       "int main(void) {\n"
                       "  const poolgen_table *table = &pool_table;\n"
                       "  poolgen_problem p = {0};\n"
                       "  p.n = p.c = p.h = p.w = p.kh = p.kw = p.sh = p.sw = p.dh = p.dw = 1;\n"
                       "  return !poolgen_select(&table, 1, &p);\n"
                       "}\n");
}

Test(runtime, of_another_version_does_not_compile_with_a_header) {
  write_both_versions();
  write_file("after.c", "#include \"runtime/include/poolgen.h\"\n#include \"next/pool.h\"\n");
  write_file("before.c", "#include \"next/pool.h\"\n#include \"runtime/include/poolgen.h\"\n");
  expect_text(run("cc -c after.c").err, "incompatible versions");
  expect_text(run("cc -c before.c").err, "incompatible versions");
}

Test(runtime, of_another_version_does_not_link) {
  write_both_versions();
  output_of(run("cc -c -I. main.c pool.c " RUNTIME));
  output_of(run("cc main.o pool.o problem.o select.o -o same"));
  output_of(run("./same"));
  expect_text(run("cc main.o next/pool.c problem.o select.o").err, "pool_table_abi");
  expect_text(run("cc -Inext main.c next/pool.c problem.o select.o").err, "poolgen_select_abi");
}
