/* The sizes that a TFLite file leaves to run time, worked out from those of its inputs. */
#ifndef PG_TFLITE_SIZES_H
#define PG_TFLITE_SIZES_H

#include "import/layers.h"
#include "import/tflite/graph.h"

/* The main subgraph's inputs take the shapes given, or else the batch that the file stores. */
bool pg_tflite_size_inputs(const pg_tflite_graph *graph, const pg_model_options *options,
                           pg_error *error);

/* Gives the operator's outputs their open sizes, or an obstacle. */
void pg_tflite_size_outputs(const pg_tflite_operator *op);

#endif
