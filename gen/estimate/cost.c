#include "estimate/cost.h"

#include <math.h>

#include "estimate/cache.h"
#include "estimate/locality.h"

enum { SHORT_BUFFER_VECTORS = 8, FEW_TRIPS = 6 };

static void add_scaled(pg_cost *total, pg_cost part, double times) {
  total->cycles += part.cycles * times;
  total->loads += part.loads * times;
  total->stores += part.stores * times;
  total->operations += part.operations * times;
  total->awkward_accesses += part.awkward_accesses * times;
  total->code_bytes += part.code_bytes;
  total->flat_code_bytes += part.flat_code_bytes * times;
}

/* Where `even` or `odd` is also taken of a pair's operands, the compiler shares those steps. */
static double operations_of(const pg_call *call) {
  if (call->operation != PG_PAIR_MAX && call->operation != PG_PAIR_ADD) return call->spelling->cost;
  const pg_spelling *even = pg_find_spelling(call->vector, PG_EVEN, PG_ANY_IMMEDIATE);
  const bool shares = even && call->a->symbol.uses > 1 + (call->a == call->b);
  return shares ? fmin(call->spelling->cost, even->cost + 1) : call->spelling->cost;
}

static int64_t bytes_of(const pg_call *call) {
  const int64_t lanes = call->n && pg_is_known(call->n) ? call->n->value : call->vector->lanes;
  return lanes * pg_types[call->pointer->element].bytes;
}

/* In accesses, for tensors that start on a cache line. Ways that are lines apart take turns, which
 * keeps their stores from merging. */
static double misalignment(const pg_call *call, const pg_target *target) {
  const pg_machine *machine = &target->machine;
  enum { WORD_BYTES = 4, WIDE_BYTES = 32 };
  if (machine->misaligned == 0 || !call->index || call->operation == PG_STORE_INDICES) return 0;
  const int64_t element = pg_types[call->pointer->element].bytes, bytes = bytes_of(call);
  const int64_t ways = call->vector->ways;
  if (call->a && ways > 1 && pg_evaluate(call->pointer->way_step) * element >= PG_LINE_BYTES)
    return (double)ways * machine->misaligned;
  const int64_t address = pg_sample_address(call->pointer, call->index);
  if (!bytes || address % bytes == 0) return 0;
  const double share = (double)(ways * bytes) / WIDE_BYTES;
  return machine->misaligned * fmin(share, target->costs.split_lines) *
         (call->a && address % WORD_BYTES ? 1 : 0.5);
}

static void count_call(const pg_call *call, const pg_machine *machine, pg_cost *counts) {
  if (!call->spelling) return;
  counts->operations += operations_of(call);
  if (!call->pointer) return;
  const double bytes = (double)bytes_of(call);

  *(call->a ? &counts->stores : &counts->loads) +=
      (double)call->vector->ways * ceil(bytes / machine->port_bytes);
}

/* A load that straddles two stores to a short buffer must wait until both have reached the cache.
 */
static double stall(const pg_call *call, const pg_target *target) {
  if (!call->index || !call->pointer->in_buffer || call->a || !target->limits.cache_bytes) return 0;
  const int64_t lanes = call->vector->lanes;
  const bool is_short = call->pointer->span_size->high <= SHORT_BUFFER_VECTORS * lanes;
  return is_short && call->index->value % lanes ? target->costs.forwarding_cycles : 0;
}

/* A gather is one instruction, but an access for each lane. */
static double gathered_lanes(const pg_call *call) {
  return call->operation == PG_GATHER ? (double)pg_evaluate(call->n) : 0;
}

/* Counts the accumulators that leave no room to work in, and the values that are made while every
 * register holds another. Borrows each value's sample as the number of its uses still to come. */
static double count_spills(pg_block block, int64_t registers) {
  double spills = 0;
  int64_t live = 0;
  PG_EACH(item, block) {
    if ((*item)->kind != PG_ASSIGN) continue;
    const int64_t size = (*item)->value->vector->registers;
    live += size;
    if (live + size > registers) spills += (double)size;
  }
  PG_EACH(item, block) {
    const pg_statement *statement = *item;
    pg_value *const operands[] = {statement->call.a, statement->call.b, statement->call.c,
                                  statement->call.d};
    for (size_t i = 0; i < PG_COUNT(operands); i++) {
      if (operands[i] && !operands[i]->is_constant && --operands[i]->symbol.sample == 0)
        live -= operands[i]->vector->registers;
    }
    if (statement->kind != PG_LET_VALUE || statement->value->is_constant) continue;
    statement->symbol->sample = statement->symbol->uses;
    const int64_t size = statement->value->vector->registers;
    live += size;
    if (live >= registers && statement->symbol->uses > 1) spills += (double)size;
  }
  return spills;
}

