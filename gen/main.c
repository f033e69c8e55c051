/* poolgen: picks the command, and reports its failure. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/words.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "cli/usage.h"

static bool run(pg_arena *arena, int argc, char **argv, pg_error *error) {
  if (argc < 2)
    return pg_bad_input(error, "nothing to do; try 'poolgen --k 2', or 'poolgen --help'");
  pg_flags flags;
  if (!pg_parse_flags(arena, argc, argv, &flags, error)) return false;
  const char *word = flags.operands.count ? flags.operands.items[0] : NULL;

  if (flags.value[PG_FLAG_HELP] || (word && strcmp(word, "help") == 0)) {
    return pg_help_command(arena, &flags, error);
  }
  if (flags.value[PG_FLAG_VERSION]) return pg_version_command(arena, &flags, error);
  if (!word) return pg_emit_command(arena, &flags, error);
  if (strcmp(word, "check") == 0) return pg_check_command(arena, &flags, error);
  if (strcmp(word, "explain") == 0) return pg_explain_command(arena, &flags, error);
  if (strcmp(word, "bench") == 0) return pg_bench_command(arena, &flags, error);
  if (strcmp(word, "tune") == 0) return pg_tune_command(arena, &flags, error);
  if (strcmp(word, "layers") == 0) return pg_layers_command(arena, &flags, error);
  if (strcmp(word, "targets") == 0) return pg_targets_command(arena, &flags, error);
  const char *nearest = pg_nearest(word, pg_command_names(arena));
  if (nearest)
    return pg_bad_input(error, "unknown command '%s'; did you mean '%s'?", word, nearest);
  return pg_refuse_operand(word, error);
}

int main(int argc, char **argv) {
  /* A closed pipe or a file-size limit must fail a write, so that drafts are removed. */
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  pg_arena arena = {0};
  pg_error error;
  const bool done = run(&arena, argc, argv, &error);
  if (!done) (void)fprintf(stderr, "poolgen: %s\n", error.message);
  pg_arena_free(&arena);
  return done ? PG_DONE : (int)error.status;
}
