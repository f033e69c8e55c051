#include "spec/target.h"

#include <string.h>

const char *const pg_wrapper_names[] = {"iron", "adf-buffer",  "adf-window", "cmsis-nn",
                                        "tflm", "onnxruntime", NULL};

const pg_operation_facts pg_operations[PG_OPERATION_COUNT] = {
    [PG_LOAD] = {"load", .placeholders = "pqrsev"},
    [PG_LOAD_ONCE] = {"load_once", .placeholders = "pqrse"},
    [PG_LOAD_PART] = {"load_part", .placeholders = "pqrsnv"},
    [PG_GATHER] = {"gather", .placeholders = "pnk"},
    [PG_UNZIP] = {"unzip", .placeholders = "pnkj"},
    [PG_STORE] = {"store", .placeholders = "pqrsea"},
    [PG_STORE_PART] = {"store_part", .placeholders = "pqrsan"},
    [PG_STORE_INDICES] = {"store_indices", .placeholders = "peanvt"},
    [PG_RELOAD] = {"reload", .placeholders = "pe"},
    [PG_SPILL] = {"spill", .placeholders = "pea"},
    [PG_SPLAT] = {"splat", .placeholders = "v"},
    [PG_LITERAL] = {"literal", .placeholders = "v", .needs_known_lanes = true},
    [PG_LANE_MAX] = {"max", .placeholders = "ab"},
    [PG_LANE_MIN] = {"min", .placeholders = "ab"},
    [PG_MAX_PROPAGATE] = {"max_propagate", .placeholders = "ab"},
    [PG_MAX_SKIP] = {"max_skip", .placeholders = "ab"},
    [PG_KEEP_AT_LEAST] = {"at_least", .placeholders = "ab"},
    [PG_KEEP_AT_MOST] = {"at_most", .placeholders = "ab"},
    [PG_IF_GREATER] = {"if_greater", .placeholders = "abcd"},
    [PG_IF_GREATER_OR_NAN] = {"if_greater_or_nan", .placeholders = "abcd"},
    [PG_ADD] = {"add", .placeholders = "ab"},
    [PG_ADD_STRICT] = {"add_strict", .placeholders = "ab"},
    [PG_MUL] = {"mul", .placeholders = "ab"},
    [PG_MUL_UNFUSED] = {"mul_unfused", .placeholders = "ab"},
    [PG_DIV] = {"div", .placeholders = "ab"},
    [PG_SQRT] = {"sqrt", .placeholders = "a"},
    [PG_MUL_ROUND] = {"mul_round", .placeholders = "abn"},
    [PG_TO_FLOAT] = {"to_float", .placeholders = "a", .relative = "floats"},
    [PG_TO_INTEGER] = {"round", .placeholders = "a", .relative = "floats"},
    [PG_WIDE_EVEN] = {"wide_even", .placeholders = "a", .relative = "wide"},
    [PG_WIDE_ODD] = {"wide_odd", .placeholders = "a", .relative = "wide"},
    [PG_INTERLEAVE] = {"interleave", .placeholders = "ab", .relative = "wide"},
    [PG_WIDEN] = {"widen", .placeholders = "a", .relative = "loader"},
    [PG_ADD_WIDE] = {"add_wide", .placeholders = "ab", .relative = "loader"},
    [PG_WIDEN_SUM] = {"widen_sum", .placeholders = "ab", .relative = "loader"},
    [PG_EXTEND] = {"extend", .placeholders = "a", .relative = "subtotals"},
    [PG_ADD_GROUPS] = {"add_groups", .placeholders = "a", .relative = "narrow"},
    [PG_ADD_WEIGHTED] = {"add_weighted", .placeholders = "ab", .relative = "narrow",
                         .needs_known_lanes = true},
    [PG_TOTAL_MAX] = {"total_max", .placeholders = "a"},
    [PG_TOTAL_ADD] = {"total_add", .placeholders = "a"},
    [PG_FIRST] = {"first", .placeholders = "abn"},
    [PG_ADD_NUMBERS] = {"add_numbers", .placeholders = "a"},
    [PG_SPREAD] = {"spread", .placeholders = "a"},
    [PG_BLEND] = {"blend", .placeholders = "abn", .needs_known_lanes = true},
    [PG_SHIFT_IN] = {"shift_in", .placeholders = "abn"},
    [PG_SLIDE] = {"slide", .placeholders = "abn", .needs_known_lanes = true},
    [PG_EVEN] = {"even", .placeholders = "ab", .needs_known_lanes = true},
    [PG_ODD] = {"odd", .placeholders = "ab", .needs_known_lanes = true},
    [PG_EVEN_GROUPS] = {"even_groups", .placeholders = "abn", .needs_known_lanes = true},
    [PG_ODD_GROUPS] = {"odd_groups", .placeholders = "abn", .needs_known_lanes = true},
    [PG_ZIP_BLOCKS] = {"zip_blocks", .placeholders = "an", .needs_known_lanes = true},
    [PG_PAIR_MAX] = {"pair_max", .placeholders = "ab", .needs_known_lanes = true},
    [PG_PAIR_ADD] = {"pair_add", .placeholders = "ab", .needs_known_lanes = true},
    [PG_FOLD_LOW] = {"fold_low", .placeholders = "abn", .needs_known_lanes = true},
    [PG_FOLD_HIGH] = {"fold_high", .placeholders = "abn", .needs_known_lanes = true},
    [PG_ORDER] = {"order", .placeholders = "vy", .needs_known_lanes = true},
    [PG_PERMUTE] = {"permute", .placeholders = "ab", .needs_known_lanes = true},
    [PG_PERMUTE_TWO] = {"permute_two", .placeholders = "abc", .needs_known_lanes = true},
};

