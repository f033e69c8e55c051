#include "cli/judging.h"

#include <pthread.h>
#include <unistd.h>

#include "cli/messages.h"
#include "cli/tuned.h"

/* Each thread loads the templates for itself. It is often waiting for its turn, so a core has
 * several. */
enum { LEAST_POOLS_PER_THREAD = 16, THREADS_PER_CORE = 2, MOST_THREADS = 16 };
enum { STACK_BYTES = 8 << 20 };

typedef struct {
  const pg_request *request;
  pg_outcome_handler *handle;
  void *context;
  pthread_mutex_t lock; /* Of what follows, and of the handler. */
  pthread_cond_t has_moved;
  size_t taken, handled;
  bool has_failed;
  pg_error *error;
} queue;

typedef struct {
  size_t place;
  pg_arena scratch;
  pg_outcome outcome;
  pg_strings warnings;
  pg_error error;
} job;

static bool judge(const pg_request *request, const pg_library *library, job *j) {
  const pg_pool *pool = &request->pools.items[j->place];
  pg_arena *arena = &j->scratch;
  pg_outcome *outcome = &j->outcome;
  if (!pg_needs_kernels(request, pool)) library = NULL;
  if (!pg_judge_as_tuned(arena, library, pool, request->targets, outcome, &j->warnings, &j->error))
    return false;
  if (!request->snaps || !outcome->nearest) return true;
  const pg_pool *nearest = outcome->nearest->pool;
  PG_PUSH(arena, j->warnings,
          pg_format(arena, "%s is snapped (%s): %s", pool->name, outcome->why_nearest,
                    pg_snapping_note(arena, outcome)));
  pg_free_outcome(outcome);
  const bool judged = pg_judge_as_tuned(arena, library, nearest, request->targets, outcome,
                                        &j->warnings, &j->error);
  outcome->snapped_from = pool;
  return judged;
}

static bool take(queue *q, job *j) {
  pthread_mutex_lock(&q->lock);
  *j = (job){.place = q->taken++};
  const bool is_wanted = !q->has_failed && j->place < q->request->pools.count;
  pthread_mutex_unlock(&q->lock);
  return is_wanted;
}

/* Waits for the pools before this one, so that the first to fail is the one that is reported. */
static void hand_over(queue *q, job *j, bool is_judged) {
  pthread_mutex_lock(&q->lock);
  while (q->handled < j->place) pthread_cond_wait(&q->has_moved, &q->lock);
  if (!q->has_failed) {
    PG_EACH(warning, j->warnings) pg_say("warning: %s", *warning);
    q->has_failed = !is_judged || !q->handle(q->context, &j->scratch, &j->outcome, &j->error);
    if (q->has_failed) {
      *q->error = j->error;
      pg_error_at(q->error, q->request->pools.items[j->place].origin);
    }
  }
  q->handled++;
  pthread_cond_broadcast(&q->has_moved);
  pthread_mutex_unlock(&q->lock);
}

static void *work(void *shared) {
  queue *q = shared;
  pg_arena arena = {0};
  pg_library library;
  pg_error opening = {0};
  const bool has_library = pg_any_needs_kernels(q->request);
  const bool is_ready = !has_library || pg_open_library(&arena, &library, &opening);
  library.ranks_losers = q->request->ranks_losers;
  for (job j; take(q, &j);) {
    if (!is_ready) j.error = opening;
    hand_over(q, &j, is_ready && judge(q->request, &library, &j));
    pg_free_outcome(&j.outcome);
    pg_arena_free(&j.scratch);
  }
  if (has_library) pg_close_library(&library);
  pg_arena_free(&arena);
  return NULL;
}

static size_t threads_for(const pg_request *request) {
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (cores < 2 || request->is_timed || !pg_any_needs_kernels(request)) return 1;
  size_t threads = request->pools.count / LEAST_POOLS_PER_THREAD;
  if (threads > THREADS_PER_CORE * (size_t)cores) threads = THREADS_PER_CORE * (size_t)cores;
  return threads < MOST_THREADS ? threads : MOST_THREADS;
}

bool pg_judge_each(const pg_request *request, pg_outcome_handler *handle, void *context,
                   pg_error *error) {
  queue q = {request,       handle, context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
             .error = error};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_t others[MOST_THREADS];
  size_t started = 0;
  for (size_t left = threads_for(request); left > 1; left--)
    started += pthread_create(&others[started], &attributes, work, &q) == 0;
  work(&q);
  while (started) pthread_join(others[--started], NULL);
  pthread_attr_destroy(&attributes);
  return !q.has_failed;
}
