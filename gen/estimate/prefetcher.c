#include "estimate/prefetcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

/* A kernel may take the lines of a stream a little out of order. */
enum { NEAR_LINES = 2 };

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
  while (i < last && llabs(line - p->streams[i].line) > NEAR_LINES) i++;
  const bool follows = llabs(line - p->streams[i].line) <= NEAR_LINES;
  const int64_t length = follows ? p->streams[i].length + 1 : 1;
  memmove(p->streams + 1, p->streams, i * sizeof *p->streams);
  p->streams->line = line;
  p->streams->length = length;
  p->lines++;
  const double lateness = 1 - (double)(length - 1) / costs->prefetch_lines;
  if (lateness > 0) p->late_lines += lateness;
}

double pg_late_share(const pg_prefetcher *p) {
  return p->lines ? p->late_lines / (double)p->lines : 0;
}
