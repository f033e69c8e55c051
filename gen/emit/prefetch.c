#include "emit/prefetch.h"

#include <math.h>

#include "estimate/cost.h"
#include "estimate/locality.h"

/* A pointer into the input, and the distance at which its loads may be prefetched. */
typedef struct {
  const pg_symbol *pointer;
  const pg_expr *ahead;
} lookout;

/* The loads of a block that lie at constant distances from each other. */
typedef struct {
  const pg_symbol *pointer;
  const pg_expr *start; /* Their index, less its constant term. */
  int64_t least, most, loads;
  PG_LIST(int64_t) asked; /* The constant terms that were prefetched. */
} stream;
typedef PG_LIST(stream) streams;

typedef struct {
  pg_arena *arena;
  const pg_kernel *kernel;
  const pg_spelling *spelling;
  bool of_stores;
  int64_t distance, line; /* In elements. With a distance of 0, no load is prefetched. */
  PG_LIST(lookout) lookouts;
  int64_t added;
} prefetcher;

static void add(const prefetcher *p, pg_block *block, pg_statement statement) {
  pg_statement *copy = PG_NEW(p->arena, pg_statement);
  *copy = statement;
  PG_PUSH(p->arena, *block, copy);
}

static void ask(prefetcher *p, pg_block *block, const pg_statement *s, const pg_expr *index) {
  const pg_call call = {.spelling = p->spelling, .pointer = s->call.pointer, .index = index};
  add(p, block, (pg_statement){PG_EFFECT, .comment = s->comment, .call = call});
  p->added++;
}

static pg_block after(pg_block block, size_t i) {
  return (pg_block){.items = block.items + i + 1, .count = block.count - i - 1};
}

static const pg_expr *ahead_of(const prefetcher *p, const pg_pointer *pointer) {
  PG_EACH(known, p->lookouts) {
    if (known->pointer == pointer->symbol) return known->ahead;
  }
  return NULL;
}

/* A partial load may have no elements, and then lies anywhere. */
static bool reads_input(const pg_statement *s) {
  const pg_call *call = &s->call;
  return call->index && !call->pointer->writable && (!call->n || call->n->low > 0);
}

/* The furthest from `pointer` that a load of `block` can start; negative if there is none. */
static double reach_of(pg_block block, const pg_symbol *pointer) {
  double reach = -HUGE_VAL;
  for (size_t i = 0; i < block.count; i++) {
    const pg_statement *s = block.items[i];
    reach = fmax(reach, fmax(reach_of(s->body, pointer), reach_of(s->otherwise, pointer)));
    if (!s->call.pointer || s->call.pointer->symbol != pointer) continue;
    if (reads_input(s)) reach = fmax(reach, (double)s->call.index->high);
    if (s->kind == PG_LET_POINTER)
      reach = fmax(reach, (double)s->first->high + reach_of(after(block, i), s->symbol));
  }
  return reach;
}

/* The first pointer into the input looks no further ahead than the tensor goes on after its loads,
 * and those that are made from it do the same. */
static void follow_pointer(prefetcher *p, pg_block *block, const pg_statement *let,
                           pg_block scope) {
  const pg_expr *ahead = ahead_of(p, let->call.pointer);
  if (let->call.pointer->symbol == p->kernel->input->symbol) {
    const int64_t last = p->kernel->input->span_size->value - 1;
    const double reach = reach_of(scope, let->symbol);
    if (reach < 0 || reach > (double)last) return;
    const pg_expr *rest = pg_affine(p->arena, let->first, -1, last - (int64_t)reach);
    if (rest->high < p->distance) return;
    const pg_expr *value = pg_with_constant(
        p->arena, PG_MINIMUM, pg_with_constant(p->arena, PG_MAXIMUM, rest, 0), p->distance);
    ahead = pg_is_known(value) ? value : pg_unknown(p->arena, "ahead", 0, p->distance);
    if (ahead->symbol)
      add(p, block,
          (pg_statement){PG_LET_INDEX, ahead->symbol, .first = value, .comment = let->comment});
  }
  if (ahead) PG_PUSH(p->arena, p->lookouts, ((lookout){let->symbol, ahead}));
}

static stream *stream_of(const prefetcher *p, streams *all, const pg_call *load) {
  const int64_t term = load->index->value;
  const pg_expr *start = pg_affine(p->arena, load->index, 1, -term);
  PG_EACH(known, *all) {
    if (known->pointer == load->pointer->symbol && pg_same(known->start, start)) return known;
  }
  PG_PUSH(p->arena, *all, ((stream){load->pointer->symbol, start, term, term, 0, {0}}));
  return &all->items[all->count - 1];
}

