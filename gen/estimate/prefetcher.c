#include "estimate/prefetcher.h"

#include <string.h>

#include "base/integers.h"

/* A kernel may take the lines of a stream a little out of order. */
enum { NEAR_LINES = 2, PASSED_LINES = 6 };

/* Whether `line` is just ahead of a stream whose furthest is `head`, or one that it has passed. */
static bool is_in_stream(int64_t line, int64_t head, int64_t length) {
  return line - head <= NEAR_LINES && head - line <= pg_lesser(NEAR_LINES * length, PASSED_LINES);
}

static bool was_loaded(pg_prefetcher *p, int64_t line) {
  const int64_t place = line % PG_KNOWN_LINES;
  const uint8_t bit = (uint8_t)(1 << place % 8), before = p->is_loaded[place / 8];
  p->is_loaded[place / 8] = before | bit;
  return before & bit;
}

void pg_ask_for_line(pg_prefetcher *p, const pg_costs *costs, int64_t line) {
  if (was_loaded(p, line)) return;
  const size_t last = (size_t)pg_lesser((int64_t)costs->prefetch_streams, PG_MOST_STREAMS) - 1;
  size_t i = 0;
  while (i < last && !is_in_stream(line, p->streams[i].line, p->streams[i].length)) i++;
  const bool follows = is_in_stream(line, p->streams[i].line, p->streams[i].length);
  const int64_t length = follows ? p->streams[i].length + 1 : 1;
  const int64_t head = follows ? pg_greater(line, p->streams[i].line) : line;
  memmove(p->streams + 1, p->streams, i * sizeof *p->streams);
  p->streams->line = head;
  p->streams->length = length;
  p->lines++;
  const double lateness = 1 - (double)(length - 1) / costs->prefetch_lines;
  if (lateness > 0) p->late_lines += lateness;
}

double pg_late_share(const pg_prefetcher *p) {
  return p->lines ? p->late_lines / (double)p->lines : 0;
}