const pg_spelling *pg_find_spelling(const pg_vector *vector, pg_operation operation,
                                    int64_t immediate) {
  const pg_spelling *general = NULL;
  PG_EACH(spelling, vector->spellings[operation]) {
    if (spelling->immediate == immediate) return spelling;
    if (spelling->immediate == PG_ANY_IMMEDIATE) general = spelling;
  }
  return general;
}

const pg_helper *pg_find_helper(const pg_target *target, const char *name, size_t length) {
  PG_EACH(helper, target->helpers) {
    if (helper->length == length && memcmp(helper->name, name, length) == 0) return helper;
  }
  return NULL;
}

const char *pg_source_of(const pg_target *target, const char *rule_id) {
  PG_EACH(citation, target->citations) {
    if (strcmp(citation->id, rule_id) == 0) return citation->source;
  }
  return NULL;
}

const pg_vector *pg_operand_vector(const pg_vector *vector, pg_operation operation) {
  switch (operation) {
  case PG_TO_INTEGER: return vector->floats;
  case PG_INTERLEAVE: return vector->wide;
  case PG_WIDEN:
  case PG_WIDEN_SUM: return vector->loader;
  case PG_EXTEND: return vector->subtotals;
  case PG_ADD_GROUPS:
  case PG_ADD_WEIGHTED: return vector->narrow;
  default: return vector;
  }
}

const pg_vector *pg_result_vector(const pg_vector *vector, pg_operation operation) {
  if (operation == PG_WIDE_EVEN || operation == PG_WIDE_ODD) return vector->wide;
  return operation == PG_TO_FLOAT ? vector->floats : vector;
}

int64_t pg_widest_vector(const pg_target *target, pg_type storage) {
  int64_t lanes = 1;
  PG_EACH(vector, target->vectors) {
    if (vector->storage == storage && vector->lanes > lanes) lanes = vector->lanes;
  }
  return lanes;
}

/* How many elements a sum can hold, with room for the half divisor that rounding adds. */
static int64_t sum_capacity(const pg_vector *vector) {
  const pg_type_facts *element = &pg_types[vector->storage], *sum = &pg_types[vector->compute];
  if (sum->is_float && sum->bytes < pg_types[PG_F32].bytes) return 0;
  /* No tensor that fits in memory overflows 64 bits. */
  if (sum->is_float || element->is_float || vector->compute == PG_I64) return INT64_MAX;
  const int64_t magnitude =
      element->highest > -element->lowest ? element->highest : -element->lowest;
  return sum->highest / (magnitude + 1);
}

static bool reaches_floats(const pg_vector *vector) {
  return vector->floats || (vector->wide && reaches_floats(vector->wide));
}

/* What the target's next narrower lanes for the same storage can sum, or -1 if there are none.
 * Those that cannot rescale their results do not count for a pool that needs it. */
static int64_t narrower_capacity(const pg_pool *pool, const pg_target *target,
                                 const pg_vector *vector) {
  const bool rescales = pg_requantises(pool) || pool->rounding != PG_ROUND_TFLITE;
  int64_t capacity = -1;
  PG_EACH(other, target->vectors) {
    const bool is_peer = other->storage == vector->storage &&
                         (other->lanes > 1) == (vector->lanes > 1) &&
                         (!rescales || reaches_floats(other));
    const bool is_narrower = pg_types[other->compute].bytes < pg_types[vector->compute].bytes;
    if (is_peer && is_narrower && sum_capacity(other) > capacity) capacity = sum_capacity(other);
  }
  return capacity;
}

const pg_scope *pg_vector_scope(pg_arena *arena, const pg_geometry *geometry,
                                const pg_target *target, const pg_vector *vector) {
  const struct {
    const char *name;
    int64_t value;
  } fields[] = {
      {"lanes", vector->lanes},
      {"scalable", vector->lanes_text != NULL},
      {"masks", vector->masks_tails},
      {"lane_bytes", pg_types[vector->compute].bytes},
      {"is_float", pg_types[vector->compute].is_float},
      {"ways", vector->ways},
      {"align", vector->align},
      {"store_align", vector->store_align},
      {"narrower_capacity", narrower_capacity(geometry->pool, target, vector)},
      {"sum_capacity", sum_capacity(vector)},
  };
  pg_scope *scope = PG_NEW(arena, pg_scope);
  scope->outer = &geometry->scope;
  for (size_t i = 0; i < PG_COUNT(fields); i++) {
    const pg_field field = {.name = fields[i].name, .value = pg_constant(arena, fields[i].value)};
    PG_PUSH(arena, scope->fields, field);
  }
  return scope;
}
