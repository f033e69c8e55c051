/* The words of a command, as a shell reads them. Nothing is expanded. */
#ifndef PG_SHELL_H
#define PG_SHELL_H

#include "base/arena.h"

/* Adds the words of `text`, up to any # comment. Quotes and backslashes keep blanks in a word, and
 * so do brackets: "(3, 3)". Returns the quote or bracket that the last word leaves open, or 0. */
char pg_add_words(pg_arena *arena, pg_strings *words, const char *text);

/* Returns `string` as one word of a shell command. */
const char *pg_shell_word(pg_arena *arena, const char *string);

#endif
