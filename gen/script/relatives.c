#include "script/relatives.h"

#include <string.h>

#include "spec/target.h"

/* Returns the last vector of that name, or NULL. */
static const pg_vector *find_vector(const pg_target *target, const char *name) {
  const pg_vector *found = NULL;
  PG_EACH(vector, target->vectors) {
    if (strcmp(vector->name, name) == 0) found = vector;
  }
  return found;
}

static int64_t lane_bytes(const pg_vector *vector) { return pg_types[vector->compute].bytes; }

static bool has_integers(const pg_vector *vector) { return !pg_types[vector->compute].is_float; }

static bool is_alike(const pg_vector *vector, const pg_vector *other) {
  return other->ways == vector->ways && !other->lanes_text == !vector->lanes_text;
}

static bool is_as_long(const pg_vector *vector, const pg_vector *other) {
  return is_alike(vector, other) && other->lanes == vector->lanes;
}

static bool is_narrower(const pg_vector *vector, const pg_vector *other) {
  return is_alike(vector, other) && other->storage == vector->storage &&
         lane_bytes(other) < lane_bytes(vector);
}

static bool is_half_as_wide(const pg_vector *vector, const pg_vector *other) {
  return is_narrower(vector, other) && has_integers(vector) &&
         2 * lane_bytes(other) == lane_bytes(vector);
}

static bool suits_narrow(const pg_vector *vector, const pg_vector *other) {
  return is_narrower(vector, other) && other->lanes > vector->lanes;
}

static bool suits_loader(const pg_vector *vector, const pg_vector *other) {
  return is_narrower(vector, other) && is_as_long(vector, other) &&
         other->compute == other->storage;
}

static bool suits_subtotals(const pg_vector *vector, const pg_vector *other) {
  return is_half_as_wide(vector, other) && is_as_long(vector, other) && !vector->lanes_text;
}

static bool suits_wide(const pg_vector *vector, const pg_vector *wide) {
  return is_half_as_wide(wide, vector) && 2 * wide->lanes == vector->lanes;
}

static bool suits_floats(const pg_vector *vector, const pg_vector *other) {
  return has_integers(vector) && other->storage == PG_F32 && is_as_long(vector, other);
}

static bool suits_offsets(const pg_vector *vector, const pg_vector *other) {
  return is_as_long(vector, other) && !vector->lanes_text;
}

typedef struct {
  const pg_schema *s;
  const pg_target *target;
  const pg_vector *vector;
} reader;

typedef bool relation(const pg_vector *vector, const pg_vector *other);

static const pg_vector *read_relative(reader r, const char *key, relation *suits,
                                      const char *must_have) {
  const char *name = pg_read_string(r.s, key, false);
  if (!name) return NULL;
  const pg_vector *other = find_vector(r.target, name);
  if (!other) pg_mistake(r.s, key, "there is no vector '%s'", name);
  if (!suits(r.vector, other)) pg_mistake(r.s, key, "'%s' must have %s", name, must_have);
  return other;
}

/* An operation that takes or gives another kind of vector needs the key that names it. */
static void check_operations(const pg_schema *s, const pg_vector *vector) {
  for (pg_operation operation = 0; operation < PG_OPERATION_COUNT; operation++) {
    const char *key = pg_operations[operation].relative;
    if (key && vector->spellings[operation].count && pg_type_at(s, key) == LUA_TNIL) {
      pg_mistake(s, NULL, "the key '%s' is missing, which '%s' needs", key,
                 pg_operations[operation].name);
    }
  }
}

void pg_read_relatives(const pg_schema *s, void *context) {
  const pg_target *target = context;
  const char *name = pg_read_string(s, "name", true);
  pg_vector *vector = target->vectors.items;
  while (strcmp(vector->name, name) != 0) vector++;
  if (find_vector(target, name) != vector)
    pg_mistake(s, "name", "'%s' is taken by another vector", name);
  const reader r = {s, target, vector};
  vector->narrow =
      read_relative(r, "narrow", suits_narrow, "the same storage, in more and narrower lanes");
  vector->loader = read_relative(r, "loader", suits_loader,
                                 "as many lanes, of the stored type that this widens");
  vector->subtotals =
      read_relative(r, "subtotals", suits_subtotals,
                    "the same storage and fixed length, in integer lanes half as wide");
  vector->wide = read_relative(r, "wide", suits_wide,
                               "the same storage, in half as many integer lanes twice as wide");
  vector->floats =
      read_relative(r, "floats", suits_floats, "as many lanes of f32 as this has of integers");
  vector->offsets = read_relative(r, "offsets", suits_offsets, "the same fixed length");
  check_operations(s, vector);
  PG_EACH(other, target->vectors) {
    vector->has_wider |= other->storage == vector->storage && other->compute == vector->compute &&
                         other->registers == 1 && other->lanes > vector->lanes;
  }
}
