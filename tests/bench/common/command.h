/* Starting other programs, without a shell. */
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

#include <sys/types.h>

#include "options.h"
#include "support.h"

/* A program and its arguments. Zero is the empty command. Running it frees it. */
typedef struct {
  char **words;
  size_t count;
  char *output;  /* A file for its standard output, or NULL. Freed with the words. */
  bool may_fail; /* Whether command_run_all goes on after it fails. */
  pid_t process; /* Once started. */
} command;

/* Appends one word. */
PRINTF_LIKE(2) void command_add(command *c, const char *format, ...);

/* Appends a word and frees it. */
void command_take(command *c, char *word);

void command_add_all(command *c, const option_list *list);

/* Appends the words of a text that has single spaces between them. */
void command_add_words(command *c, const char *words);

/* Returns the program's exit status; ends the run if the program cannot start or is killed. */
int command_run(command *c);

/* Runs the commands, one per processor at a time; ends the run if any fails. */
void command_run_all(command *commands, size_t count, const char *activity);

#endif
