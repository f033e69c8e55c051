/* What every emitted file promises: its banner, its order and its independence. */
#include "cli/checks.h"

#include <string.h>

TestSuite(emitted_file, .init = enter_scratch_folder);

static const char *const varied_pools[] = {
    SMALL_POOL,
    "--op avg --global --dtype u8 --layout nhwc --shape '?x7x7x40'",
    "--op avg --k 3x2 --s 2x1 --pad 1,0,2,1 --ceil --divisor padded --clamp -0.1,1e-3",
    "--k 2 --s 1 --dilation 2x3 --pad same-lower --dtype i8 --clamp -5,100 --shape '1x2x?x40'",
    "--op avg --k 2 --divisor 7 --shape 1x1x4x4",
};

Test(emitted_file, is_reproduced_by_its_banner_wherever_the_generator_runs) {
  static const char *const extras[] = {"--kernel row_tiled_shuffled", "--unroll window", "", "",
                                       "--unroll full"};
  make_folder("elsewhere");
  output_of(run("cp '" POOLGEN_PATH "' elsewhere/moved"));
  batch group = batch_start(&toolchain_native);
  for (size_t i = 0; i < COUNT(varied_pools); i++) {
    const kernel *subject = batch_generate(&group, pool_case_parse(varied_pools[i]), extras[i]);
    cr_assert_not_null(subject);
    const char *source = read_file(subject->file), *arguments = banner_arguments(source);
    cr_expect_not(contains(arguments, "native"), "depends on the machine: %s", arguments);
    const outcome moved =
        run(format("env -i -C elsewhere LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo ./moved %s", arguments));
    cr_expect_str_eq(output_of(moved), source, "`%s` differs from `%s`", arguments,
                     subject->origin);
  }
  batch_verify(&group);
}

Test(emitted_file, banner_has_the_version_and_no_path_of_this_machine) {
  write_file("layers.txt", SMALL_POOL "\n");
  const char *folder = split(output_of(run("pwd")), "\n").items[0];
  poolgen_output(format("--pools '%s/layers.txt' -o '%s/out.c'", folder, folder));
  const char *source = read_file("out.c");
  cr_expect(starts_with(source, "/*"));
  expect_text(source, "poolgen " PROJECT_VERSION);
  cr_expect_not(contains(source, folder));
  verify_source(source, "pool1", SMALL_POOL);
}

Test(emitted_file, banner_states_the_meaning_of_each_flag) {
  static const char *const cases[][2] = {
      {"--op l2 --l2 scaled --k 2", "sqrt(Q / D * K)"},
      {"--op avg --dtype bf16 --adaptive 3", "the sum of each bin"},
      {"--k 2 --nan skip", "NaNs are skipped"},
      {"--k 2 --dtype u8 --quant-out 2,7", "requantised from scale 1"},
      {"--op avg --k 2 --dtype u8 --rounding qdq", "summed in order"},
      {"--k 2 --indices plane", "`indices`"}};
  batch group = batch_start(&toolchain_scalar);
  for (size_t i = 0; i < COUNT(cases); i++) {
    const pool_case spec = pool_case_parse(format("--shape 1x1x4 %s", cases[i][0]));
    const kernel *subject = batch_generate(&group, spec, "");
    cr_assert_not_null(subject);
    expect_text(banner_of(read_file(subject->file)), cases[i][1]);
  }
  batch_verify(&group);
}

/* Lines of `nm`: a defined symbol has an address, an undefined one only its letter and name. */
static void expect_pure_symbol(const char *line, const char *prefix) {
  const words fields = split(line, " ");
  const char kind = fields.items[fields.count - 2][0];
  const char *name = fields.items[fields.count - 1];
  if (kind == 'U') {
    cr_expect(contains(" memcpy memset ", format(" %s ", name)), "needs %s", name);
  } else {
    cr_expect(strchr("TtRr", kind), "mutable state: %s", line);
    cr_expect(strchr("tr", kind) || starts_with(name, prefix), "exports %s", name);
  }
}

Test(emitted_file, has_no_state_and_exports_only_its_own_name) {
  batch group = batch_start(&toolchain_native);
  for (size_t i = 0; i < COUNT(varied_pools); i++) {
    const kernel *subject = batch_generate(&group, pool_case_parse(varied_pools[i]), "");
    cr_assert_not_null(subject);
    /* Position-independent code would move constant tables of pointers to writable data. */
    output_of(run(format("cc -O2 -fno-pic -fno-stack-protector -c %s -o pool.o", subject->file)));
    const words symbols = split(output_of(run("nm pool.o")), "\n");
    cr_assert_gt(symbols.count, 0);
    for (size_t j = 0; j < symbols.count; j++) expect_pure_symbol(symbols.items[j], subject->name);
  }
  batch_verify(&group);
}

