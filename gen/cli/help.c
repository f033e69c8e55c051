/* poolgen --help, --version and help FORM. */
#include <string.h>

#include "base/file.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/usage.h"

static void print_help(pg_text *out) {
  pg_appendf(out, "poolgen %s.\n\nExamples:\n", pg_purpose);
  for (const char *const *example = pg_examples; *example; example++) {
    pg_appendf(out, "  poolgen %s\n", *example);
  }
  pg_append(out, "\nUsage:\n");
  for (const pg_usage *usage = pg_usages; usage->help; usage++) {
    pg_appendf(out, "  poolgen %-24s %s\n", pg_usage_text(out->arena, usage), usage->help);
  }
  for (pg_flag flag = 0; flag < PG_FLAG_COUNT; flag++) {
    if (pg_heading_before(flag)) pg_appendf(out, "\n%s:\n", pg_heading_before(flag));
    pg_appendf(out, "  %-18s %s\n", pg_flag_usage(out->arena, flag), pg_flag_table[flag].help);
  }
  pg_appendf(out, "\nExit status: %s.\n", pg_exit_statuses);
}

bool pg_help_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  static void (*const printers[])(pg_text *) = {pg_print_man_page, pg_print_bash_completion,
                                                pg_print_zsh_completion, pg_print_fish_completion};
  const char *const *words = flags->operands.items;
  const int form = flags->operands.count > 1 && strcmp(words[0], "help") == 0
                       ? pg_find(pg_strings_of(pg_help_forms), words[1])
                       : -1;
  pg_text text = pg_text_new(arena);
  (form < 0 ? print_help : printers[form])(&text);
  return pg_write_output(arena, form < 0 ? NULL : pg_path_of(flags, PG_FLAG_OUTPUT), text.data,
                         error);
}

bool pg_version_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  (void)flags;
  return pg_write_output(arena, NULL, "poolgen " PG_VERSION "\n", error);
}
