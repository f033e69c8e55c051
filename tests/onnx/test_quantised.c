/* Quantised pools get the arithmetic that ONNX Runtime gives them. */
#include "onnx/reading.h"

TestSuite(onnx_quantised, .init = enter_scratch_folder);

#define GROUP(type, pool)                                                                          \
  "input q " type ":1x3x8x8 ; DequantizeLinear q 0.5 " type "::3 -> x ; " pool                     \
  " ; QuantizeLinear y 0.25 " type "::7 -> r"
#define QLINEAR(shape, op)                                                                         \
  "input q u8:" shape " ; com.microsoft.QLinear" op " q 0.5 u8::3 0.25 u8::7 -> y "
#define SCALES " --quant-in 0.5,3 --quant-out 0.25,7 "
#define OVERHANG "kernel_shape=[3,3] strides=[2,2] ceil_mode=1 count_include_pad=1"

Test(onnx_quantised, groups) {
  EXPECT_EXAMPLES(
      {GROUP("u8", "AveragePool x -> y kernel_shape=[2,2]"), SCALES "--rounding ort --dtype u8"},
      {GROUP("i8", "AveragePool x -> y " OVERHANG), "--divisor kernel" SCALES "--rounding ort"},
      {GROUP("i8", "AveragePool x -> y kernel_shape=[8,8]"), SCALES "--rounding scaled"},
      {GROUP("i8", "AveragePool x -> y kernel_shape=[8,8] pads=[0,0,1,0]"), "--rounding ort"},
      {GROUP("i8", "AveragePool x -> y kernel_shape=[8,8] auto_pad='SAME_UPPER'"),
       "--rounding ort"},
      {GROUP("i8", "AveragePool x -> y kernel_shape=[2,2] dilations=[2,2]"), "--rounding qdq"},
      {GROUP("i16", "AveragePool x -> y " OVERHANG), "--divisor padded" SCALES "--rounding qdq"},
      {GROUP("u8", "GlobalAveragePool x -> y"), SCALES "--rounding scaled --dtype u8"},
      {GROUP("u8", "ReduceMean x [2,3] -> y"), SCALES "--rounding qdq --dtype u8"},
      {GROUP("i8", "MaxPool x -> y kernel_shape=[2,2]"), SCALES "--dtype i8"},
      {GROUP("u8",
             "Transpose x -> t perm=[0,3,1,2] ; GlobalAveragePool t -> p ; Reshape p [1,-1] -> y"),
       "--rounding scaled --dtype u8 --layout nchw --shape 1x8x3x8"},
      {GROUP("u8", "GlobalMaxPool x -> y ; Relu x -> other"), SCALES "--dtype u8"},
      {"input q u8:1x3x8 ; com.microsoft.DequantizeLinear q [0.5] -> x ; GlobalMaxPool x -> y ; "
       "com.microsoft.QuantizeLinear y 0.5 -> r",
       "--quant-in 0.5,0 --dtype u8"});
}

Test(onnx_quantised, qlinear_operators) {
  EXPECT_EXAMPLES(
      {QLINEAR("1x3x8x8", "AveragePool") OVERHANG, "--divisor kernel" SCALES "--rounding ort"},
      {QLINEAR("?x3x8x8", "AveragePool") "kernel_shape=[8,8]", "--rounding scaled"},
      {QLINEAR("1x3x?x8", "AveragePool") "kernel_shape=[8,8]", "rounds as --rounding scaled"},
      {QLINEAR("1x8x8x3", "AveragePool") "kernel_shape=[2,2] channels_last=1",
       "--rounding ort --dtype u8 --layout nhwc --shape 1x8x8x3"},
      {QLINEAR("1x8x8x3", "GlobalAveragePool") "channels_last=1",
       "--global --divisor valid" SCALES "--rounding scaled --dtype u8 --layout nhwc"},
      {"input q i8:1x3x8 ; com.microsoft.QLinearAveragePool q 0.5 _ 0.25 -> y kernel_shape=[2]",
       "--quant-in 0.5,0 --quant-out 0.25,0 --rounding ort --dtype i8"},
      {"input q u8:1x3x8 ; com.microsoft.QLinearGlobalAveragePool q f32: u8::0 0.5 u8::0 -> y",
       "y refused: a scale or zero point is not a constant inside the file"},
      {"input q u8:1x3x8 ; com.microsoft.QLinearGlobalAveragePool q -0.5 u8::0 0.5 u8::0 -> y",
       "y refused: a scale or zero point is out of range"});
}

Test(onnx_quantised, the_user_overrides_the_rounding) {
  const pg_model_options qdq = {.has_rounding = true, .rounding = PG_ROUND_QDQ};
  expect_text(layers_with(onnx_model(GROUP("u8", "AveragePool x -> y " OVERHANG)), qdq),
              "--divisor padded" SCALES "--rounding qdq");
  expect_text(layers_with(onnx_model(QLINEAR("1x3x8x8", "AveragePool") OVERHANG), qdq),
              "--divisor kernel" SCALES "--rounding qdq");
}

#define IN_FLOATS(op)                                                                              \
  "--dtype f32 --layout nchw --shape 1x3x8x8 --name " op                                           \
  "\nnote: it pools the dequantised floats, because "

Test(onnx_quantised, other_groups_pool_floats) {
  EXPECT_EXAMPLES(
      {GROUP("u8", "GlobalMaxPool x -> y ; Relu y -> other"),
       IN_FLOATS("GlobalMaxPool") "its result is used unquantised"},
      {GROUP("u8", "GlobalMaxPool x -> y ; output y f32"), "its result is used unquantised"},
      {GROUP("u8", "GlobalLpPool x -> y"), IN_FLOATS("GlobalLpPool") "no framework defines"},
      {GROUP("u16", "GlobalMaxPool x -> y"), "poolgen has no pools of quantised uint16"},
      {"input q u8:1x3x8x8 ; DequantizeLinear q [1.0,2.0,3.0] -> x ; GlobalMaxPool x -> y ; "
       "QuantizeLinear y 0.5 -> r",
       IN_FLOATS("GlobalMaxPool") "it has a scale for each channel"},
      {"input q i8:1x3x8x8 ; DequantizeLinear q 0.5 -> x ; GlobalMaxPool x -> y ; "
       "QuantizeLinear y 0.5 -> r",
       IN_FLOATS("GlobalMaxPool") "it takes int8 and gives uint8"},
      {"input q u8:1x3x8 ; DequantizeLinear q f16: -> x ; GlobalMaxPool x -> y ; "
       "QuantizeLinear y f16: -> r",
       "--dtype f16"});
}
