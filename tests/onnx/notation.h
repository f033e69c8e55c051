/* Builds ONNX models from text. Words are separated by spaces, and statements by " ; ".
 *
 *   opset 11                      The default is 18.
 *   input x f32:1x3x?x8           Also `output` and `declare`. "f32" alone has no shape.
 *   Conv x f32:4x3x3x3 -> y pads=[1,1,1,1] auto_pad='VALID' group=1 alpha=0.5 name='conv'
 *   If test -> y then_branch={ ... } else_branch={ ... }
 *   function local.Pool a -> b default=1 { MaxPool a -> b kernel_shape=@size }
 *
 * A node's input may be a constant: 2, 0.5, [1,2], [1.0,2.0], or TYPE:SHAPE:VALUES, as in u8::128.
 * Without VALUES it is a weight in another file. _ leaves an input or output out. */
#ifndef NOTATION_H
#define NOTATION_H

#include "onnx/wire.h"

enum { MODEL_GRAPH = 7, MODEL_OPSETS = 8, GRAPH_NODES = 1, GRAPH_CONSTANTS = 5 };

message onnx_model(const char *text);

/* The same in two steps, so that a test can add to the graph. */
message onnx_graph(const char *text);
message onnx_model_of(message graph);

#endif
