#include "estimate/long_loops.h"

#include "base/integers.h"
#include "estimate/cost.h"
#include "estimate/locality.h"

/* Smaller tensors partly stay in the first cache. */
enum { LEAST_CACHES = 2 };

/* A loop that reads less than this part of the input is a border, and not worth the code. */
enum { LEAST_PART = 5 };

typedef struct {
  pg_kernel *kernel;
  int64_t wanted, least; /* Loads in a turn, and in all the turns of a loop. */
  double spare_bytes;
  const pg_target *target;
} lengthener;

/* What a block is to the loop around it. */
typedef struct {
  int64_t loads, operations; /* Once its own loops are unrolled. The loads are of the input. */
  bool has_loop;
  bool shares; /* Unrolled, a turn that shares values would have gcc keep more than fit. */
} contents;

/* The least count from `least` that divides `trips`, if one is near; else `least`. */
static int64_t dividing(int64_t trips, int64_t least) {
  for (int64_t count = least; count < 2 * least; count++) {
    if (trips % count == 0) return count;
  }
  return least;
}

static contents lengthen(lengthener *l, pg_block block, int64_t runs);

static contents lengthen_loop(lengthener *l, pg_statement *loop, int64_t runs) {
  const contents kept = {.has_loop = true};
  if (!pg_is_known(loop->first) || !pg_is_known(loop->limit)) return kept;
  const int64_t trips = pg_divided_up(loop->limit->value - loop->first->value, loop->step->value);
  const contents turn = lengthen(l, loop->body, runs * trips);
  if (turn.has_loop || !turn.loads || runs * trips * turn.loads < l->least) return kept;
  if (2 * turn.loads >= l->wanted) l->kernel->has_long_loops = true;
  if (2 * turn.loads >= l->wanted || turn.shares) return kept;

  const bool is_whole = 2 * (trips - 1) * turn.loads < 3 * l->wanted;
  const int64_t count = is_whole ? trips : dividing(trips, pg_divided_up(l->wanted, turn.loads));
  const double bytes = (double)((count - 1 + trips % count) * turn.operations) *
                       l->target->machine.instruction_bytes;
  if (bytes > l->spare_bytes) return kept;
  l->spare_bytes -= bytes;
  loop->unroll = count;
  if (2 * count * turn.loads >= l->wanted) l->kernel->has_long_loops = true;
  return is_whole ? (contents){.loads = trips * turn.loads, .operations = trips * turn.operations}
                  : kept;
}

static contents lengthen(lengthener *l, pg_block block, int64_t runs) {
  contents all = {0};
  PG_EACH(item, block) {
    pg_statement *s = *item;
    contents own = {s->call.index && !s->call.pointer->writable, 1, s->kind == PG_BRANCH, false};
    if (s->kind == PG_LOOP) own = lengthen_loop(l, s, runs);
    if (s->kind == PG_SECTION) own = lengthen(l, s->body, runs);
    if (s->kind == PG_LET_VALUE) own.shares = s->symbol->uses > 1;
    all = (contents){all.loads + own.loads, all.operations + own.operations,
                     all.has_loop || own.has_loop, all.shares || own.shares};
  }
  return all;
}

void pg_lengthen_loops(pg_kernel *kernel, const pg_target *target) {
  const int64_t wanted = (int64_t)target->costs.long_loop_loads, lanes = kernel->vector->lanes;
  if (!wanted || !kernel->has_fixed_channels || kernel->vector->lanes_text || lanes == 1) return;
  const double caches = pg_tensor_bytes_of(kernel) / (double)target->limits.cache_bytes;
  if (caches <= LEAST_CACHES || caches > target->costs.second_cache) return;
  const int64_t vectors = kernel->input->span_size->value / lanes;
  const double spare = (double)target->limits.code_bytes - pg_code_bytes_of(kernel, target);
  lengthener l = {kernel, wanted, vectors / LEAST_PART, spare, target};
  lengthen(&l, kernel->body, 1);
}
