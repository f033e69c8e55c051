/* One subgraph of a TFLite model: its tensors and its operators. */
#ifndef PG_TFLITE_GRAPH_H
#define PG_TFLITE_GRAPH_H

#include "import/tflite/flatbuffer.h"
#include "import/tflite/schema.h"

enum { PG_TFLITE_MOST_DIMENSIONS = 6 };

typedef struct {
  pg_flat_table table;
  int rank;                                   /* 0 also for one with too many dimensions. */
  int64_t sizes[PG_TFLITE_MOST_DIMENSIONS];   /* PG_OPEN until known; -1 if it is no size. */
  bool is_dynamic[PG_TFLITE_MOST_DIMENSIONS]; /* Whether the file leaves that size to run time. */
  const char *obstacle;                       /* Why a size is open. */
} pg_tflite_tensor;

typedef struct {
  pg_arena *arena;
  size_t number;
  pg_flat_table table;
  pg_flat_vector codes, buffers, operators;
  PG_LIST(pg_tflite_tensor) tensors;
} pg_tflite_graph;

typedef struct {
  const pg_tflite_graph *graph;
  size_t number;
  int64_t code;
  pg_flat_table table, code_table, options;
  pg_flat_vector inputs, outputs;
} pg_tflite_operator;

/* Both check that all which they refer to is inside the file. */
pg_tflite_graph pg_tflite_graph_at(pg_arena *arena, pg_flat_table model, size_t number);
pg_tflite_operator pg_tflite_operator_at(const pg_tflite_graph *graph, size_t number);

/* Returns the tensor at `position` in a list of inputs or outputs, or NULL if there is none. */
pg_tflite_tensor *pg_tflite_tensor_at(const pg_tflite_graph *graph, pg_flat_vector list,
                                      size_t position);

bool pg_tflite_is_open(const pg_tflite_tensor *tensor);

/* Returns the bytes of a buffer, whether inside the FlatBuffer or after it. */
pg_flat_vector pg_tflite_buffer_at(pg_flat_vector buffers, size_t number);

/* Returns the integers of an input. There are none unless it is a constant. */
pg_flat_vector pg_tflite_constant(const pg_tflite_operator *op, size_t position);

/* Sets a bit for each axis that a reduction of `rank` dimensions runs over, or fails. */
bool pg_tflite_reduced_axes(const pg_tflite_operator *op, int rank, unsigned *axes);

/* Returns "operator 4", or "operator 4 of subgraph 1". */
const char *pg_tflite_place(pg_arena *arena, const pg_tflite_operator *op);

#endif
