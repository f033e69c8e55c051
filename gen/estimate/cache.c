#include "estimate/cache.h"

#include "estimate/locality.h"
#include "estimate/prefetcher.h"

enum { WARMING_ACCESSES = 2048, COUNTED_ACCESSES = 6144 };

/* A miss waits for those before it in its set, but for the first few. */
enum { RECENT_MISSES = 32, FREE_RIVALS = 2 };

/* Prefetchers follow so many streams. Other misses are slow in an input of many caches. */
enum { STREAMS = 64, FAR_CACHES = 64 };

/* Keeps the input, the output and a buffer apart, and starts them in different sets. */
static const int64_t REGION_LINES = (INT64_C(1) << 56) + 33;

typedef struct {
  const pg_costs *costs;
  int64_t sets;
  int ways;
  int64_t lines[PG_MOST_SETS][PG_MOST_CACHE_WAYS]; /* The latest first. */
  int64_t missed_sets[RECENT_MISSES];              /* A ring. */
  int recent[PG_MOST_SETS];                        /* How often each set is in that. */
  int64_t missed_lines[STREAMS];                   /* A ring. */
  pg_prefetcher prefetcher;
  bool is_far;
  int64_t accesses, misses;
  double work;
} cache;

static bool is_done(const cache *c) { return c->accesses >= WARMING_ACCESSES + COUNTED_ACCESSES; }

/* Makes `line` the latest of its set, and returns whether it was there. */
static bool hits(int64_t *set, int ways, int64_t line) {
  int64_t newer = line;
  for (int way = 0; way < ways; way++) {
    const int64_t older = set[way];
    set[way] = newer;
    if (older == line) return true;
    newer = older;
  }
  return false;
}

/* Notes a miss, and returns how many of the recent ones were in its set. */
static int count_rivals(cache *c, int64_t set) {
  const int rivals = c->recent[set];
  int64_t *oldest = &c->missed_sets[c->misses % RECENT_MISSES];
  if (c->misses++ >= RECENT_MISSES) c->recent[*oldest]--;
  *oldest = set;
  c->recent[set]++;
  return rivals;
}

/* Notes a miss before it is counted, and returns whether the line before it missed recently. */
static bool is_foreseen(cache *c, int64_t line) {
  bool follows = false;
  for (size_t i = 0; i < STREAMS; i++) follows |= c->missed_lines[i] == line - 1;
  c->missed_lines[c->misses % STREAMS] = line;
  return follows;
}

/* A buffer seldom misses, but a store to it takes the cache's time from the lines that do. */
static void touch(cache *c, const pg_call *call) {
  const pg_pointer *pointer = call->pointer;
  const int64_t region = 1 + pointer->writable + pointer->in_buffer;
  const int64_t start = pg_sample_address(pointer, call->index);
  const int64_t last = start + call->vector->lanes * pg_types[pointer->element].bytes - 1;
  if (c->accesses++ == WARMING_ACCESSES) c->work = 0;
  c->work += pointer->in_buffer && call->a;
  for (int64_t at = start / PG_LINE_BYTES; at <= last / PG_LINE_BYTES; at++) {
    const int64_t line = at + region * REGION_LINES, set = line % c->sets;
    if (hits(c->lines[set], c->ways, line)) continue;
    if (!pointer->in_buffer) pg_ask_for_line(&c->prefetcher, c->costs, line);
    if (c->is_far && !is_foreseen(c, line) && !call->a && !pointer->in_buffer)
      c->work += c->costs->per_unprefetched;
    const int rivals = count_rivals(c, set);
    if (pointer->in_buffer) continue;
    c->work += call->a ? 1 + c->costs->per_write_back : 1;
    if (rivals > FREE_RIVALS) c->work += c->costs->per_set_conflict * (rivals - FREE_RIVALS);
  }
}

static void follow(cache *c, pg_block block) {
  for (size_t i = 0; i < block.count && !is_done(c); i++) {
    const pg_statement *s = block.items[i];
    pg_follow_sample(s);
    if (s->kind == PG_LOOP) {
      const int64_t limit = pg_evaluate(s->limit), step = pg_evaluate(s->step);
      for (int64_t at = pg_evaluate(s->first); at < limit && !is_done(c); at += step) {
        s->symbol->sample = at;
        follow(c, s->body);
      }
    } else if (s->kind == PG_BRANCH || s->kind == PG_SECTION) {
      follow(c, pg_sample_body(s));
    } else if (s->call.index && s->call.operation != PG_STORE_INDICES) {
      touch(c, &s->call);
    }
  }
}

void pg_try_cache(const pg_kernel *kernel, const pg_target *target) {
  const int64_t cache_bytes = target->limits.cache_bytes;
  const int64_t elements = pg_evaluate(kernel->input->span_size);
  cache c = {.costs = &target->costs,
             .sets = pg_cache_sets(target),
             .ways = pg_cache_ways(target),
             .is_far =
                 elements / FAR_CACHES * pg_types[kernel->input->element].bytes > cache_bytes};
  const bool fits = pg_tensor_bytes_of(kernel) <= (double)cache_bytes;
  do {
    follow(&c, kernel->body);
  } while (!fits && c.accesses && !is_done(&c));
  *kernel->cache_trial =
      (pg_cache_trial){true, c.work / COUNTED_ACCESSES, pg_late_share(&c.prefetcher)};
}
