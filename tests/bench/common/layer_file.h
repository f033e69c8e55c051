/* Reading a list of layers in the form of layers.csv or of kinds.pools. */
#ifndef BENCH_LAYER_FILE_H
#define BENCH_LAYER_FILE_H

#include "layer.h"

/* Returns the file's layers; the caller frees. Those of a table are f32. A bad line ends the run.
 */
layer *read_layers(const char *path, bool is_pool_list, size_t *count);

#endif
