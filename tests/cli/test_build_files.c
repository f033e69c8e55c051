/* --depfile and --shards, which serve build systems. */
#include "cli/checks.h"

TestSuite(build_files, .init = enter_scratch_folder);

Test(build_files, make_reads_the_depfile) {
  static const char *const inputs[] = {"a #1 $list:", "my core/core.lua", "my core/words.lua"};
  make_folder("my core");
  write_file(inputs[0], SMALL_POOL "\n");
  write_file(inputs[1], "return target { version = 1, name = 'core', summary = require 'words' }");
  write_file(inputs[2], "return 'words'");
  poolgen_output(
      format("--pools '%s' --target '%s' -o 'k 1.c' --depfile k.d", inputs[0], inputs[1]));
  verify_source(read_file("k 1.c"), "pool1", SMALL_POOL);

  write_file("Makefile", "k\\ 1.c:\n\tfalse\ninclude k.d\n");
  cr_expect_eq(run("make --question").status, 0);
  for (size_t i = 0; i < COUNT(inputs); i++) {
    cr_expect_eq(run(format("make --question --what-if '%s'", inputs[i])).status, 1, "%s",
                 inputs[i]);
  }
  cr_assert_eq(remove(inputs[2]), 0);
  cr_expect_eq(run("make --question").status, 1, "a deleted input is no error");
}

Test(build_files, shards_link_through_one_header) {
  static const char *const pools[] = {SMALL_POOL, "--op avg --k 2 --dtype i8 --shape 1x2x4x40",
                                      "--op avg --k 2 --dtype i8 --shape '1x2x4x?'"};
  write_file("list", format("%s\n%s\n%s\n", pools[0], pools[1], pools[2]));
  poolgen_output("--pools list -o whole.c --header whole.h");
  poolgen_output("--pools list --shards 2 -o k.c --header k.h");
  cr_expect_str_eq(read_file("k.h"), read_file("whole.h"));
  cr_expect(contains(read_file("k_2.c"), "pool2(") && !contains(read_file("k.c"), "pool2("));
  batch group = batch_start(&toolchain_native);
  group.extra_sources = "k.c k_2.c";
  for (size_t i = 0; i < COUNT(pools); i++) {
    batch_adopt(&group, "k.h", format("pool%zu", i + 1), pool_case_parse(pools[i]));
  }
  batch_verify(&group);
}

Test(build_files, a_shard_without_pools_compiles) {
  poolgen_output(SMALL_POOL " --shards 2 -o k.c");
  verify_source(read_file("k.c"), "pool", SMALL_POOL);
  output_of(toolchain_compile(&toolchain_native, "-Wpedantic -c k_2.c"));
}

Test(build_files, mistakes_write_nothing) {
  static const char *const cases[][2] = {
      {"--depfile k.d", "needs -o"},
      {"--shards 2", "needs -o"},
      {"-o k.c --shards 0", "the least is 1"},
      {"-o k.c --shards 2x", "not a whole number"},
      {"-o k.c --depfile k.c", "the same file"},
      {"-o k.c --shards 2 --header k_2.c", "the same file"},
      {"-o k.c --target core.lua --depfile words.lua", "the same file"},
      {"-o 'k;.c' --depfile k.d", "cannot name"},
      {"-o k.c --depfile missing/k.d", "cannot write"},
      {"-o k.c --shards 2 --target aie --wrapper iron", "does not go with --shards"}};
  write_file("core.lua", "return target { version = 1, name = require 'words' }");
  write_file("words.lua", "return 'core'");
  for (size_t i = 0; i < COUNT(cases); i++) {
    const outcome result = poolgen(format(SMALL_POOL " %s", cases[i][0]));
    cr_expect(result.status == EXIT_BAD_INPUT && !*result.out, "%s", describe(result));
    expect_text(result.err, cases[i][1]);
    cr_expect_eq(matching_paths("k*").count, 0, "%s", result.command);
  }
}
