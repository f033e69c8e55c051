/* Reading a list of layers in the form of layers.csv. */
#ifndef BENCH_LAYER_FILE_H
#define BENCH_LAYER_FILE_H

#include "layer.h"

/* Returns the file's layers, as NCHW and f32; the caller frees. A bad line ends the run. */
layer *read_layers(const char *path, size_t *count);

#endif
