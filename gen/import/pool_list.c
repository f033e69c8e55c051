#include "import/pool_list.h"

#include <limits.h>
#include <string.h>

#include "base/limits.h"
#include "base/map.h"
#include "base/shell.h"
#include "import/former_names.h"
#include "import/pool_flags.h"

static bool read_flags(pg_arena *arena, const char *line, pg_flags *flags, pg_error *error) {
  pg_strings words = {0};
  PG_PUSH(arena, words, "poolgen"); /* As in argv. */
  const char unclosed = pg_add_words(arena, &words, line);
  PG_EACH(word, words) {
    for (const char *at = *word; *at; at++) {
      if ((unsigned char)*at <= SCHAR_MAX) continue;
      return pg_bad_input(
          error, "a character that is not ASCII, perhaps an invisible one, stands at: %s", at);
    }
  }
  if (unclosed) return pg_bad_input(error, "%c is not closed in: %s", unclosed, line);
  return pg_parse_flags(arena, (int)words.count, (char *const *)words.items, flags, error);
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

static bool read_pool(pg_arena *arena, const pg_flags *command, const char *line, size_t number,
                      pg_pool *pool, pg_error *error) {
  pg_flags flags = {0};
  if (!read_flags(arena, line, &flags, error)) return false;
  if (flags.operands.count) {
    return pg_bad_input(error, "unexpected '%s': a line holds only flags", flags.operands.items[0]);
  }
  for (int flag = PG_POOL_FLAG_COUNT; flag < PG_FLAG_COUNT; flag++) {
    if (!flags.value[flag]) continue;
    return pg_bad_input(error, "--%s applies to the whole file: give it on the command line",
                        pg_flag_table[flag].name);
  }
  if (!flags.value[PG_FLAG_NAME])
    flags.value[PG_FLAG_NAME] = pg_format(arena, "%s%zu", pg_name_in(command), number);
  apply_defaults(command, &flags);
  return pg_pool_from_flags(arena, &flags, pool, error);
}

bool pg_parse_pool(pg_arena *arena, const pg_flags *command, const char *line, pg_pool *pool,
                   pg_error *error) {
  return read_pool(arena, command, line, 1, pool, error);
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
    const char *flags = pg_copy(arena, line->start, line->length);
    pg_pool pool = {.name = ""};
    if (!read_pool(arena, command, flags, pools->count + 1, &pool, error))
      return pg_error_at(error, origin);
    if ((*pg_map_at(&names, pool.name))++) {
      return pg_bad_input(error, "%s: the name '%s' is used twice; give each pool its own --name",
                          origin, pool.name);
    }
    pool.origin = origin;
    if (pool.kernel_filter && pool.kernel_filter != command->value[PG_FLAG_KERNEL]) {
      const char *stored = pool.kernel_filter;
      pool.kernel_filter = pg_present_name(arena, &pool, stored);
      pool.has_former_filter = pool.kernel_filter != stored;
    }
    PG_EACH(name, pool.preferred) *name = pg_present_name(arena, &pool, *name);
    PG_PUSH(arena, *pools, pool);
  }
  return true;
}
