#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "support.h"

enum {
  SAMPLE_NANOSECONDS = 400000,
  /* A peer this slow, and this far behind the best, decides nothing: few rounds will do. */
  SLOW_NANOSECONDS = 3000000,
  SLOW_FACTOR = 10,
  SLOW_ROUNDS = 3,
};

typedef struct {
  long calls; /* Per sample. */
  size_t rounds;
  double samples[MAX_ROUNDS];
} schedule;

static double nanoseconds_per_call(const contender *k, void *out, long calls) {
  kernel_function *const run = k->run;
  const void *const argument = k->argument;
  struct timespec start, end;
  run(argument, out); /* The contender before this one has had the caches. */
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long i = 0; i < calls; i++) run(argument, out);
  clock_gettime(CLOCK_MONOTONIC, &end);
  const double seconds = (double)(end.tv_sec - start.tv_sec);
  return (seconds * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)calls;
}

/* Makes a first estimate of the contender's time, and returns how many calls fill a sample. */
static long calibrate(contender *k, void *out) {
  for (long calls = 1;; calls *= 4) {
    k->nanoseconds = nanoseconds_per_call(k, out, calls);
    if (k->nanoseconds * (double)calls * 4 >= SAMPLE_NANOSECONDS)
      return lround(ceil(SAMPLE_NANOSECONDS / k->nanoseconds));
  }
}

static bool is_far_behind(const contest *c, const contender *k) {
  return k->family != POOLGEN && k->nanoseconds > SLOW_NANOSECONDS &&
         k->nanoseconds > SLOW_FACTOR * contest_best_peer(c)->nanoseconds;
}

static int compare_doubles(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Fills `order` with a random permutation of 0 to count - 1. */
static void shuffle(size_t *order, size_t count, uint64_t *state) {
  for (size_t i = 0; i < count; i++) {
    const size_t other = next_random(state) % (i + 1);
    order[i] = order[other];
    order[other] = i;
  }
}

void time_contest(contest *c, size_t rounds) {
  const size_t count = c->count;
  schedule *schedules = resize(NULL, count, sizeof *schedules);
  for (size_t i = 0; i < count; i++) schedules[i].calls = calibrate(&c->contenders[i], c->out);
  for (size_t i = 0; i < count; i++)
    schedules[i].rounds =
        rounds > SLOW_ROUNDS && is_far_behind(c, &c->contenders[i]) ? SLOW_ROUNDS : rounds;

  uint64_t state = 3;
  size_t order[MAX_CONTENDERS] = {0};
  for (size_t round = 0; round < rounds; round++) {
    shuffle(order, count, &state);
    for (size_t i = 0; i < count; i++) {
      schedule *s = &schedules[order[i]];
      if (round < s->rounds)
        s->samples[round] = nanoseconds_per_call(&c->contenders[order[i]], c->out, s->calls);
    }
  }
  for (size_t i = 0; i < count; i++)
    c->contenders[i].nanoseconds = median(schedules[i].samples, schedules[i].rounds);
  free(schedules);
}
