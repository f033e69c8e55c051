/* Loops that the compiler is told to unroll, for tensors in the second cache. */
#include "cli/checks.h"
#include "harness/batch.h"

TestSuite(long_loops, .init = enter_scratch_folder);

#define PRAGMA "#pragma GCC unroll"

/* Turns that do not divide the loop, a whole loop over channels, and a buffer. */
static const char *const pools[] = {"--k 2 --dtype i8 --layout nhwc --shape 1x46x46x128",
                                    "--op avg --k 2 --layout nhwc --shape 1x14x14x512",
                                    "--op avg --global --layout nhwc --shape 1x7x7x1280"};

static void check_long_loops(const toolchain *tools) {
  const toolchain optimising = toolchain_with_flags(tools, "-O2");
  batch group = batch_start(&optimising);
  for (size_t i = 0; i < COUNT(pools); i++)
    expect_text(read_file(batch_add(&group, pools[i], "")->file), PRAGMA);
  batch_verify(&group);
}

Test(long_loops, are_right_under_gcc) { check_long_loops(&toolchain_avx512zen); }
Test(long_loops, are_right_under_clang) { check_long_loops(&toolchain_avx512zen_clang); }

Test(long_loops, are_left_out_where_code_counts_or_nothing_is_gained) {
  static const char *const changes[] = {"--shape 1x14x14x512 --unroll window",
                                        "--shape 1x14x14x512 --max-code 9k", "--shape 1x4x4x512",
                                        "--shape 1x56x56x512"};
  for (size_t i = 0; i < COUNT(changes); i++) {
    const char *source =
        poolgen_output(format("--target avx512zen --op avg --k 2 --layout nhwc %s", changes[i]));
    cr_expect(!contains(source, PRAGMA), "%s", changes[i]);
  }
}
