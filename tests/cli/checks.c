#include "cli/checks.h"

#include <string.h>

static void expect_one_message(outcome result, int status, const char *const *parts) {
  cr_expect_eq(result.status, status, "should exit with %d: %s", status, describe(result));
  cr_expect_str_empty(result.out, "printed despite failing: %s", describe(result));
  size_t messages = 0;
  const words lines = split(result.err, "\n");
  for (size_t i = 0; i < lines.count; i++) messages += starts_with(lines.items[i], "poolgen: ");
  cr_expect_eq(messages, 1, "should give one message: %s", describe(result));
  for (; *parts; parts++) {
    cr_expect(contains(result.err, *parts), "should say \"%s\": %s", *parts, describe(result));
  }
}

void expect_refusal(const char *arguments, int status, const char *const *parts) {
  expect_one_message(poolgen(arguments), status, parts);

  make_folder("kept");
  write_file("kept/out.c", "old code");
  write_file("kept/out.h", "old header");
  /* Last, where they cannot hide a command, but a flag that lacks its value may take one. */
  const outcome result = poolgen(format("%s -o kept/out.c --header kept/out.h", arguments));
  cr_expect_neq(result.status, EXIT_DONE, "%s", describe(result));
  cr_expect_str_eq(read_file("kept/out.c"), "old code", "%s", describe(result));
  cr_expect_str_eq(read_file("kept/out.h"), "old header", "%s", describe(result));
  cr_expect_eq(matching_paths("kept/*").count, 2, "left a file behind: %s", describe(result));
}

void expect_text(const char *text, const char *part) {
  cr_expect(contains(text, part), "no \"%s\" in:\n%.1500s", part, text);
}

const char *banner_of(const char *source) {
  const words lines = split(text_before(source, "*/"), "\n");
  words parts = {0};
  for (size_t i = 0; i < lines.count; i++)
    words_add_all(&parts, split(lines.items[i] + strspn(lines.items[i], " *"), " "));
  return words_text(parts);
}

const char *banner_arguments(const char *source) {
  static const char start[] = "\n * poolgen ";
  return text_before(source + strlen(text_before(source, start)) + strlen(start), "\n");
}

void expect_reproduced(const char *source) {
  const char *arguments = banner_arguments(source);
  cr_expect(strcmp(output_of(poolgen(arguments)), source) == 0, "`%s` gives another file",
            arguments);
}

void verify_source(const char *source, const char *name, const char *flags) {
  write_file("verified.c", source);
  batch group = batch_start(&toolchain_native);
  batch_adopt(&group, "verified.c", name, pool_case_parse(flags));
  batch_verify(&group);
}
