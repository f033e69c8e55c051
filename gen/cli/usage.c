#include "cli/usage.h"

const char pg_purpose[] = "writes a fast, stand-alone C kernel for a pooling layer";
const char pg_exit_statuses[] = "0 done; 1 the target cannot do it; 2 bad usage or input";

const char *const pg_examples[] = {
    "--k 3 --s 2 --pad 1 --shape 1x64x112x112 -o pool.c --header pool.h",
    "--op avg --global --dtype i8 --layout nhwc --shape '?x7x7x1280' > gap.c",
    "--target avx2,scalar --k 2 --layout nhwc > any_x86.c",
    "--target aie --k 2 --s 2 > out.c",
    "bench --k 3 --s 2 --pad 1 --shape 1x64x112x112",
    "targets",
    NULL};

const pg_usage pg_usages[] = {
    {NULL, "FLAGS", "emit C for one pool"},
    {NULL, "--pools FILE [FLAGS]", "emit C for a list of pools"},
    {NULL, "--model FILE [FLAGS]", "emit C for the pools of an ONNX or TFLite model"},
    {"layers", "MODEL [--json]", "print a model's pooling layers as a pool list"},
    {"check", "FLAGS [--json]", "say whether the target runs a pool, or how it could"},
    {"explain", "FLAGS [--json]", "show the windows, the candidates and the choice"},
    {"bench", "FLAGS [--json]", "compile with CC, verify, and time beside a plain loop"},
    {"tune", "FLAGS -o FILE", "time the candidates, and write a file for --tuning"},
    {"targets", "[NAME] [--json]", "list the targets, or describe one"},
    {"help", "man|bash|zsh|fish", "print the man page, or a shell's completion"},
    {0}};

const char *const pg_help_forms[] = {"man", "bash", "zsh", "fish", NULL};

pg_strings pg_command_names(pg_arena *arena) {
  pg_strings names = {0};
  for (const pg_usage *usage = pg_usages; usage->help; usage++) {
    if (usage->command) PG_PUSH(arena, names, usage->command);
  }
  return names;
}

const char *pg_usage_text(pg_arena *arena, const pg_usage *usage) {
  return usage->command ? pg_format(arena, "%s %s", usage->command, usage->arguments)
                        : usage->arguments;
}

const char *pg_flag_usage(pg_arena *arena, pg_flag flag) {
  const pg_flag_facts *facts = &pg_flag_table[flag];
  pg_text text = pg_text_new(arena);
  if (facts->letter) pg_appendf(&text, "-%c, ", facts->letter);
  pg_appendf(&text, "--%s", facts->name);
  if (facts->value_name) pg_appendf(&text, " %s", facts->value_name);
  return text.data;
}

const char *pg_heading_before(pg_flag flag) {
  return flag == 0 ? "One pool" : flag == PG_POOL_FLAG_COUNT ? "The whole run" : NULL;
}