/* Returns the float additions in the longest chain of which each waits for the one before, if that
 * is too long for the processor to overlap with what follows. */
static double longest_chain(pg_block block) {
  enum { OVERLAPPED_ADDITIONS = 24 };
  int longest = 0;
  PG_EACH(item, block) {
    int length = 0;
    for (const pg_call *call = &(*item)->call;
         call->spelling && call->operation == PG_ADD && pg_types[call->vector->compute].is_float;
         call = call->a->origin) {
      length++;
    }
    if (length > longest) longest = length;
  }
  return longest > OVERLAPPED_ADDITIONS ? longest : 0;
}

double pg_busiest_unit(pg_cost counts, const pg_machine *machine) {
  return fmax(fmax(counts.loads / machine->loads, counts.stores / machine->stores),
              counts.operations / machine->operations);
}

static pg_cost estimate_block(pg_block block, const pg_target *target);

static bool has_loop(pg_block block) {
  PG_EACH(item, block) {
    if ((*item)->kind > PG_SECTION) continue;
    if ((*item)->kind == PG_LOOP || has_loop((*item)->body) || has_loop((*item)->otherwise))
      return true;
  }
  return false;
}

static pg_cost estimate_body(pg_block body, const pg_statement *loop, const pg_target *target) {
  pg_cost cost = estimate_block(body, target);
  if (target->limits.cache_bytes && !has_loop(body)) {
    const double penalty = pg_locality_penalty(body, loop, target);
    cost.awkward_accesses += (penalty - 1) * (cost.loads + cost.stores);
  }
  return cost;
}

/* Whether a loop's body finds how much of the work is left, so that its last turn may be short. */
static bool takes_shares(const pg_statement *loop) {
  PG_EACH(item, loop->body) {
    const pg_expr *value = (*item)->first;
    if ((*item)->kind == PG_LET_INDEX && value->kind == PG_MINIMUM && value->left->kind == PG_SUM &&
        value->left->terms->factor < 0) {
      return true;
    }
  }
  return false;
}

static void add_loop(pg_cost *total, const pg_statement *loop, const pg_target *target) {
  const int64_t first = pg_evaluate(loop->first);
  const int64_t length = pg_evaluate(loop->limit) - first;
  const int64_t step = pg_evaluate(loop->step);
  const int64_t trips = length > 0 ? (length - 1) / step + 1 : 0;
  const bool has_short_end = trips > 1 && trips <= FEW_TRIPS && takes_shares(loop);
  if (has_short_end) {
    loop->symbol->sample = first + (trips - 1) * step;
    pg_cost last = estimate_body(loop->body, loop, target);
    last.code_bytes = 0;
    add_scaled(total, last, 1);
  }
  /* An even turn may be aligned where most are not. */
  const int64_t middle = (trips - 1) / 2 | (trips > 3 && !has_loop(loop->body));
  loop->symbol->sample = first + middle * step;
  pg_cost turn = estimate_body(loop->body, loop, target);
  if (loop->unroll) turn.code_bytes *= (double)(loop->unroll + trips % loop->unroll);
  add_scaled(total, turn, (double)(trips - has_short_end));
  total->cycles += (double)trips / fmax((double)loop->unroll, 1) / target->machine.instructions;
  total->cycles += target->costs.loop_cycles;
  total->code_bytes += 3 * target->machine.instruction_bytes;
}

