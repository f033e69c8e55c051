/* The commands that only describe: --help, --version and targets. */
#include "cli/checks.h"
#include "support/json.h"

#include <string.h>

TestSuite(information, .init = enter_scratch_folder);

Test(information, version_is_the_projects) {
  cr_expect_str_eq(poolgen_output("--version"), "poolgen " PROJECT_VERSION "\n");
}

Test(information, help_names_every_flag_that_the_manual_lists) {
  const char *help = poolgen_output("--help");
  const words named = split(help, " ,=[]\n");
  const words lines = split(read_file(PROJECT_ROOT "/docs/command-line.md"), "\n");
  size_t flags = 0;
  for (size_t i = 0; i < lines.count; i++) {
    if (!starts_with(lines.items[i], "| `-")) continue;
    const words first_cell = split(text_before(lines.items[i], " | "), " `,|");
    for (size_t j = 0; j < first_cell.count; j++) {
      const char *word = first_cell.items[j];
      cr_expect(*word != '-' || words_have(named, word), "--help lacks %s", word);
      flags += *word == '-';
    }
  }
  cr_expect_gt(flags, 20);
  expect_text(help, "poolgen targets");
  cr_expect_str_eq(poolgen_output("-h"), help);
}

Test(information, help_puts_examples_before_the_flags) {
  const char *help = poolgen_output("--help");
  const char *example = strstr(help, "  poolgen --");
  const char *flags = strstr(help, "\n  --");
  cr_expect(example && flags && example < flags, "%s", help);
}

Test(information, no_arguments_points_to_help) {
  const outcome result = poolgen("");
  cr_expect(result.status == EXIT_BAD_INPUT && !*result.out, "%s", describe(result));
  expect_text(result.err, "--help");
}

Test(information, targets_lists_and_describes_each_built_in) {
  const words names = lua_file_names("targets");
  const char *list = poolgen_output("targets");
  for (size_t i = 0; i < names.count; i++) {
    expect_text(list, names.items[i]);
    const char *description = poolgen_output(format("targets %s", names.items[i]));
    expect_text(description, names.items[i]);
    expect_text(description, contains(description, "model of") ? "Rules:" : "f32");
  }
}

/* A check loads less of a target than the other commands do. */
Test(information, check_loads_each_built_in) {
  const words names = lua_file_names("targets");
  for (size_t i = 0; i < names.count; i++) {
    const char *arguments = "check --k 2 --layout nhwc --dtype i8 --shape 1x4x4x8";
    expect_text(poolgen_output(format("%s --target %s", arguments, names.items[i])), "native");
  }
}

static const cJSON *listed_targets(const char *name) {
  return member(parse_report(poolgen_output(format("targets %s --json", name))), "targets");
}

Test(information, targets_json_holds_the_same_names) {
  const words names = lua_file_names("targets");
  const cJSON *all = listed_targets("");
  cr_assert_eq((size_t)cJSON_GetArraySize(all), names.count);
  for (size_t i = 0; i < names.count; i++) {
    cr_expect_str_eq(string_of(cJSON_GetArrayItem(all, (int)i), "name"), names.items[i]);
    const cJSON *one = listed_targets(names.items[i]);
    cr_assert_eq(cJSON_GetArraySize(one), 1);
    cr_expect_str_eq(string_of(one->child, "name"), names.items[i]);
  }
}

Test(information, json_is_utf8_whatever_a_description_was_saved_as) {
  write_file("old.lua", "return target { version = 1, name = 'old', summary = 'unit\xE9' }\n");
  expect_text(poolgen_output("targets ./old.lua --json"), "\"unit\\\\xe9\"");
}
