/* The reader of ONNX files. */
#ifndef PG_ONNX_H
#define PG_ONNX_H

#include "import/layers.h"

pg_model_reader pg_read_onnx;

#endif
