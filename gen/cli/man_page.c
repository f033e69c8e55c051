/* poolgen help man. */
#include "cli/usage.h"
#include "plan/find_target.h"

/* Appends a line in which troff finds no request, and leaves dashes and quotes as typed. */
static void line(pg_text *out, const char *before, const char *words, const char *after) {
  pg_appendf(out, "%s%s", before, *words == '.' ? "\\&" : "");
  for (; *words; words++) {
    const char *escape = *words == '-'    ? "\\-"
                         : *words == '\'' ? "\\(aq"
                         : *words == '\\' ? "\\e"
                                          : NULL;
    if (escape) {
      pg_append(out, escape);
    } else {
      pg_append_bytes(out, words, 1);
    }
  }
  pg_appendf(out, "%s\n", after);
}

static void entry(pg_text *out, const char *term, const char *meaning) {
  line(out, ".TP\n\\fB", term, "\\fR");
  line(out, "", meaning, "");
}

void pg_print_man_page(pg_text *out) {
  pg_arena *arena = out->arena;
  pg_append(out, ".TH POOLGEN 1 \"\" \"poolgen " PG_VERSION "\" \"User Commands\"\n");
  line(out, ".SH NAME\npoolgen \\- ", pg_purpose, "");
  pg_append(out, ".SH SYNOPSIS\n");
  for (const pg_usage *usage = pg_usages; usage->help; usage++) {
    entry(out, pg_format(arena, "poolgen %s", pg_usage_text(arena, usage)), usage->help);
  }
  pg_append(out, ".SH DESCRIPTION\n"
                 "The flags describe a pooling layer and a target.\n"
                 "The emitted file is C99 and C++, and needs no library.\n"
                 "Its banner says what it computes, and how to make it again.\n"
                 ".PP\n"
                 "A list of targets gives one file that picks by CPU at run time.\n");
  line(out, "These are built in:\n", pg_join(arena, pg_built_in_targets(arena), ", "), ".");
  pg_append(out, ".SH OPTIONS\n");
  for (pg_flag flag = 0; flag < PG_FLAG_COUNT; flag++) {
    if (pg_heading_before(flag)) line(out, ".SS ", pg_heading_before(flag), "");
    entry(out, pg_flag_usage(arena, flag), pg_flag_table[flag].help);
  }
  line(out, ".SH EXIT STATUS\n", pg_exit_statuses, ".");
  pg_append(out, ".SH EXAMPLES\n.nf\n");
  for (const char *const *example = pg_examples; *example; example++) {
    line(out, "poolgen ", *example, "");
  }
  pg_append(out, ".fi\n.SH SEE ALSO\nThe manual, which is installed in share/doc/poolgen.\n");
}
