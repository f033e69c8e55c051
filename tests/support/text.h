/* Strings and arrays. Nothing is freed: each test and each benchmark is a process of its own. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* A NULL-terminated list of strings. Zero-initialise to start one. */
typedef struct {
  const char **items;
  size_t count;
} words;

/* `realloc` for arrays, which fails the test instead of returning NULL. */
void *resized(void *array, size_t count, size_t item_size);

char *format(const char *pattern, ...) PRINTF_LIKE(1);
bool contains(const char *text, const char *part);
bool starts_with(const char *text, const char *prefix);
size_t count_in_text(const char *text, const char *part);
/* These two look for the first `part`, and fail the test if there is none. */
const char *text_before(const char *text, const char *part);
const char *replaced(const char *text, const char *part, const char *replacement);

void words_add(words *list, const char *word);
void words_add_all(words *list, words more);
/* Each word after a space. */
const char *words_text(words list);
bool words_have(words list, const char *word);
/* The non-empty pieces of `text` between any of `separators`. */
words split(const char *text, const char *separators);
/* Splits a command line at spaces, except inside 'single quotes'. */
words command_words(const char *line);

#endif
