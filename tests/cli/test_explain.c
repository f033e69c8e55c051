/* poolgen explain: what it says agrees with the pool, and with what is emitted. */
#include "cli/checks.h"
#include "support/json.h"

#include <string.h>

TestSuite(explain, .init = enter_scratch_folder);

static const cJSON *explained(const char *flags) {
  return first_of(parse_report(poolgen_output(format("explain %s --json", flags))), "pools");
}

static const char *compact(const cJSON *pool, const char *key) {
  return cJSON_PrintUnformatted(member(pool, key));
}

Test(explain, draws_windows_padding_and_overhang) {
  const char *text = poolgen_output("explain --k 3x2 --s 2 --dilation 1x2 --pad 1x0 --ceil "
                                    "--shape 1x2x6x5");
  expect_text(text, "1 x 2 x 6 x 5 -> 1 x 2 x 4 x 2");
  expect_text(text, "  Along the height, 6 -> 4:\n"
                    "    input     . # # # # # # . ,\n"
                    "    output 0  o x x\n"
                    "    output 1      x x x\n"
                    "    output 2          x x x\n"
                    "    output 3              x o o\n"
                    "  Along the width, 5 -> 2:\n"
                    "    input     # # # # #\n"
                    "    output 0  x   x\n"
                    "    output 1      x   x\n");
}

Test(explain, draws_bins) {
  expect_text(poolgen_output("explain --adaptive 3 --shape 1x1x7"),
              "    output 0  x x x\n"
              "    output 1      x x x\n"
              "    output 2          x x x\n");
}

Test(explain, a_long_axis_makes_a_small_picture) {
  const cJSON *pool = explained("--k 100000 --s 7 --pad 500 --shape 1x1x1000000000");
  cr_expect_lt(strlen(string_of(pool, "picture")), 600);
  expect_text(string_of(pool, "picture"), "~~~");
}

Test(explain, counts_the_work_of_a_known_kernel) {
  const char *flags =
      "--target avx2 --k 2 --layout nhwc --shape 1x56x56x8 --kernel channels_tiled_1x1_f32x8";
  const cJSON *pool = explained(flags), *chosen = first_of(pool, "kernels");
  cr_expect_str_eq(compact(pool, "output_shape"), "[1,28,28,8]");
  /* A vector of eight outputs takes four loads, three maxima and a store. */
  const cJSON *each = member(chosen, "per_output");
  cr_expect_eq(number_of(each, "loads"), 4.0 / 8);
  cr_expect_eq(number_of(each, "operations"), 3.0 / 8);
  cr_expect_eq(number_of(each, "stores"), 1.0 / 8);
  cr_expect_eq(number_of(chosen, "stack_bytes"), 0);
  cr_expect_gt(number_of(chosen, "estimated_code_bytes"), 0);
  expect_text(poolgen_output(format("explain %s", flags)),
              "0.5 loads, 0.375 operations, 0.125 stores");
}

/* Whether the text has the name, or its TARGET_TEMPLATE_*. */
static bool is_named_in(const char *text, const char *name) {
  const int family = (int)(strrchr(name, '_') - name);
  return contains(text, name) || contains(text, format("%.*s_*", family, name));
}

Test(explain, a_template_that_one_rule_excludes_is_named_once) {
  const char *text = poolgen_output("explain --target avx2 --k 2 --layout nhwc --shape 1x8x8x64");
  expect_text(text, "avx2_row_tiled_*");
  cr_expect(!contains(text, "avx2_row_tiled_f32"), "%s", text);
}

Test(explain, every_candidate_has_an_estimate_or_a_rule_and_the_cheapest_is_emitted) {
  const char *flags = "--k 3 --s 2 --pad 1 --shape 1x8x30x30";
  const char *text = poolgen_output(format("explain %s", flags));
  const cJSON *pool = explained(flags), *candidate;
  const char *chosen = string_of(first_of(pool, "kernels"), "name");
  size_t estimated = 0, excluded = 0;
  double cycles = 0;
  cJSON_ArrayForEach(candidate, member(pool, "candidates")) {
    cr_expect(is_named_in(text, string_of(candidate, "name")), "%s", string_of(candidate, "name"));
    cr_expect_eq(cJSON_IsTrue(member(candidate, "chosen")), estimated + excluded == 0);
    if (cJSON_HasObjectItem(candidate, "excluded_by")) {
      expect_text(text, format("%s: ", string_of(member(candidate, "excluded_by"), "rule")));
      excluded++;
    } else {
      cr_expect_geq(number_of(candidate, "estimated_cycles"), cycles);
      cycles = number_of(candidate, "estimated_cycles");
      estimated++;
    }
  }
  cr_expect(estimated > 1 && excluded > 1 && cycles > 0);
  cr_expect_str_eq(string_of(first_of(pool, "candidates"), "name"), chosen);
  const char *source = poolgen_output(flags);
  expect_text(source, format("Kernel %s:", chosen));
  verify_source(source, "pool", flags);
}

Test(explain, an_open_shape_has_formulas_a_sample_and_several_kernels) {
  const cJSON *pool = explained("--target avx2 --k 2 --layout nhwc --shape 1x?x8x?");
  cr_expect_str_eq(compact(pool, "output_shape"), "[1,\"(h - 2) / 2 + 1\",4,\"c\"]");
  cr_expect_str_eq(string_of(pool, "sample_shape"), "1x56x8x64");
  cr_expect_gt(cJSON_GetArraySize(member(pool, "kernels")), 1);
}

Test(explain, follows_a_plan_into_its_stages) {
  const cJSON *pool = explained("--target aie --k 2 --shape 1x4x64x64");
  cr_expect_str_eq(string_of(first_of(pool, "broken"), "rule"), "tile-memory");
  expect_text(string_of(first_of(first_of(pool, "stages"), "kernels"), "name"), "aie_");
}

Test(explain, offers_no_candidate_that_it_has_just_refused) {
  const outcome result = poolgen("explain --target avx512vbmi --k 3 --s 2 --pad 1 --dtype i8 "
                                 "--layout nhwc --shape 1x5x75x28 --kernel row_tiled_shuffled");
  expect_text(result.out, "code budget");
  const char *others = strstr(result.out, "takes this pool");
  cr_assert_not_null(others);
  cr_expect(contains(others, "channels_direct") && !contains(others, "row_tiled_shuffled"), "%s",
            others);
}

Test(explain, says_why_the_target_cannot) {
  const outcome result = poolgen("explain --k 2 --shape 1x1x4x4 --kernel no_such_kernel");
  cr_expect_eq(result.status, EXIT_TARGET_CANNOT, "%s", describe(result));
  expect_text(result.out, "no_such_kernel keeps no candidate");
  EXPECT_BAD_INPUT("explain --k 2 --self-test", "--self-test", "poolgen explain");
  EXPECT_BAD_INPUT("explain more --k 2", "unexpected 'more'");
}
