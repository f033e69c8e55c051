#include "support/process.h"

#include "support/files.h"
#include "support/give_up.h"
#include "support/skip.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, HANG_SECONDS = 900 };

void give_up(const char *message) {
  cr_assert_fail("%s", message);
  abort();
}

/* By default a sanitizer exits with 1, which would pass for the generator's own refusal. */
static void make_sanitizers_abort(void) {
  setenv("ASAN_OPTIONS", "abort_on_error=1", 1);
  setenv("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1:print_stacktrace=1", 1);
}

static _Noreturn void become(words command, FILE *out, FILE *err) {
  const int nothing = open("/dev/null", O_RDONLY);
  if (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(fileno(out), STDOUT_FILENO) >= 0 &&
      dup2(fileno(err), STDERR_FILENO) >= 0) {
    alarm(HANG_SECONDS);
    execvp(command.items[0], (char *const *)command.items);
  }
  _exit(EXIT_NOT_FOUND);
}

static outcome run_words(words command, const char *line) {
  FILE *out = tmpfile();
  FILE *err = tmpfile();
  cr_assert(out && err, "no temporary file: %s", strerror(errno));
  make_sanitizers_abort();
  const pid_t child = fork();
  if (child == 0) become(command, out, err);
  int status = 0;
  cr_assert(child > 0 && waitpid(child, &status, 0) == child, "%s: %s", line, strerror(errno));
  return (outcome){
      .command = line,
      .status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status),
      .out = read_bytes(out, &(size_t){0}),
      .err = read_bytes(err, &(size_t){0}),
  };
}

outcome run(const char *line) {
  const words command = command_words(line);
  const outcome result = run_words(command, line);
  if (result.status == EXIT_NOT_FOUND && !*result.err && !contains(command.items[0], "/"))
    skip_test(format("%s is not installed", command.items[0]));
  return result;
}

outcome poolgen(const char *arguments) {
  const char *line = format("poolgen %s", arguments);
  const words command = command_words(line);
  command.items[0] = POOLGEN_PATH;
  return run_words(command, line);
}

outcome poolgen_under(const char *launcher, const char *arguments) {
  return run(format("%s '" POOLGEN_PATH "' %s", launcher, arguments));
}

const char *output_of(outcome result) {
  cr_assert_eq(result.status, EXIT_DONE, "%s\n%.3000s", describe(result), result.out);
  return result.out;
}

const char *poolgen_output(const char *arguments) {
  const outcome result = poolgen(arguments);
  cr_assert(result.status == EXIT_DONE && !*result.err, "%s", describe(result));
  return result.out;
}

const char *describe(outcome result) {
  return format("%s\nexit status %d\n%.3000s", result.command, result.status, result.err);
}
