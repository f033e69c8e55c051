#include "import/pool_list.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/text.h"
#include "import/pool_flags.h"

/* Reads one word. Quotes and backslashes work as in a shell, and brackets keep "(3, 3)" together.
 */
static bool read_word(const char **line, pg_text *word, pg_error *error) {
  char quote = 0;
  char bracket = 0;
  for (const char *at = *line;; at++) {
    if (!*at && (quote || bracket)) {
      return pg_bad_input(error, "%c is not closed in: %s", quote ? quote : bracket, *line);
    }
    if (!*at || (!quote && !bracket && isspace((unsigned char)*at))) {
      *line = at;
      return true;
    }
    if ((unsigned char)*at > SCHAR_MAX) {
      return pg_bad_input(
          error, "a character that is not ASCII, perhaps an invisible one, stands at: %s", at);
    }
    if (!quote && *at == '\\' && at[1]) {
      pg_append_bytes(word, ++at, 1);
      continue;
    }
    if (quote ? *at == quote : *at == '\'' || *at == '"') {
      quote = (char)(quote ? 0 : *at);
      continue;
    }
    if (!quote && strchr("([", *at)) bracket = *at;
    if (!quote && strchr(")]", *at)) bracket = 0;
    pg_append_bytes(word, at, 1);
  }
}

/* Like argv, the words start with the program's name. */
static bool split_words(pg_arena *arena, const char *line, pg_strings *words, pg_error *error) {
  PG_PUSH(arena, *words, "poolgen");
  for (;;) {
    while (isspace((unsigned char)*line)) line++;
    if (!*line || *line == '#') return true;
    pg_text word = pg_text_new(arena);
    if (!read_word(&line, &word, error)) return false;
    PG_PUSH(arena, *words, word.data);
  }
}

static void apply_defaults(const pg_flags *command, pg_flags *line) {
  const bool has_bins = line->value[PG_FLAG_GLOBAL] || line->value[PG_FLAG_ADAPTIVE];
  const bool has_window = has_bins || line->value[PG_FLAG_K];
  for (int flag = 0; flag < PG_POOL_FLAG_COUNT; flag++) {
    /* A line's own --global, --adaptive or --k outranks a default that contradicts it. */
    const bool outranked = (has_bins && flag >= PG_FLAG_K && flag <= PG_FLAG_PAD) ||
                           (has_window && (flag == PG_FLAG_GLOBAL || flag == PG_FLAG_ADAPTIVE));
    if (!line->value[flag] && !outranked) line->value[flag] = command->value[flag];
  }
}

static bool read_pool(pg_arena *arena, const pg_flags *command, pg_strings words, size_t number,
                      pg_pool *pool, pg_error *error) {
  pg_flags flags;
  if (!pg_parse_flags(arena, (int)words.count, (char *const *)words.items, &flags, error)) {
    return false;
  }
  if (flags.operands.count) {
    return pg_bad_input(error, "unexpected '%s': a line holds only flags", flags.operands.items[0]);
  }
  for (int flag = PG_POOL_FLAG_COUNT; flag < PG_FLAG_COUNT; flag++) {
    if (!flags.value[flag]) continue;
    return pg_bad_input(error, "--%s applies to the whole file: give it on the command line",
                        pg_flag_table[flag].name);
  }
  const bool named = flags.value[PG_FLAG_NAME] != NULL;
  apply_defaults(command, &flags);
  const char **name = &flags.value[PG_FLAG_NAME];
  if (!named) *name = pg_format(arena, "%s%zu", *name ? *name : "pool", number);
  return pg_pool_from_flags(arena, &flags, pool, error);
}

bool pg_parse_pool(pg_arena *arena, const pg_flags *command, const char *line, pg_pool *pool,
                   pg_error *error) {
  pg_strings words = {0};
  return split_words(arena, line, &words, error) &&
         read_pool(arena, command, words, 1, pool, error);
}

static bool describes_a_pool(const pg_flags *command) {
  for (int flag = 0; flag < PG_POOL_FLAG_COUNT; flag++) {
    const bool suits_general =
        flag == PG_FLAG_NAME || flag == PG_FLAG_PARTS || flag == PG_FLAG_MAX_CODE;
    if (command->value[flag] && !suits_general) return true;
  }
  return false;
}

typedef struct {
  const char *start;
  size_t length, number;
} pool_line;
typedef PG_LIST(pool_line) pool_lines;

/* Finds the lines that hold a pool. A list past a limit is refused before any is parsed. */
static bool find_lines(pg_arena *arena, const char *path, const char *text, pool_lines *lines,
                       pg_error *error) {
  for (size_t number = 1; *text; number++) {
    text += strspn(text, " \t\v\f");
    const pool_line line = {text, strcspn(text, "\r\n"), number};
    text += line.length;
    text += *text == '\r';
    text += *text == '\n';
    if (!line.length || *line.start == '#') continue;
    if (line.length > PG_MAX_LINE_BYTES) {
      return pg_bad_input(error, "%s:%zu: the line is longer than %d bytes", path, number,
                          PG_MAX_LINE_BYTES);
    }
    if (lines->count == PG_MAX_LISTED_POOLS)
      return pg_bad_input(error, "'%s' lists more than %d pools", path, PG_MAX_LISTED_POOLS);
    PG_PUSH(arena, *lines, line);
  }
  return true;
}

bool pg_parse_pool_list(pg_arena *arena, const pg_flags *command, const char *path,
                        const char *text, pg_pools *pools, pg_error *error) {
  pg_map names = {arena, NULL};
  pool_lines lines = {0};
  if (!find_lines(arena, path, text, &lines, error)) return false;
  PG_EACH(line, lines) {
    const char *origin = pg_format(arena, "%s:%zu", path, line->number);
    pg_strings words = {0};
    pg_pool pool = {.name = ""};
    if (!split_words(arena, pg_copy(arena, line->start, line->length), &words, error) ||
        !read_pool(arena, command, words, pools->count + 1, &pool, error)) {
      return pg_error_at(error, origin);
    }
    if ((*pg_map_at(&names, pool.name))++) {
      return pg_bad_input(error, "%s: the name '%s' is used twice; give each pool its own --name",
                          origin, pool.name);
    }
    pool.origin = origin;
    PG_PUSH(arena, *pools, pool);
  }
  return true;
}

bool pg_may_lack_pools(const pg_flags *command) {
  return command->value[PG_FLAG_GENERAL] || command->value[PG_FLAG_WRAPPER];
}

bool pg_read_pools(pg_arena *arena, const pg_flags *command, pg_pools *pools, pg_error *error) {
  const char *path = command->value[PG_FLAG_POOLS];
  const bool may_be_none = pg_may_lack_pools(command);
  if (command->value[PG_FLAG_INPUT_SHAPE])
    return pg_bad_input(error, "--input-shape goes with --model; a pool has a --shape");
  if (!path) {
    if (may_be_none && !describes_a_pool(command)) return true;
    pg_pool pool;
    if (!pg_pool_from_flags(arena, command, &pool, error)) return false;
    PG_PUSH(arena, *pools, pool);
    return true;
  }
  const char *text = pg_read_text(arena, path, error);
  if (!text || !pg_parse_pool_list(arena, command, path, text, pools, error)) return false;
  return pools->count || may_be_none || pg_bad_input(error, "'%s' lists no pools", path);
}
