/* --target FILE.lua: a user's description works without a rebuild, and its mistakes are placed. */
#include "cli/checks.h"

TestSuite(user_targets, .init = enter_scratch_folder);

#define CHANNELS_POOL "--k 3 --s 2 --pad 1 --layout nhwc --shape 1x9x9x10"

/* Four float lanes in the vector extension of GCC and Clang. The tests count its lines. */
static const char description[] =
    "return target {\n"
    "  version = 1,\n"
    "  name = 'mine',\n"
    "  prelude = 'typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));',\n"
    "  limits = { code_bytes = 2048 },\n"
    "  rules = {\n"
    "    { id = 'small-window', need = 'kh <= 3', why = 'the unit holds three rows' },\n"
    "    { id = 'short-rows', need = 'w <= 40', why = 'the line buffer is short' },\n"
    "  },\n"
    "  vectors = {\n"
    "    { name = 'f32x4', storage = 'f32', compute = 'f32', lanes = 4, c_type = 'quad',\n"
    "      ops = {\n"
    "        load = '*(const quad *)$p',\n"
    "        store = '*(quad *)$p = $a',\n"
    "        splat = '(quad){$v, $v, $v, $v}',\n"
    "        add = '$a + $b',\n"
    "        mul = '$a * $b',\n"
    "      } },\n"
    "  },\n"
    "}\n";

static void write_edited(const char *old_text, const char *new_text) {
  write_file("mine.lua", replaced(description, old_text, new_text));
}

static const char *emit_and_verify(const char *target, const char *flags) {
  const char *source = poolgen_output(format("--target %s %s", target, flags));
  verify_source(source, "pool", flags);
  return source;
}

Test(user_targets, its_spellings_are_used) {
  write_file("mine.lua", description);
  expect_text(emit_and_verify("./mine.lua", "--op avg " CHANNELS_POOL), "*(const quad *)");
  expect_text(poolgen_output("targets ./mine.lua"), "the unit holds three rows");
}

Test(user_targets, scalar_code_stands_in_for_a_missing_operation) {
  write_file("mine.lua", description);
  expect_text(emit_and_verify("mine.lua", "--op max " CHANNELS_POOL), "scalar code");
}

Test(user_targets, the_banner_names_a_count_that_has_no_spelling) {
  write_edited("add = ", "load_part = { n = { [1] = '(quad){*$p}' } }, add = ");
  expect_text(
      banner_of(emit_and_verify("mine.lua", "--op avg --k 2 --layout nhwc --shape 1x2x2x3")),
      "lacks 'load_part' for a $n of 3");
}

Test(user_targets, a_broken_rule_is_explained) {
  write_file("mine.lua", description);
  EXPECT_REFUSAL("--target ./mine.lua --k 5 --shape 1x1x9x50", EXIT_TARGET_CANNOT, "kh <= 3",
                 "kh = 5", "the unit holds three rows", "w = 50", "the line buffer is short");
}

Test(user_targets, a_rule_on_an_open_dimension_is_left_to_is_supported) {
  write_file("mine.lua", description);
  toolchain tools = toolchain_native;
  tools.target = "./mine.lua";
  batch group = batch_start(&tools);
  kernel *subject = batch_generate(&group, pool_case_parse("--op avg --k 2"), "");
  cr_assert_not_null(subject);
  subject->may_refuse = true;
  kernel_try(subject, (ref_shape){1, 2, 4, 40, 0}, PATTERN_RANDOM, 1);
  kernel_try(subject, (ref_shape){1, 2, 4, 41, 0}, PATTERN_RANDOM, 1);
  batch_verify(&group);
  cr_expect_eq(subject->compared, 1);
}

Test(user_targets, may_build_on_a_built_in_and_on_its_own_folder) {
  make_folder("board");
  write_file("board/naming.lua", "return 'board'\n");
  write_file("board/mine.lua", "local base = require 'targets.scalar'\n"
                               "base.name = require 'naming'\n"
                               "return base\n");
  expect_text(emit_and_verify("board/mine.lua", SMALL_POOL), "board_");
}

