/* From the bytes of an ONNX file to its messages. */
#ifndef PG_ONNX_DECODE_H
#define PG_ONNX_DECODE_H

#include <schema.pb-c.h>

#include "base/error.h"

/* Returns a model that has a graph, or NULL. It lives in `arena`. Weights are stepped over: a
 * tensor of more than PG_MAX_FOLDED_ELEMENTS may lack some or all of its data. */
const Onnx__Model *pg_onnx_decode(pg_arena *arena, const uint8_t *bytes, size_t size,
                                  pg_error *error);

#endif
