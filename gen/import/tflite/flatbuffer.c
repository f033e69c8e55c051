#include "import/tflite/flatbuffer.h"

#include <limits.h>
#include <string.h>

#include "base/limits.h"

/* A table's slots follow two sizes, each as wide as a slot. */
enum { OFFSET_BYTES = 4, SLOT_BYTES = 2, FIRST_SLOT = 2 * SLOT_BYTES, READS_PER_BYTE = 4 };

void pg_flat_fail(pg_flat_file *file, const char *fault) {
  if (!file->fault) file->fault = fault;
}

static bool holds(pg_flat_file *file, uint64_t at, uint64_t count) {
  if (at > file->size || count > file->size - at)
    pg_flat_fail(file, "truncated or damaged: a part of it lies past its end");
  return !file->fault;
}

static uint64_t unsigned_at(pg_flat_file *file, size_t at, size_t bytes) {
  if (!holds(file, at, bytes)) return 0;
  uint64_t value = 0;
  while (bytes--) value = value << CHAR_BIT | file->bytes[at + bytes];
  return value;
}

static int64_t signed_at(pg_flat_file *file, size_t at, size_t bytes) {
  const uint64_t sign = bytes ? (uint64_t)1 << (bytes * CHAR_BIT - 1) : 0;
  return (int64_t)((unsigned_at(file, at, bytes) ^ sign) - sign);
}

/* Returns where the offset at `at` leads. */
static size_t follow(pg_flat_file *file, size_t at) {
  const uint64_t place = at + unsigned_at(file, at, OFFSET_BYTES);
  return holds(file, place, OFFSET_BYTES) ? (size_t)place : 0;
}

static pg_flat_table table_behind(pg_flat_file *file, size_t offset_at) {
  const size_t at = follow(file, offset_at);
  const uint64_t layout = at - (uint64_t)signed_at(file, at, OFFSET_BYTES);
  if (!holds(file, layout, FIRST_SLOT)) return (pg_flat_table){.file = file};
  const uint64_t layout_bytes = unsigned_at(file, layout, SLOT_BYTES);
  if (layout_bytes < FIRST_SLOT) pg_flat_fail(file, "damaged: a table has no layout");
  if (!holds(file, layout, layout_bytes) ||
      !holds(file, at, unsigned_at(file, layout + SLOT_BYTES, SLOT_BYTES))) {
    return (pg_flat_table){.file = file};
  }
  return (pg_flat_table){file, at, layout + FIRST_SLOT, (layout_bytes - FIRST_SLOT) / SLOT_BYTES};
}

pg_flat_table pg_flat_root(pg_flat_file *file) { return table_behind(file, 0); }

/* Returns 0 if the field is absent. */
static size_t place_of(pg_flat_table table, int field) {
  if ((size_t)field >= table.slot_count) return 0;
  const size_t offset =
      unsigned_at(table.file, table.slots_at + (size_t)field * SLOT_BYTES, SLOT_BYTES);
  return offset ? table.at + offset : 0;
}

int64_t pg_flat_integer(pg_flat_table table, int field, size_t bytes, int64_t absent) {
  const size_t at = place_of(table, field);
  return at ? signed_at(table.file, at, bytes) : absent;
}

pg_flat_table pg_flat_child(pg_flat_table table, int field) {
  const size_t at = place_of(table, field);
  return at ? table_behind(table.file, at) : (pg_flat_table){.file = table.file};
}

pg_flat_vector pg_flat_bytes(pg_flat_file *file, uint64_t at, uint64_t count) {
  return holds(file, at, count) ? (pg_flat_vector){file, at, count, 1}
                                : (pg_flat_vector){file, 0, 0, 1};
}

pg_flat_vector pg_flat_list(pg_flat_table table, int field, size_t item_bytes) {
  const size_t offset_at = place_of(table, field);
  if (!offset_at) return (pg_flat_vector){table.file, 0, 0, item_bytes};
  const size_t at = follow(table.file, offset_at);
  const pg_flat_vector bytes = pg_flat_bytes(
      table.file, at + OFFSET_BYTES, unsigned_at(table.file, at, OFFSET_BYTES) * item_bytes);
  return (pg_flat_vector){table.file, bytes.at, bytes.count / item_bytes, item_bytes};
}

pg_flat_vector pg_flat_tables(pg_flat_table table, int field) {
  return pg_flat_list(table, field, OFFSET_BYTES);
}

const char *pg_flat_text(pg_arena *arena, pg_flat_table table, int field) {
  const pg_flat_vector text = pg_flat_list(table, field, 1);
  return pg_copy(arena, (const char *)table.file->bytes + text.at,
                 text.count < PG_MAX_SOURCE_NAME ? text.count : PG_MAX_SOURCE_NAME);
}

static size_t item_at(pg_flat_vector vector, size_t index) {
  if (index >= vector.count) pg_flat_fail(vector.file, "damaged: it refers to a missing item");
  if (++vector.file->items_read / READS_PER_BYTE > vector.file->size)
    pg_flat_fail(vector.file, "damaged: it refers to the same lists over and over");
  return vector.file->fault ? 0 : vector.at + index * vector.item_bytes;
}

int64_t pg_flat_integer_at(pg_flat_vector vector, size_t index) {
  return signed_at(vector.file, item_at(vector, index), vector.item_bytes);
}

float pg_flat_float_at(pg_flat_vector vector, size_t index) {
  const uint32_t bits = (uint32_t)pg_flat_integer_at(vector, index);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

pg_flat_table pg_flat_table_at(pg_flat_vector vector, size_t index) {
  return table_behind(vector.file, item_at(vector, index));
}