#define EXPECT_MISTAKE(old_text, new_text, ...)                                                    \
  (write_edited(old_text, new_text), EXPECT_BAD_INPUT("--target ./mine.lua --k 2", __VA_ARGS__))

Test(user_targets, lua_errors_have_file_and_line) {
  EXPECT_MISTAKE("'mine'", "'mine", "mine.lua:3");
  EXPECT_MISTAKE("2048", "budget.bytes", "mine.lua:5", "budget");
  EXPECT_MISTAKE("2048", "require 'absent'", "mine.lua:5", "absent");
}

Test(user_targets, fill_replaces_names_and_leaves_other_braces) {
  write_edited("'(quad){$v, $v, $v, $v}'",
               "fill('({type}){$v} * {n} + ({type}){ $v, $v, $v, $v }', { type = 'quad', n = 1 },"
               " { n = 0 })");
  expect_text(emit_and_verify("./mine.lua", "--op avg " CHANNELS_POOL), "f} * 0 + (quad){ ");
  EXPECT_MISTAKE("'$a + $b'", "fill('$a {plus} $b', {})", "mine.lua:16", "{plus}");
}

Test(user_targets, unknown_words_get_a_line_and_the_nearest_spelling) {
  EXPECT_MISTAKE("limits", "limtis", "mine.lua:5", "limtis", "limits");
  EXPECT_MISTAKE("kh <= 3", "kh <= stride", "mine.lua:7", "stride");
  EXPECT_MISTAKE("storage = 'f32'", "storage = 'fp32'", "mine.lua:11", "fp32", "f32");
  EXPECT_MISTAKE("splat", "splatt", "mine.lua:15", "splatt", "'splat'");
  EXPECT_MISTAKE("$a + $b", "$a + $z", "mine.lua:16", "$z");
}

Test(user_targets, wrong_values_are_named_with_their_line) {
  EXPECT_MISTAKE("version = 1", "version = 99", "mine.lua:2", "99");
  EXPECT_MISTAKE("'mine'", "'my target'", "mine.lua:3", "my target");
  EXPECT_MISTAKE("2048", "'2 KB'", "mine.lua:5", "code_bytes");
  EXPECT_MISTAKE("w <= 40", "w <= (40", "mine.lua:8", "need", "')'");
  EXPECT_MISTAKE("lanes = 4", "lanes = 0", "mine.lua:11", "lanes");
  EXPECT_MISTAKE("compute = 'f32'", "compute = 'i8'", "mine.lua:11", "compute", "i8");
  EXPECT_MISTAKE("'f32x4'", "'f32'", "mine.lua:11", "'f32' is taken");
  EXPECT_MISTAKE("'$a + $b'", "''", "mine.lua:16", "ops.add");
  EXPECT_MISTAKE("limits = { code_bytes = 2048 }", "wrappers = { 'irn' }", "mine.lua:5", "'iron'");
}

Test(user_targets, missing_parts_are_named) {
  EXPECT_MISTAKE("name = 'mine',", "", "mine.lua:1", "name");
  EXPECT_MISTAKE(", why = 'the line buffer is short'", "", "mine.lua:8", "why");
  EXPECT_MISTAKE("id = 'short-rows', ", "", "mine.lua:8", "'id'");
  EXPECT_MISTAKE("return target", "local forgotten = target", "mine.lua", "return");
}

Test(user_targets, cannot_write_files_or_run_for_ever) {
  EXPECT_MISTAKE("2048", "io.open('written', 'w')", "mine.lua:5", "io");
  cr_expect_not(file_exists("written"));
  EXPECT_MISTAKE("2048", "(function() while true do end end)()", "mine.lua:5");
  EXPECT_MISTAKE("2048", "require 'mine'", "mine.lua:5", "requires itself");
}
