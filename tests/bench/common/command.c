#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void command_add(command *c, const char *word) { words_add(&c->words, word); }

void command_add_words(command *c, const char *text) {
  words_add_all(&c->words, command_words(text));
}

static void start(command *c) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (c->output)
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, c->output,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
  const int error = posix_spawnp(&c->process, *c->words.items, &actions, NULL,
                                 (char *const *)c->words.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) die(EXIT_FAILURE, "cannot start %s: %s", *c->words.items, strerror(error));
}

/* Returns the wait status of the next of `commands` to end. A shell can hand down children of its
 * own, as it does for <(...), and those must not count. */
static int wait_for_one_of(const command *commands, size_t count) {
  for (;;) {
    int status = 0;
    const pid_t ended = wait(&status);
    if (ended < 0) die(EXIT_FAILURE, "cannot wait for a program: %s", strerror(errno));
    for (size_t i = 0; i < count; i++)
      if (commands[i].process == ended) return commands[i].may_fail ? 0 : status;
  }
}

int command_run(command *c) {
  start(c);
  const int status = wait_for_one_of(c, 1);
  if (WIFSIGNALED(status))
    die(EXIT_FAILURE, "%s: %s", *c->words.items, strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void command_run_all(command *commands, size_t count, const char *activity) {
  const long processors = sysconf(_SC_NPROCESSORS_ONLN);
  const size_t slots = processors > 1 ? (size_t)processors : 1;
  size_t started = 0, finished = 0;
  bool failed = false;
  while (finished < (failed ? started : count)) {
    if (!failed && started < count && started - finished < slots) {
      start(&commands[started++]);
    } else {
      failed |= wait_for_one_of(commands, started) != 0;
      show_progress(activity, ++finished, count);
    }
  }
  if (failed) die(EXIT_FAILURE, "%s failed", activity);
}