static pg_cost estimate_block(pg_block block, const pg_target *target) {
  pg_cost total = {0}, straight = {0};
  double index_operations = 0, gathered = 0, stalls = 0, in_library = 0;
  pg_cost misaligned = {0};
  PG_EACH(item, block) {
    const pg_statement *statement = *item;
    pg_follow_sample(statement);
    switch (statement->kind) {
    case PG_LOOP: add_loop(&total, statement, target); break;
    case PG_BRANCH: {
      const bool taken = pg_evaluate(statement->first) != 0;
      add_scaled(&total, estimate_block(statement->body, target), taken);
      add_scaled(&total, estimate_block(statement->otherwise, target), !taken);
      index_operations += 2;
      break;
    }
    case PG_SECTION: add_scaled(&total, estimate_block(statement->body, target), 1); break;
    case PG_LET_INDEX: index_operations += 3; break;
    case PG_LET_POINTER: index_operations += !pg_is_known(statement->first); break;
    case PG_ASSIGN: straight.cycles = target->costs.accumulator_cycles; /* fall through */
    default:
      count_call(&statement->call, &target->machine, &straight);
      if (statement->call.spelling) in_library += statement->call.spelling->library_cost;
      stalls += stall(&statement->call, target);
      *(statement->call.a ? &misaligned.stores : &misaligned.loads) +=
          misalignment(&statement->call, target);
      gathered += gathered_lanes(&statement->call);
      index_operations += pg_is_out_of_reach(&statement->call);
    }
  }
  pg_cost spilling = straight;
  const double spills = count_spills(block, target->limits.registers);
  spilling.loads += spills;
  spilling.stores += spills;

  const pg_machine *machine = &target->machine;
  const double instructions =
      spilling.loads + spilling.stores + spilling.operations + index_operations;
  spilling.loads += misaligned.loads;
  spilling.stores += misaligned.stores;
  const double busiest = pg_busiest_unit(spilling, machine);
  straight.cycles = fmax(straight.cycles, longest_chain(block) * target->costs.accumulator_cycles);
  straight.cycles = fmax(straight.cycles, fmax(busiest, instructions / machine->instructions));
  straight.cycles += target->costs.instruction_cycles * (instructions + misaligned.stores) +
                     target->costs.gathered_lane * gathered / machine->loads + stalls;
  straight.awkward_accesses = target->costs.split_misses * (misaligned.loads + misaligned.stores);
  /* Nothing overlaps a call. */
  straight.cycles += in_library / machine->operations;
  straight.operations += in_library;
  straight.code_bytes = straight.flat_code_bytes = instructions * machine->instruction_bytes;
  add_scaled(&total, straight, 1);
  return total;
}

static double overlapped(double computing, double streaming, double unhidden) {
  return fmax(computing, streaming) + unhidden * fmin(computing, streaming);
}

/* Returns the cycles with the time that memory takes, given what a trial of the cache found. */
static double with_memory(const pg_kernel *kernel, const pg_target *target, pg_cost cost,
                          const pg_cache_trial *trial) {
  const pg_costs *costs = &target->costs;
  const double bytes = pg_tensor_bytes_of(kernel), accesses = cost.loads + cost.stores;
  const bool fits = bytes <= (double)target->limits.cache_bytes;
  const double streaming =
      (1 + cost.awkward_accesses / fmax(1, accesses)) * bytes / costs->stream_bytes;
  if (!trial) return fits ? cost.cycles : overlapped(cost.cycles, streaming, costs->unhidden);
  const double missing = target->machine.miss_cycles * (accesses * trial->misses_per_access);
  const double gain = kernel->has_long_loops ? costs->long_loop_gain : 1;
  const double fetching = costs->besides_misses * streaming / gain + missing;
  const double warm =
      fits ? cost.cycles : overlapped(cost.cycles, fetching, costs->unhidden_by_misses);
  return warm * (1 + costs->cold * trial->late_share);
}

static double cycles_of(const pg_kernel *kernel, const pg_target *target, pg_cost cost,
                        const pg_cache_trial *trial) {
  double cycles =
      target->limits.cache_bytes ? with_memory(kernel, target, cost, trial) : cost.cycles;
  if (pg_watched_flag(kernel)) cycles += pg_watched_flag(kernel)->cycles;
  return cycles * kernel->vector->margin * (kernel->vector->lanes == 1 ? target->costs.scalar : 1);
}

/* Rows of one channel stay in the cache while they are needed, and are read in order. Those of many
 * may not be. */
static bool needs_trial(const pg_kernel *kernel, const pg_target *target) {
  const int64_t cache_bytes = target->limits.cache_bytes;
  return cache_bytes && target->machine.miss_cycles != 0 && kernel->has_fixed_channels &&
         (target->costs.cold != 0 || pg_tensor_bytes_of(kernel) > (double)cache_bytes);
}

double pg_code_bytes_of(const pg_kernel *kernel, const pg_target *target) {
  return estimate_block(kernel->body, target).code_bytes;
}

pg_cost pg_estimate(const pg_kernel *kernel, const pg_target *target) {
  pg_cost cost = estimate_body(kernel->body, NULL, target);
  const pg_cache_trial *trial = needs_trial(kernel, target) ? kernel->cache_trial : NULL;
  /* A trial that is not made has found no miss, which gives a lower bound. */
  if (trial && !trial->is_made &&
      (kernel->cycles_to_beat == 0 ||
       cycles_of(kernel, target, cost, trial) < kernel->cycles_to_beat)) {
    pg_try_cache(kernel, target);
  }
  cost.cycles = cycles_of(kernel, target, cost, trial);
  return cost;
}