Test(emitted_file, refuses_sizes_that_overflow_at_run_time) {
  const char *source = poolgen_output("--k 3 --s 2 --pad 1");
  verify_source(source, "pool", "--k 3 --s 2 --pad 1");
  /* The tensors are null, so a call that is not refused crashes. */
  write_file(
      "huge.c",
      format("%s\n"
             "static int refuses(size_t n, size_t c, size_t h, size_t w) {\n"
             "  return !pool_is_supported(n, c, h, w) && pool(NULL, NULL, n, c, h, w) != 0;\n"
             "}\n"
             "int main(void) {\n"
             "  return !(refuses(SIZE_MAX, 1, 4, 4) && refuses(1, SIZE_MAX / 2 + 2, 4, 4) &&\n"
             "           refuses(1, 1, SIZE_MAX, 4) && refuses(1, 1, 4, SIZE_MAX - 1) &&\n"
             "           refuses(65536, 65536, 65536, 65536));\n"
             "}\n",
             source));
  output_of(toolchain_compile(&toolchain_native, "huge.c -o huge"));
  output_of(toolchain_run(&toolchain_native, "huge"));
}

static size_t count_loops(const kernel *subject) {
  cr_assert_not_null(subject);
  size_t loops = 0;
  const words lines = split(read_file(subject->file), "\n");
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i] + strspn(lines.items[i], " ");
    loops += starts_with(line, "for (") || starts_with(line, "while (");
  }
  return loops;
}

Test(emitted_file, is_unrolled_as_asked) {
  const pool_case tiny = pool_case_parse("--k 2 --shape 1x2x4x4");
  const pool_case medium = pool_case_parse("--k 2 --shape 1x8x16x16");
  const pool_case large = pool_case_parse("--k 2 --shape 1x16x112x112");
  batch group = batch_start(&toolchain_scalar);
  cr_expect_eq(count_loops(batch_generate(&group, tiny, "")), 0);
  cr_expect_gt(count_loops(batch_generate(&group, tiny, "--unroll window")), 0);
  cr_expect_gt(count_loops(batch_generate(&group, large, "")), 0);
  cr_expect_gt(count_loops(batch_generate(&group, medium, "")), 0);
  cr_expect_eq(count_loops(batch_generate(&group, medium, "--unroll full")), 0);
  batch_verify(&group);
}

Test(emitted_file, headline_command_gives_a_vector_kernel_that_runs_here) {
  const char *source = poolgen_output("--target aie --k 2 --s 2");
  expect_text(source, "aie::");
  write_file("out.c", source);
  batch group = batch_start(&toolchain_aie);
  kernel *subject = batch_adopt(&group, "out.c", "pool", pool_case_parse("--k 2 --s 2"));
  rng seeds = {0};
  kernel_try_variety(subject, &seeds);
  kernel_try(subject, (ref_shape){1, 6, 24, 24, 0}, PATTERN_RANDOM, 1);
  kernel_try(subject, (ref_shape){1, 16, 8, 8, 0}, PATTERN_NEGATIVE, 1);
  batch_verify(&group);
}

/* Returns the number of the line on which `text` first stands. */
static size_t line_of(const char *source, const char *text) {
  const char *found = strstr(source, text);
  cr_assert(found, "no '%s' in:\n%s", text, source);
  size_t line = 1;
  for (const char *at = source; at < found; at++) line += *at == '\n';
  return line;
}

Test(emitted_file, reads_from_the_top) {
  const char *open = poolgen_output("--target aie --k 2 --s 2");
  cr_expect_leq(line_of(open, "static void pool_aie_"), 80);
  static const char *const pools[] = {"--shape 1x64x56x56", "--layout nhwc --shape 1x28x28x20",
                                      "--op avg --dtype i8 --shape 1x6x14x14"};
  for (size_t i = 0; i < COUNT(pools); i++) {
    const char *flags = format("--k 2 --s 2 %s", pools[i]);
    const char *source = poolgen_output(format("--target avx2 %s", flags));
    const size_t first = line_of(source, "static void pool_avx2_");
    cr_expect_leq(first, 50, "%s", flags);
    cr_expect_lt(line_of(source, " loads,"), first);
    cr_expect_gt(line_of(source, "typedef struct poolgen_table"), first);
  }
}

Test(emitted_file, explains_its_constants_and_regions) {
  batch group = batch_start(&toolchain_avx512vbmi);
  const char *pool = "--op avg --k 3 --s 2 --pad 1 --divisor padded --shape 1x2x41x13";
  const char *source = read_file(batch_add(&group, pool, "--kernel row_tiled_shuffled_1x1")->file);
  expect_text(source, "/* x / 9 */");
  expect_text(source, "/* top border: row 0 */");
  const char *permutes = strstr(source, "/* for permutes");
  cr_assert_not_null(permutes);
  cr_expect(contains(permutes, " order1 = ") && !contains(permutes + 1, "/* for permutes"));
  batch_verify(&group);
}
