#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void command_add(command *c, const char *format, ...) {
  c->words = resize(c->words, c->count + 2, sizeof *c->words);
  va_list arguments;
  va_start(arguments, format);
  c->words[c->count++] = text_of_list(format, arguments);
  va_end(arguments);
  c->words[c->count] = NULL;
}

void command_take(command *c, char *word) {
  command_add(c, "%s", word);
  free(word);
}

void command_add_all(command *c, const option_list *list) {
  for (size_t i = 0; i < list->count; i++) command_add(c, "%s", list->values[i]);
}

void command_add_words(command *c, const char *words) {
  while (*words) {
    const size_t length = strcspn(words, " ");
    command_add(c, "%.*s", (int)length, words);
    words += length + (words[length] == ' ');
  }
}

static void release(command *c) {
  for (size_t i = 0; i < c->count; i++) free(c->words[i]);
  free(c->words);
  free(c->output);
  c->words = NULL;
  c->output = NULL;
  c->count = 0;
}

static void start(command *c) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (c->output)
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, c->output,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
  const int error = posix_spawnp(&c->process, c->words[0], &actions, NULL, c->words, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) die(EXIT_FAILURE, "cannot start %s: %s", c->words[0], strerror(error));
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
  if (WIFSIGNALED(status)) die(EXIT_FAILURE, "%s: %s", c->words[0], strsignal(WTERMSIG(status)));
  release(c);
  return WEXITSTATUS(status);
}

void command_run_all(command *commands, size_t count, const char *activity) {
  const long processors = sysconf(_SC_NPROCESSORS_ONLN);
  const size_t slots = processors > 1 ? (size_t)processors : 1;
  size_t started = 0, finished = 0;
  bool failed = false;
  while (finished < (failed ? started : count)) {
    if (!failed && started < count && started - finished < slots) {
      start(&commands[started]);
      release(&commands[started++]);
    } else {
      failed |= wait_for_one_of(commands, started) != 0;
      show_progress(activity, ++finished, count);
    }
  }
  if (failed) die(EXIT_FAILURE, "%s failed", activity);
}
