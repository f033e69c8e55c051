#include "estimate/locality.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

enum { FAR_BYTES = 1024 };

typedef struct {
  int64_t start, end; /* In bytes. */
} extent;

/* What one turn of a loop touches of the input, and of the output. */
typedef struct {
  pg_arena *arena;
  PG_LIST(extent) of[2];
} footprint;

/* Stops once it has `most` accesses of both the input and the output. */
static void collect(pg_block block, footprint *touched, size_t most) {
  PG_EACH(item, block) {
    const pg_statement *statement = *item;
    const pg_call *call = &statement->call;
    pg_follow_sample(statement);
    if (statement->kind <= PG_SECTION) collect(pg_sample_body(statement), touched, most);
    /* Indices go the same way as the output. */
    if (!call->index || call->pointer->in_buffer || call->operation == PG_STORE_INDICES ||
        touched->of[call->pointer->writable].count == most) {
      continue;
    }
    const int64_t start = pg_sample_address(call->pointer, call->index);
    const int64_t elements = call->vector->lanes * (call->stride ? call->stride : 1);
    const extent bytes = {start, start + elements * pg_types[call->vector->storage].bytes};
    PG_PUSH(touched->arena, touched->of[call->pointer->writable], bytes);
    if (touched->of[0].count == most && touched->of[1].count == most) return;
  }
}

double pg_tensor_bytes_of(const pg_kernel *kernel) {
  const double elements = (double)pg_evaluate(kernel->input->span_size) +
                          (double)pg_evaluate(kernel->output->span_size);
  const double indices = kernel->indices ? (double)pg_evaluate(kernel->indices->span_size) : 0;
  return elements * (double)pg_types[kernel->input->element].bytes + indices * sizeof(int64_t);
}

int pg_cache_ways(const pg_target *target) {
  return (int)pg_lesser((int64_t)target->costs.cache_ways, PG_MOST_CACHE_WAYS);
}

int64_t pg_cache_sets(const pg_target *target) {
  const int64_t sets = target->limits.cache_bytes / PG_LINE_BYTES / pg_cache_ways(target);
  return sets < 1 ? 1 : sets > PG_MOST_SETS ? PG_MOST_SETS : sets;
}

/* Sorts and joins touching extents into runs, and returns how many there are. Those are few, so
 * each extent is simply put in its place. */
static size_t join_runs(extent *runs, size_t count) {
  size_t joined = 0;
  for (size_t i = 0; i < count; i++) {
    extent run = runs[i];
    size_t first = 0;
    while (first < joined && runs[first].end < run.start) first++;
    size_t past = first;
    for (; past < joined && runs[past].start <= run.end; past++)
      run = (extent){pg_lesser(run.start, runs[past].start), pg_greater(run.end, runs[past].end)};
    if (past != first + 1) memmove(runs + first + 1, runs + past, (joined - past) * sizeof *runs);
    runs[first] = run;
    joined = joined + 1 - (past - first);
  }
  return joined;
}

static int fullest_set(const extent *runs, size_t count, int64_t sets) {
  int lines[PG_MOST_SETS] = {0};
  int most = 0;
  int64_t line = 0;
  for (size_t i = 0; i < count; i++) {
    if (line < runs[i].start / PG_LINE_BYTES) line = runs[i].start / PG_LINE_BYTES;
    for (; line * PG_LINE_BYTES < runs[i].end; line++) {
      if (++lines[line % sets] > most) most = lines[line % sets];
    }
  }
  return most;
}

/* A prefetcher that follows each load by itself helps less, the further that advances in a turn. */
static double unforeseen_share(const pg_statement *loop, int64_t advance) {
  enum { LONGEST_STRIDE_BYTES = 2048 };
  return fmin((double)(llabs(advance) * pg_greater(loop->unroll, 1)) / LONGEST_STRIDE_BYTES, 1);
}

double pg_locality_penalty(pg_block body, const pg_statement *loop, const pg_target *target) {
  const pg_costs *costs = &target->costs;
  pg_arena arena = {0};
  footprint now = {.arena = &arena}, next = now;
  if (loop) {
    loop->symbol->sample += pg_evaluate(loop->step);
    collect(body, &next, 1);
    loop->symbol->sample -= pg_evaluate(loop->step);
  }
  collect(body, &now, SIZE_MAX);

  double penalty = 1;
  int crowd = 0;
  for (int side = 0; side < 2; side++) {
    extent *runs = now.of[side].items;
    const int64_t advance =
        runs && next.of[side].count ? next.of[side].items->start - runs->start : 0;
    const size_t count = join_runs(runs, now.of[side].count);
    if (!count) continue;
    crowd += fullest_set(runs, count, pg_cache_sets(target));
    penalty += costs->per_stream * (double)count;
    if (!side && loop) penalty += costs->long_strides * unforeseen_share(loop, advance);
    /* A loop that leaves gaps behind defeats the prefetcher, and may waste part of each line. */
    const int64_t length = runs->end - runs->start;
    if (advance <= length + PG_LINE_BYTES) continue;
    if (length < FAR_BYTES) penalty += advance >= FAR_BYTES ? costs->jumps : costs->gaps;
    if (length < PG_LINE_BYTES) penalty += (double)PG_LINE_BYTES / (double)length - 1;
  }
  pg_arena_free(&arena);
  const int excess = crowd - pg_cache_ways(target) + 1;
  return penalty + (excess > 0 ? costs->per_excess_line * excess : 0);
}
