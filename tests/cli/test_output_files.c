/* -o and --header, and using several emitted files together. */
#include "cli/checks.h"

#include <unistd.h>

TestSuite(output_files, .init = enter_scratch_folder);

#define OPEN_POOL "--op avg --k 3 --s 1 --pad 1 --dtype i8 --layout nhwc"

Test(output_files, o_replaces_a_file_with_what_would_be_printed) {
  write_file("my pool.c", "old code");
  cr_expect_str_empty(poolgen_output(SMALL_POOL " -o 'my pool.c'"));
  cr_expect_str_eq(read_file("my pool.c"), poolgen_output(SMALL_POOL));
  cr_expect_eq(matching_paths("my*").count, 1, "a temporary file was left behind");
  verify_source(read_file("my pool.c"), "pool", SMALL_POOL);
}

/* The program sees only the headers, each of them twice. */
static void link_through_headers(const toolchain *tools) {
  batch group = batch_start(tools);
  poolgen_output(SMALL_POOL " --name stem -o stem.c --header stem.h");
  poolgen_output(OPEN_POOL " --name head -o head.c --header head.h");
  output_of(toolchain_compile(&toolchain_native, "-c stem.c head.c"));
  write_file("both.h", "#include \"stem.h\"\n#include \"head.h\"\n"
                       "#include \"stem.h\"\n#include \"head.h\"\n");
  group.extra_sources = "stem.o head.o";
  batch_adopt(&group, "both.h", "stem", pool_case_parse(SMALL_POOL));
  batch_adopt(&group, "both.h", "head", pool_case_parse(OPEN_POOL));
  batch_verify(&group);
}

Test(output_files, link_together_through_their_headers) { link_through_headers(&toolchain_native); }

Test(output_files, headers_serve_cpp_callers) {
  link_through_headers(&(toolchain){.target = "native", .compiler = "g++"});
}

Test(output_files, can_be_concatenated) {
  static const char *const pools[] = {SMALL_POOL, SMALL_POOL, OPEN_POOL, OPEN_POOL};
  static const char *const targets[] = {"native", "scalar", "aie"};
  toolchain tools = toolchain_aie; /* The most demanding of the three. */
  tools.compiler = toolchain_native.compiler;
  batch group = batch_start(&tools);
  FILE *all = open_file("all.c", "w");
  for (size_t i = 0; i < COUNT(targets) * COUNT(pools); i++) {
    const char *flags = pools[i % COUNT(pools)];
    const char *name = format("layer%zu", i);
    fputs(
        poolgen_output(format("%s --name %s --target %s", flags, name, targets[i / COUNT(pools)])),
        all);
    batch_adopt(&group, "all.c", name, pool_case_parse(flags));
  }
  close_file(all);
  batch_verify(&group);
}

Test(output_files, may_be_named_like_a_kernels_own_variables) {
  const words names = split("in out n c h w x y row sum i Pool pool_", " ");
  batch group = batch_start(&toolchain_native);
  for (size_t i = 0; i < names.count; i++) {
    const char *file = format("named%zu.c", i);
    poolgen_output(format(OPEN_POOL " --target scalar --name %s -o %s", names.items[i], file));
    kernel *subject = batch_adopt(&group, file, names.items[i], pool_case_parse(OPEN_POOL));
    kernel_try(subject, subject->spec.shape, PATTERN_RANDOM, 1);
  }
  batch_verify(&group);
}

static void expect_failed_write(const char *outputs, const char *culprit) {
  write_file("old.txt", "old text");
  const outcome result = poolgen(format(SMALL_POOL " %s", outputs));
  cr_expect(result.status == EXIT_BAD_INPUT && !*result.out, "%s", describe(result));
  expect_text(result.err, culprit);
  cr_expect_str_eq(read_file("old.txt"), "old text", "%s", result.command);
  cr_expect_eq(matching_paths("old*").count, 1, "left a file behind: %s", result.command);
}

Test(output_files, neither_changes_if_the_other_cannot_be_written) {
  make_folder("folder");
  expect_failed_write("-o old.txt --header missing/pool.h", "missing/pool.h");
  expect_failed_write("-o missing/pool.c --header old.txt", "missing/pool.c");
  expect_failed_write("-o old.txt --header folder", "folder");
  expect_failed_write("-o folder --header old.txt", "folder");
  expect_failed_write("--header missing/pool.h", "missing/pool.h");
}

Test(output_files, must_be_two_files) {
  expect_failed_write("-o old.txt --header ./old.txt", "old.txt");
}

Test(output_files, are_written_through_links) {
  make_folder("links");
  cr_assert(symlink("second.c", "links/first.c") == 0 &&
            symlink("../new.c", "links/second.c") == 0);
  expect_failed_write("-o links/first.c --header new.c", "the same file");
  poolgen_output(SMALL_POOL " -o links/first.c");
  verify_source(read_file("new.c"), "pool", SMALL_POOL);
  write_file("new.c", "old code");
  poolgen_output(SMALL_POOL " -o links/first.c");
  cr_expect_str_eq(read_file("new.c"), poolgen_output(SMALL_POOL));

  cr_assert(symlink("loop.h", "loop.h") == 0 && symlink("missing/pool.h", "astray.h") == 0);
  expect_failed_write("-o old.txt --header loop.h", "loop.h");
  expect_failed_write("-o old.txt --header astray.h", "astray.h");
}

Test(output_files, are_not_created_by_a_failure) {
  cr_expect_eq(poolgen("--k 0 -o new.c --header new.h").status, EXIT_BAD_INPUT);
  cr_expect_eq(matching_paths("new*").count, 0);
}
