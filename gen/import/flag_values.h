/* The values of flags: words, numbers and lists, and the messages that refuse them. */
#ifndef PG_FLAG_VALUES_H
#define PG_FLAG_VALUES_H

#include "import/flags.h"
#include "spec/pool.h"

typedef struct {
  pg_arena *arena;
  const char *const *value; /* Of each flag. */
  pg_pool *pool;            /* As far as it has been read. */
  pg_error *error;
} pg_flag_reader;

/* Fails with the flag as it was typed, and then the cause. */
PG_PRINTF(3) bool pg_refuse_value(const pg_flag_reader *r, pg_flag flag, const char *format, ...);

/* Sets `choice` to the position of the flag's value in `words`: the first if it is absent. */
bool pg_choice_value(const pg_flag_reader *r, pg_flag flag, const char *const *words, int *choice);

/* Reads `text`, which is the flag's value or an item of it. */
bool pg_integer_value(const pg_flag_reader *r, pg_flag flag, const char *text, int64_t low,
                      int64_t high, int64_t *value);

/* One dimension of a shape: PG_OPEN for a ?. */
bool pg_size_value(const pg_flag_reader *r, pg_flag flag, const char *text, int64_t *size);

/* Splits "3x2", "3,2", "(3, 2)", "[3, 2]" or "(3,)". */
pg_strings pg_split_list(pg_arena *arena, const char *text);

/* Tells "(3,)" and "[3]" from a plain 3. Like the next, it takes NULL. */
bool pg_is_list_of_one(pg_arena *arena, const char *text);
bool pg_is_word(const char *value);

#endif
