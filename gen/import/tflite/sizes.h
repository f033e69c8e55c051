/* The sizes that a TFLite file leaves to run time, worked out from those of its inputs. */
#ifndef PG_TFLITE_SIZES_H
#define PG_TFLITE_SIZES_H

#include "import/tflite/graph.h"

/* Gives the operator's outputs their open sizes, or an obstacle. */
void pg_tflite_size_outputs(const pg_tflite_operator *op);

#endif
