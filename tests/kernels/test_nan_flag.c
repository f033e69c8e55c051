/* `--nan propagate` through the x86 invalid-operation flag. The random tests cover its results;
 * these cover the caller's state, the optimiser, and which form runs. */
#include "harness/batch.h"
#include "support/files.h"
#include "support/process.h"
#include "support/skip.h"

#include <criterion/criterion.h>
#include <string.h>

#define PROPAGATE "--nan propagate "
#define WATCHES "_bare(in, out"

static const char *const pools[] = {
    PROPAGATE "--k 3 --s 2 --pad 1 --shape 1x8x9x33",
    PROPAGATE "--k 2 --ceil --clamp -1,1 --layout nhwc --shape 1x9x9x32",
    PROPAGATE "--k 3 --s 2 --pad 1 --indices plane --shape 1x8x9x33",
    PROPAGATE "--global --shape '1x?x9x9'",
    PROPAGATE "--k 1 --s 2 --layout nhwc --shape '1x?x?x8'",
};

/* Valgrind never raises the flag. */
Test(nan_flag, valgrind) {
  enter_scratch_folder();
  toolchain tools = toolchain_avx2;
  tools.emulator = "valgrind --tool=none -q";
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(pools); i++) batch_generate(&group, pool_case_parse(pools[i]), "");
  batch_verify(&group);
}

/* Only the first of these repays it. */
Test(nan_flag, is_read_only_where_it_pays, .init = enter_scratch_folder) {
  static const struct {
    const char *flags, *options;
  } cases[] = {
      {"--k 3 --shape 1x32x32x64", ""},
      {"--k 2 --shape 1x2x2x8", ""},
      {"--k 1 --s 2 --shape 1x32x32x64", ""},
      {"--k 3 --shape 1x32x32x64", "--unroll window"},
      {"--k 3 --shape 1x32x32x64", "--max-code 4000"},
      {"--k 3 --shape 1x32x32x64 --dtype f16", ""},
  };
  const toolchain tools = toolchain_with_flags(&toolchain_avx2, "-O0");
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(cases); i++) {
    const pool_case spec = pool_case_parse(format(PROPAGATE "--layout nhwc %s", cases[i].flags));
    kernel *subject = batch_generate(&group, spec, cases[i].options);
    cr_assert_not_null(subject);
    cr_expect_eq(contains(read_file(subject->file), WATCHES), i == 0, "%s", subject->origin);
    kernel_try(subject, spec.shape, PATTERN_SPECIAL, 0);
  }
  batch_verify(&group);
}

/* The place of a NaN is found only by the second run. */
Test(nan_flag, is_read_for_indices, .init = enter_scratch_folder) {
  static const char *const indexed[] = {"--k 3 --s 2 --pad 1 --layout nhwc --shape 1x20x20x19",
                                        "--k 2 --shape 1x8x20x34", "--global --shape 1x9x30x30"};
  const toolchain tools = toolchain_with_flags(&toolchain_avx2, "-O2");
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(indexed); i++) {
    kernel *subject = batch_add(&group, format(PROPAGATE "--indices plane %s", indexed[i]), "");
    cr_expect(contains(read_file(subject->file), WATCHES), "%s", subject->origin);
  }
  batch_verify(&group);
}

static void check_caller(const char *compiler, const char *targets) {
  enter_scratch_folder();
#ifndef __x86_64__
  skip_test("this machine is no x86");
#endif
  const char *code = poolgen_output(
      format(PROPAGATE "--target %s --k 2 --layout nhwc --shape 1x16x16x16 --parts", targets));
  static const char test[] = "may_have_met_nan()";
  const char *counting = "extern int exact_runs;\n";
  cr_assert(contains(code, WATCHES));
  for (const char *at; (at = strstr(code, test)); code = at + strlen(test))
    counting = format("%s%.*s%s && ++exact_runs", counting, (int)(at - code), code, test);
  write_file("pool.c", format("%s%s", counting, code));
  output_of(run(format("%s -Wall -Wextra -Wconversion -Werror -include pool.c "
                       "tests/kernels/callers/nan_flag.c -o caller",
                       compiler)));
  const outcome ran = run("./caller");
  cr_expect(ran.status == 0, "%s", describe(ran));
}

Test(nan_flag, caller_gcc) { check_caller("gcc -std=c99 -O3", "avx2,sse4"); }
Test(nan_flag, caller_unoptimised) { check_caller("g++ -x c++ -O0", "sse4"); }
Test(nan_flag, caller_clang) { check_caller("clang-19 -x c++ -O3 -masm=intel", "sse4"); }
