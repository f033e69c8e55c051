/* --pools: one pool's flags per line. */
#include "cli/checks.h"

TestSuite(pool_lists, .init = enter_scratch_folder);

#define FIRST "--k 2 --shape 1x3x8x8"
#define SECOND "--op avg --global"

static const char *emit_list(const char *list, const char *defaults) {
  write_file("layers.txt", list);
  return poolgen_output(format("--pools layers.txt %s", defaults));
}

static void verify_pair(const char *source, const char *first_name, const char *first_flags,
                        const char *second_name, const char *second_flags) {
  write_file("list.c", source);
  batch group = batch_start(&toolchain_native);
  batch_adopt(&group, "list.c", first_name, pool_case_parse(first_flags));
  batch_adopt(&group, "list.c", second_name, pool_case_parse(second_flags));
  batch_verify(&group);
}

Test(pool_lists, pools_are_numbered_by_position) {
  verify_pair(emit_list(FIRST "\n" SECOND "\n", ""), "pool1", FIRST, "pool2", SECOND);
}

Test(pool_lists, a_line_may_name_its_pool) {
  verify_pair(emit_list(FIRST " --name stem\n" SECOND "\n", ""), "stem", FIRST, "pool2", SECOND);
}

Test(pool_lists, command_line_flags_are_defaults) {
  verify_pair(emit_list("--k 2\n--k 3 --dtype u8 --op max\n", "--op avg --dtype i8 --layout nhwc"),
              "pool1", "--k 2 --op avg --dtype i8 --layout nhwc", "pool2",
              "--k 3 --dtype u8 --layout nhwc");
}

Test(pool_lists, comments_and_white_space_change_nothing) {
  static const char *const variants[] = {
      "# layers\n\n" FIRST "  # the stem\n   \n#" FIRST "\n" SECOND "\n\n",
      FIRST "\r\n\r\n" SECOND "\r\n",
      "\xEF\xBB\xBF" FIRST "\n" SECOND "\n",
      "\t--k\t2  --shape \t1x3x8x8\t\n" SECOND "\n",
      FIRST "\n" SECOND,
      "--k '(2, 2)' --shape \"[1, 3, 8, 8]\"\n" SECOND " --shape '?x?x?x?'\n",
  };
  const char *plain = emit_list(FIRST "\n" SECOND "\n", "--target scalar");
  verify_pair(plain, "pool1", FIRST, "pool2", SECOND);
  for (size_t i = 0; i < COUNT(variants); i++) {
    cr_expect_str_eq(emit_list(variants[i], "--target scalar"), plain, "differs:\n%s", variants[i]);
  }
}

Test(pool_lists, a_mistake_has_its_file_and_line) {
  write_file("layers.txt", "# layers\r\n" FIRST "\r\n\r\n--k 0\r\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:4", "--k 0");
  write_file("layers.txt", FIRST "\n--k 2 --dtpye i8\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:2", "--dtpye", "--dtype");
  write_file("layers.txt", FIRST "\n\n--k 5 --shape 1x1x3x3\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:3", "1x1x3x3");
  write_file("layers.txt", FIRST " --shape '1x3\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:1");
}

/* Building the first pool's kernels would end in its refusal. */
Test(pool_lists, mistakes_are_found_before_any_kernel_is_built) {
  write_file("layers.txt", FIRST " --kernel none\n--k 2 --shape 1x1x1073741824x1073741824\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:2", "too large to address");
  EXPECT_BAD_INPUT(FIRST " --kernel none -o k.c --depfile missing/k.d", "cannot write");
}

Test(pool_lists, a_refusal_has_its_file_and_line) {
  write_file("layers.txt", FIRST "\n" FIRST " --kernel no_such_kernel\n");
  EXPECT_REFUSAL("--pools layers.txt", EXIT_TARGET_CANNOT, "layers.txt:2", "no_such_kernel");
}

/* Canonical flags write a quote so. */
Test(pool_lists, a_backslash_keeps_a_quote) {
  write_file("layers.txt", FIRST " --kernel 'it'\\''s'\n");
  EXPECT_REFUSAL("--pools layers.txt", EXIT_TARGET_CANNOT, "layers.txt:1", "it");
  write_file("layers.txt", FIRST " --name \"a\\\"b\"\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "--name 'a\"b'");
}

Test(pool_lists, names_must_differ) {
  write_file("layers.txt", FIRST " --name stem\n" SECOND " --name stem\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:2", "stem");
  write_file("layers.txt", FIRST " --name pool2\n" SECOND "\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:2", "pool2");
}

Test(pool_lists, a_line_cannot_choose_where_to_write) {
  write_file("layers.txt", FIRST " -o elsewhere.c\n");
  EXPECT_BAD_INPUT("--pools layers.txt", "layers.txt:1");
  cr_expect_not(file_exists("elsewhere.c"));
}

Test(pool_lists, the_file_must_hold_a_pool) {
  EXPECT_BAD_INPUT("--pools missing.txt", "missing.txt");
  write_file("empty.txt", "# nothing yet\n\n");
  EXPECT_BAD_INPUT("--pools empty.txt", "empty.txt");
  make_folder("folder");
  EXPECT_BAD_INPUT("--pools folder", "folder");
}

/* Enough for several threads. Pools of unlike cost finish out of turn. */
enum { LONG_LIST = 48 };

static const char *pool_at(int place) {
  return format("--k %d --shape 1x%dx9x%d", place % 3 ? 2 : 8, place + 1, place % 2 ? 9 : 70);
}

static const char *long_list(const char *from_the_middle) {
  const char *list = "";
  for (int i = 0; i < LONG_LIST; i++)
    list = format("%s%s %s\n", list, pool_at(i), i < LONG_LIST / 2 ? "" : from_the_middle);
  return list;
}

Test(pool_lists, a_long_one_keeps_its_order) {
  write_file("list", long_list("--prefer no_such_kernel"));
  const outcome made = poolgen("--target scalar --pools list -o k.c --header k.h");
  cr_assert_eq(made.status, EXIT_DONE, "%s", describe(made));
  const char *source = read_file("k.c"), *warnings = made.err;
  batch group = batch_start(&toolchain_scalar);
  group.extra_sources = "k.c";
  for (int i = 0; i < LONG_LIST; i++) {
    const char *name = format("pool%d", i + 1);
    source = strstr(source, format("void %s(", name));
    if (i >= LONG_LIST / 2) warnings = strstr(warnings, format(" %s: ", name));
    cr_assert(source && warnings, "%s is missing or out of turn", name);
    batch_adopt(&group, "k.h", name, pool_case_parse(pool_at(i)));
  }
  batch_verify(&group);
}

Test(pool_lists, a_long_one_stops_at_its_first_failure) {
  write_file("list", long_list("--max-code 1"));
  const outcome made = poolgen("--target scalar --pools list");
  cr_expect(made.status == EXIT_TARGET_CANNOT && !*made.out, "%s", describe(made));
  expect_text(made.err, format("list:%d: ", (LONG_LIST / 2) + 1));
}