static streams streams_of(const prefetcher *p, pg_block block) {
  streams all = {0};
  PG_EACH(item, block) {
    if (!reads_input(*item)) continue;
    stream *own = stream_of(p, &all, &(*item)->call);
    const int64_t term = (*item)->call.index->value;
    if (term < own->least) own->least = term;
    if (term > own->most) own->most = term;
    own->loads++;
  }
  return all;
}

/* Once for each line. Loads that lie far apart would each fill the cache with a run of lines. */
static void ask_ahead(prefetcher *p, pg_block *block, const pg_statement *load, stream *own) {
  const pg_expr *ahead = ahead_of(p, load->call.pointer);
  if (!ahead || own->most - own->least > own->loads * p->line + p->distance) return;
  const int64_t term = load->call.index->value;
  const int64_t first = term - (term - own->least) % p->line;
  PG_EACH(asked, own->asked) {
    if (*asked == first) return;
  }
  PG_PUSH(p->arena, own->asked, first);
  ask(p, block, load, pg_affine(p->arena, pg_add(p->arena, own->start, ahead), 1, first));
}

static pg_block rewritten(prefetcher *p, pg_block block) {
  pg_block result = {0};
  streams all = streams_of(p, block);
  for (size_t i = 0; i < block.count; i++) {
    pg_statement s = *block.items[i];
    s.body = rewritten(p, s.body);
    s.otherwise = rewritten(p, s.otherwise);
    if (p->of_stores && s.kind == PG_EFFECT && s.call.operation == PG_STORE &&
        !s.call.pointer->in_buffer)
      ask(p, &result, &s, s.call.index);
    if (reads_input(&s)) ask_ahead(p, &result, &s, stream_of(p, &all, &s.call));
    add(p, &result, s);
    if (p->distance && s.kind == PG_LET_POINTER) follow_pointer(p, &result, &s, after(block, i));
  }
  return result;
}

/* Such a kernel writes about as much as it reads, to several rows at a time. */
static bool slides_over_pixels(const pg_kernel *kernel, const pg_geometry *geometry) {
  for (int i = 0; i < PG_AXES; i++) {
    if (!pg_is(geometry->axis[i].stride, 1)) return false;
  }
  return pg_slides(geometry->pool) && pg_field_of(geometry, "inner")->high >= kernel->vector->lanes;
}

static bool outlasts_streaming(const pg_kernel *kernel, const pg_target *target) {
  return pg_estimate(kernel, target).operations / target->machine.operations >
         pg_tensor_bytes_of(kernel) / target->costs.stream_bytes;
}

pg_block pg_with_prefetches(pg_arena *arena, const pg_kernel *kernel, const pg_geometry *geometry,
                            const pg_target *target) {
  const pg_prefetch *prefetch = &target->prefetch;
  const pg_pool *pool = geometry->pool;
  const bool is_fixed = pg_pool_is_fixed(pool);
  if (!prefetch->call.pattern || !pg_may_spend_code(pool) || kernel->vector->lanes == 1 ||
      (is_fixed && pg_tensor_bytes_of(kernel) <= (double)target->limits.cache_bytes))
    return kernel->body;
  const bool of_stores = prefetch->stores && slides_over_pixels(kernel, geometry);
  const bool looks_ahead = prefetch->ahead_bytes && is_fixed &&
                           pg_is(pg_field_of(geometry, "inner"), 1) &&
                           outlasts_streaming(kernel, target);
  if (!of_stores && !looks_ahead) return kernel->body;
  const int64_t bytes = pg_types[pool->dtype].bytes;
  prefetcher p = {arena,
                  kernel,
                  &prefetch->call,
                  of_stores,
                  .distance = looks_ahead ? prefetch->ahead_bytes / bytes : 0,
                  .line = PG_LINE_BYTES / bytes};
  const pg_block body = rewritten(&p, kernel->body);
  const double code_bytes =
      pg_code_bytes_of(kernel, target) + (double)p.added * target->machine.instruction_bytes;
  if (!p.added || code_bytes > (double)target->limits.program_bytes) return kernel->body;
  const char *comment = of_stores
                            ? "Prefetching a store's own line lets several be fetched at once."
                            : "The input is prefetched ahead of its loads, but not past its end.";
  pg_block explained = {0};
  add(&p, &explained, (pg_statement){PG_SECTION, .body = body, .comment = comment});
  return explained;
}
