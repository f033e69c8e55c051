/* Reading TensorFlow Lite models. */
#ifndef PG_TFLITE_H
#define PG_TFLITE_H

#include "import/layers.h"

pg_model_reader pg_read_tflite;

#endif
