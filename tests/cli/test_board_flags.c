/* --max-code and --self-test on the command line. tests/kernels compiles what they emit. */
#include "cli/checks.h"

#include <stdlib.h>
#include <string.h>

#define POOL "--k 3 --s 2 --pad 1 --dtype i8 --layout nhwc "
#define LAYER "--target cortex-m4 " POOL
#define FIXED_LAYER LAYER "--shape 1x16x16x32 "

TestSuite(board_flags, .init = enter_scratch_folder);

Test(board_flags, max_code_is_bytes_or_kilobytes) {
  const char *source = poolgen_output(FIXED_LAYER "--max-code 2048");
  expect_text(source, " --max-code 2048 ");
  cr_expect_str_eq(poolgen_output(FIXED_LAYER "--max-code 2k"), source);
  cr_expect_str_eq(poolgen_output(FIXED_LAYER "--max-code 2K"), source);
}

Test(board_flags, max_code_must_be_a_size) {
  const words malformed = split("k 2kb 1.5k 2M", " "),
              out_of_range = split("0 -1 1025k 99999999999999999999k", " ");
  for (size_t i = 0; i < malformed.count; i++)
    EXPECT_BAD_INPUT(format("--k 2 --max-code=%s", malformed.items[i]), "--max-code", "not a size");
  for (size_t i = 0; i < out_of_range.count; i++)
    EXPECT_BAD_INPUT(format("--k 2 --max-code=%s", out_of_range.items[i]), "--max-code",
                     "from 1 to 1024k");
}

static long least_budget(const char *flags) {
  static const char found[] = "found code_bytes = ";
  const char *arguments = format("%s --max-code 16", flags);
  EXPECT_REFUSAL(arguments, EXIT_TARGET_CANNOT, "max-code", found, "the smallest estimate");
  return strtol(strstr(poolgen(arguments).err, found) + strlen(found), NULL, 10);
}

Test(board_flags, a_refusal_gives_a_budget_that_works) {
  static const char *const pools[] = {FIXED_LAYER, LAYER, LAYER "--shape 1x4x4x8 --unroll full",
                                      "--target sse4,scalar --k 2 --shape 1x1x8x8",
                                      "--target aie --split --k 2 --shape 1x3x64x64"};
  for (size_t i = 0; i < COUNT(pools); i++) {
    const long least = least_budget(pools[i]);
    poolgen_output(format("%s --max-code %ld", pools[i], least));
    cr_expect_eq(poolgen(format("%s --max-code %ld", pools[i], least / 2)).status,
                 EXIT_TARGET_CANNOT);
  }
  const outcome checked = poolgen("check --json " FIXED_LAYER "--max-code 16");
  cr_expect_eq(checked.status, EXIT_TARGET_CANNOT);
  expect_text(checked.out, "\"max-code\"");
}

Test(board_flags, other_refusals_are_not_blamed_on_the_budget) {
  const outcome result = poolgen("--target aie --op l2 --global --shape 1x1x400x400 --max-code 16");
  cr_expect(contains(result.err, "tile-memory") && !contains(result.err, "max-code"), "%s",
            result.err);
}

static const char *emit_for_board(batch *group, const char *pool, const char *budget) {
  const kernel *subject = batch_generate(group, pool_case_parse(pool), budget);
  cr_assert_not_null(subject);
  return read_file(subject->file);
}

Test(board_flags, max_code_lowers_and_raises_the_unrolling) {
  static const char pool[] = POOL "--shape 1x8x8x16", unrolled[] = "whole layer is unrolled";
  const long least = least_budget(format("--target cortex-m4 %s", pool));
  const toolchain tools = toolchain_with_flags(&toolchain_cortex_m4, "-O0");
  batch group = batch_start(&tools);
  const char *small = emit_for_board(&group, pool, format("--max-code %ld", least));
  const char *usual = emit_for_board(&group, pool, "");
  cr_expect_lt(strlen(small), strlen(usual));
  cr_expect_not(contains(banner_of(usual), unrolled));
  expect_text(banner_of(emit_for_board(&group, pool, "--max-code 64k")), unrolled);
  batch_verify(&group);
}

/* The whole window outgrows this budget, but a row of it does not. */
Test(board_flags, max_code_gives_up_no_more_unrolling_than_it_must) {
  const toolchain tools = toolchain_with_flags(&toolchain_cortex_m4, "-O0");
  batch group = batch_start(&tools);
  const char *source = emit_for_board(&group, POOL "--shape 1x20x20x16", "--max-code 700");
  cr_expect_eq(count_in_text(source, "ky < 3;"), 1, "%s", source);
  cr_expect_eq(count_in_text(source, "kx < 3;"), 0, "%s", source);
  batch_verify(&group);
}

Test(board_flags, each_pool_of_a_list_has_its_own_budget) {
  write_file("net.pools", "--name roomy --max-code 4k\n--name cramped\n");
  EXPECT_REFUSAL(FIXED_LAYER "--pools net.pools --max-code 16", EXIT_TARGET_CANNOT, "net.pools:2",
                 "max-code");
}

Test(board_flags, self_test_is_in_the_banner_and_not_in_the_header) {
  expect_text(poolgen_output("--target scalar --k 2 --self-test --header pool.h"),
              "poolgen --target scalar --self-test --op max");
  cr_expect_not(contains(read_file("pool.h"), "main("));
}

Test(board_flags, self_test_refuses_what_it_cannot_check) {
  write_file("odd.lua", "return target { version = 1, name = 'odd', rules = { { id = 'odd', need = "
                        "'c == 54321', why = 'it is odd' } } }");
  EXPECT_BAD_INPUT("--target ./odd.lua --k 2 --self-test", "--self-test", "no shape");
  EXPECT_BAD_INPUT("--k 2 --shape 1x1x40000x40000 --self-test", "--self-test", "static memory");
  write_file("two.pools", "--name a\n--name a_trials\n");
  EXPECT_BAD_INPUT("--k 2 --pools two.pools --self-test", "a_trials", "twice");
}
