/* Layers: what a reader of model files is given, and the pooling nodes that it finds. */
#ifndef PG_LAYERS_H
#define PG_LAYERS_H

#include "base/error.h"
#include "spec/pool.h"

/* One shape of --input-shape. */
typedef struct {
  const char *input;      /* Its name in the model; NULL if it was not given. */
  PG_LIST(int64_t) sizes; /* Up to PG_MAX_DIMENSION each; PG_OPEN for a ?. */
} pg_input_shape;

typedef struct {
  PG_LIST(pg_input_shape) input_shapes;
  bool has_rounding; /* Whether `rounding` replaces the framework's own in integer averages. */
  pg_rounding rounding;
} pg_model_options;

/* Its text may hold any bytes of the file: whoever prints it makes it harmless. */
typedef struct {
  const char *source_name; /* The node's name, else its output's. May be empty or repeated. */
  const char *kind;        /* The operator, as the format spells it: "MaxPool". */
  const char *place;       /* Where the node is: "node 4", "operator 2 of subgraph 1". */
  const char *refusal;     /* Why no pool expresses it, as one clause; else NULL. */
  pg_strings notes;        /* What the user should know, such as why a dimension is open. */
  /* Unless refused. It starts as pg_default_pool and needs no name. Its numbers may be any that the
   * file holds: one that is out of range, or a window that does not fit, becomes a refusal later.
   */
  pg_pool pool;
} pg_layer;

typedef struct {
  PG_LIST(pg_layer) layers;          /* In graph order. */
  pg_strings notes;                  /* About the whole model. */
  size_t other_reductions;           /* Means and maxima that are not pooling, */
  pg_strings first_other_reductions; /* and the texts of a few. */
} pg_model;

/* Returns "MaxPool 'stem' (node 4)", fit to be shown. */
const char *pg_layer_text(pg_arena *arena, const pg_layer *layer);

void pg_count_other_reduction(pg_arena *arena, pg_model *model, const pg_layer *reduction);

/* Adds a note that names those, if there are any. */
void pg_note_other_reductions(pg_arena *arena, pg_model *model);

/* Adds to `model`, which starts zeroed and must not point into `bytes`. Fails for a damaged file,
 * or for options that do not fit the model, with a message that leaves out the file's name. */
typedef bool pg_model_reader(pg_arena *arena, const unsigned char *bytes, size_t size,
                             const pg_model_options *options, pg_model *model, pg_error *error);

#endif
