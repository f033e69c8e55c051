/* The sizes of a subgraph's inputs, where the file leaves them to run time. */
#ifndef PG_TFLITE_INPUTS_H
#define PG_TFLITE_INPUTS_H

#include "import/layers.h"
#include "import/tflite/graph.h"

/* The main graph's take --input-shape, or else the stored batch. The rest stay open. */
bool pg_tflite_size_inputs(const pg_tflite_graph *graph, const pg_model_options *options,
                           pg_error *error);

#endif
