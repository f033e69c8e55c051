#include "ops/uses.h"

#include <criterion/criterion.h>
#include <string.h>

static int largest_constant(const pg_vector *vector, counting counts) {
  switch (counts) {
  case COUNTS: return (int)vector->lanes;
  case PARTS:
  case OFFSETS: return (int)vector->lanes - 1;
  case SHIFTS: return LARGEST_SHIFT - (pg_types[vector->compute].bytes < 4);
  case STAGES: return __builtin_ctzll((unsigned long long)vector->lanes);
  case SAMPLES:
  case PAIR_SAMPLES: return SAMPLE_COUNT;
  default: return 0;
  }
}

static void add_stride(pg_arena *arena, use_list *uses, use strided, counting counts) {
  for (; strided.phase < (counts == GROUPS ? strided.stride : 1); strided.phase++) {
    PG_PUSH(arena, *uses, strided);
  }
}

static void add_strides(pg_arena *arena, use_list *uses, const pg_spelling *spelling,
                        counting counts) {
  static const int any_strides[] = {2, 3, 4, 19};
  if (spelling->immediate != PG_ANY_IMMEDIATE) {
    add_stride(arena, uses, (use){spelling, 0, (int)spelling->immediate, 0}, counts);
    return;
  }
  for (size_t i = 0; i < PG_COUNT(any_strides); i++) {
    add_stride(arena, uses, (use){spelling, 0, any_strides[i], 0}, counts);
  }
}

static void add_exact_forms(pg_arena *arena, use_list *uses) {
  for (size_t i = 0, count = uses->count; i < count; i++) {
    use exact = uses->items[i];
    if (!exact.spelling->exact) continue;
    pg_spelling *spelling = PG_NEW(arena, pg_spelling);
    spelling->pattern = exact.spelling->exact;
    exact.spelling = spelling;
    PG_PUSH(arena, *uses, exact);
  }
}

use_list uses_of(pg_arena *arena, const pg_vector *vector, pg_operation operation,
                 counting counts) {
  use_list uses = {0};
  if (counts == GATHERS || counts == GROUPS) {
    PG_EACH(spelling, vector->spellings[operation]) add_strides(arena, &uses, spelling, counts);
    return uses;
  }
  for (int lane = 0; counts == MASKS && lane < vector->lanes; lane++) {
    PG_EACH(spelling, vector->spellings[operation])
      PG_PUSH(arena, uses, ((use){spelling, 1 << lane | 1 << lane / 2, 1, 0}));
  }
  const int largest = largest_constant(vector, counts);
  PG_EACH(spelling, vector->spellings[operation]) {
    cr_expect_leq(spelling->immediate, largest, "%s spells %s for a count that it cannot have",
                  vector->name, pg_operations[operation].name);
  }
  const pg_spelling *any = pg_find_spelling(vector, operation, PG_ANY_IMMEDIATE);
  const bool at_run_time = any && counts <= PARTS;
  if (at_run_time) PG_PUSH(arena, uses, ((use){any, 0, 1, 0}));
  for (int n = 1; n <= largest; n++) {
    const pg_spelling *spelling = pg_find_spelling(vector, operation, n);
    /* Many spellings differ only in their cost. */
    if (!spelling || (at_run_time && strcmp(spelling->pattern, any->pattern) == 0)) continue;
    PG_PUSH(arena, uses, ((use){spelling, n, 1, 0}));
  }
  add_exact_forms(arena, &uses);
  return uses;
}
