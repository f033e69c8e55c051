/* Reading a FlatBuffer that may be damaged. What lies outside the file reads as absent and marks
 * the file, so that callers need to check only once. */
#ifndef PG_FLATBUFFER_H
#define PG_FLATBUFFER_H

#include <stdint.h>

#include "base/arena.h"

typedef struct {
  const unsigned char *bytes;
  size_t size;
  size_t items_read; /* Bounded, as a file can point at one long list any number of times. */
  const char *fault; /* The first one, as a clause; else NULL. */
} pg_flat_file;

typedef struct {
  pg_flat_file *file;
  size_t at, slots_at, slot_count; /* An absent table has no slots. */
} pg_flat_table;

typedef struct {
  pg_flat_file *file;
  size_t at, count, item_bytes;
} pg_flat_vector;

/* Marks the file, unless it has a fault already. */
void pg_flat_fail(pg_flat_file *file, const char *fault);

pg_flat_table pg_flat_root(pg_flat_file *file);

/* Fields go by their ids. Integers are signed. */
int64_t pg_flat_integer(pg_flat_table table, int field, size_t bytes, int64_t absent);
pg_flat_table pg_flat_child(pg_flat_table table, int field);
pg_flat_vector pg_flat_list(pg_flat_table table, int field, size_t item_bytes);
pg_flat_vector pg_flat_tables(pg_flat_table table, int field);

/* Copies at most PG_MAX_SOURCE_NAME bytes. */
const char *pg_flat_text(pg_arena *arena, pg_flat_table table, int field);

/* Views `count` bytes of the file as a vector. */
pg_flat_vector pg_flat_bytes(pg_flat_file *file, uint64_t at, uint64_t count);

/* An index that is out of range is a fault. */
int64_t pg_flat_integer_at(pg_flat_vector vector, size_t index);
float pg_flat_float_at(pg_flat_vector vector, size_t index);
pg_flat_table pg_flat_table_at(pg_flat_vector vector, size_t index);

#endif
