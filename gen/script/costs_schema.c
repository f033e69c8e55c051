#include "script/costs_schema.h"

#include <stddef.h>

#define KEY(name, least, absent)                                                                   \
  { #name, offsetof(pg_costs, name), least, absent }

/* The defaults are part of format 1: a change would change the kernels of stored descriptions. */
static const struct {
  const char *name;
  size_t offset;
  double least, absent;
} keys[] = {
    KEY(loop_cycles, 0, 2),
    KEY(accumulator_cycles, 0, 2),
    KEY(forwarding_cycles, 0, 10),
    KEY(instruction_cycles, 0, 0.02),
    KEY(split_lines, 0, 1),
    KEY(gathered_lane, 0, 1),
    KEY(scalar, 1, 1),
    KEY(cache_ways, 1, 8),
    KEY(cold, 0, 0),
    KEY(prefetch_streams, 1, 16),
    KEY(prefetch_lines, 1, 20),
    KEY(second_cache, 1, 20),
    KEY(long_loop_loads, 0, 0),
    KEY(long_loop_gain, 1, 1),
    KEY(stream_bytes, 0.01, 32),
    KEY(unhidden, 0, 0.3),
    KEY(per_stream, 0, 0.004),
    KEY(per_excess_line, 0, 0.22),
    KEY(gaps, 0, 0.2),
    KEY(jumps, 0, 0.6),
    KEY(long_strides, 0, 0),
    KEY(split_misses, 0, 0),
    KEY(besides_misses, 0, 0.75),
    KEY(unhidden_by_misses, 0, 0.5),
    KEY(per_write_back, 0, 0.5),
    KEY(per_set_conflict, 0, 0.45),
    KEY(per_unprefetched, 0, 4),
};

enum { MOST = 1000 };

static double *member(pg_costs *costs, size_t key) {
  return (double *)((char *)costs + keys[key].offset);
}

static void read_keys(const pg_schema *s, void *costs) {
  pg_strings names = {0};
  for (size_t i = 0; i < PG_COUNT(keys); i++) PG_PUSH(s->arena, names, keys[i].name);
  pg_check_keys(s, names);
  for (size_t i = 0; i < PG_COUNT(keys); i++)
    *member(costs, i) = pg_read_number(s, keys[i].name, keys[i].least, MOST, keys[i].absent);
}

pg_costs pg_read_costs(const pg_schema *s) {
  pg_costs costs = {0};
  for (size_t i = 0; i < PG_COUNT(keys); i++) *member(&costs, i) = keys[i].absent;
  pg_read_table(s, "costs", read_keys, &costs);
  return costs;
}
