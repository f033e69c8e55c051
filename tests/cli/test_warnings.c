/* Emitted code builds without a warning in both languages. tests/kernels has the vector
 * instruction sets. */
#include "cli/checks.h"

static const char *const pools[] = {
    "--k 2 --s 2",
    "--op avg --k 3 --s 1 --pad same --dtype u8 --layout nhwc --shape '1x?x?x20'",
    "--k 3 --s 2 --pad 1 --clamp 0,6 --layout nhwc --shape 1x9x9x19",
    "--k 3 --s 2 --ceil --dtype i8 --shape 1x2x8x70",
    "--op avg --k 3 --s 1 --pad 1 --shape 1x2x6x21",
    "--op avg --global --dtype i8 --clamp -9,90 --shape 1x17x7x7",
};

static void check_warnings(const toolchain *row, const char *compiler) {
  enter_scratch_folder();
  toolchain tools = *row;
  tools.compiler = format("%s -O2 -pedantic", compiler);
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(pools); i++) batch_generate(&group, pool_case_parse(pools[i]), "");
  batch_verify(&group);
}

#define WARNING_TESTS(row)                                                                         \
  Test(warnings_gcc_c99, row) { check_warnings(&toolchain_##row, "gcc -std=c99"); }                \
  Test(warnings_gcc_cpp, row) { check_warnings(&toolchain_##row, "g++ -x c++ -std=c++11"); }       \
  Test(warnings_clang_c99, row) { check_warnings(&toolchain_##row, "clang-19 -std=c99"); }         \
  Test(warnings_clang_cpp, row) {                                                                  \
    check_warnings(&toolchain_##row, "clang++-19 -x c++ -std=c++20");                              \
  }

WARNING_TESTS(scalar)
WARNING_TESTS(aie)
