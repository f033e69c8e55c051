/* Shapes reach a pool through the patterns that exporters write. */
#include "onnx/reading.h"

TestSuite(onnx_shapes, .init = enter_scratch_folder);

#define FIXED "input x f32:1x6x8x10 ; "
#define BATCHED "input x f32:?x6x8x10 ; "
#define OPEN "input x f32:?x6x?x? ; "
#define POOLED " ; GlobalMaxPool y -> pooled"
#define SIZE(axis, name)                                                                           \
  "Shape x -> s" name " ; Gather s" name " " axis " -> g" name " ; Unsqueeze g" name               \
  " [0] -> " name " ; "

Test(onnx_shapes, convolutions) {
  EXPECT_EXAMPLES(
      {FIXED "Conv x f32:4x6x3x2 -> y strides=[2,1] dilations=[1,3] pads=[1,0,1,0]" POOLED,
       "--shape 1x4x4x7 "},
      {FIXED "Conv x f32:4x6x3x3 -> y strides=[3,3] auto_pad='SAME_LOWER'" POOLED, "1x4x3x4 "},
      {FIXED "ConvTranspose x f32:6x2x3x3 -> y group=3 strides=[2,2] pads=[1,1,1,1] "
             "output_padding=[1,0]" POOLED,
       "1x6x16x19 "},
      {FIXED "MaxPool x -> y kernel_shape=[1,3] strides=[2,2] ceil_mode=1" POOLED,
       "--global --dtype f32 --layout nchw --shape 1x6x4x5 "},
      {FIXED "QuantizeLinear x 0.5 i8::0 -> q ; "
             "QLinearConv q 0.5 i8::0 i8:4x6x3x3 0.5 i8::0 0.5 i8::0 -> c ; "
             "com.microsoft.QLinearAdd i8:4x1x1 0.5 i8::0 c 0.5 i8::0 0.5 i8::0 -> a ; "
             "com.microsoft.QLinearSigmoid a 0.5 i8::0 0.5 i8::0 -> b ; "
             "com.microsoft.QLinearConcat 0.5 i8::0 a 0.5 i8::0 b 0.5 i8::0 -> y axis=1" POOLED,
       "--dtype i8 --layout nchw --shape 1x8x6x8 "},
      {FIXED "DynamicQuantizeLinear x -> q s z ; ConvInteger q u8:4x6x1x1 z -> c ; "
             "Cast c -> f to=1 ; Mul f s -> y" POOLED,
       "--dtype f32 --layout nchw --shape 1x4x8x10 "},
      {FIXED "Cast x -> y to=10" POOLED, "--dtype f16"});
}

Test(onnx_shapes, computed_sizes) {
  EXPECT_EXAMPLES(
      /* A shuffle of channels. */
      {BATCHED SIZE("0",
                    "n") "Concat n [2,3,8,10] -> a axis=0 ; Reshape x a -> b ; "
                         "Transpose b -> c perm=[0,2,1,3,4] ; Concat n [-1,8,10] -> d axis=0 ; "
                         "Reshape c d -> y" POOLED,
       "'?x6x8x10'"},
      /* PyTorch's chunk. */
      {OPEN SIZE("1", "c") "Add c [1] -> a ; Div a [2] -> half ; Slice x [0] half [1] -> y" POOLED,
       "'?x3x?x?'"},
      {OPEN "SplitToSequence x 4 -> parts axis=1 ; SequenceAt parts 1 -> y" POOLED, "'?x2x?x?'"},
      /* PyTorch's pad, which reorders its list. */
      {FIXED
       "ConstantOfShape [4] -> z value=i64:1:0 ; Concat [1,2,3,4] z -> a axis=0 ; "
       "Reshape a [-1,2] -> b ; Slice b [-1] [-9223372036854775807] [0] [-1] -> c ; "
       "Transpose c -> d perm=[1,0] ; Reshape d [-1] -> e ; Cast e -> f to=7 ; Pad x f -> y" POOLED,
       "1x6x15x13 "},
      /* PyTorch's interpolate. */
      {BATCHED
       "Shape x -> s ; Slice s [2] [4] -> hw ; Cast hw -> f to=1 ; Mul f 1.5 -> m ; "
       "Floor m -> l ; Cast l -> i to=7 ; Slice s [0] [2] -> nc ; Concat nc i -> t axis=0 ; "
       "Resize x _ f32:0 t -> y" POOLED,
       "'?x6x12x15'"},
      /* PyTorch's expand. */
      {FIXED "Equal [2,-1,-1,-1] -1 -> e ; Where e 1 [2,-1,-1,-1] -> s ; Expand x s -> y" POOLED,
       "2x6x8x10 "},
      /* PyTorch's squeeze of an axis that it cannot see. */
      {"input x f32:?x6x1x10 ; " SIZE("2",
                                      "h") "Equal h [1] -> t ; If t -> y "
                                           "then_branch={ Squeeze x [2] -> a ; output a f32 } "
                                           "else_branch={ Identity x -> a ; output a f32 }" POOLED,
       "'?x6x10'"},
      /* tf2onnx. */
      {"input x f32:?x1960 ; Shape x -> s ; Cast s -> t to=6 ; Slice t [0] [1] -> n ; "
       "Concat n i32:3:49,-1,1 -> u axis=0 ; Cast u -> v to=7 ; Reshape x v -> r ; "
       "Transpose r -> y perm=[0,3,1,2]" POOLED,
       "'?x1x49x40'"});
}

Test(onnx_shapes, older_and_newer_spellings) {
  EXPECT_EXAMPLES(
      {"opset 7 ; " FIXED "Upsample x -> y scales=[1.0,1.0,2.0,0.5]" POOLED, "1x6x16x5 "},
      {"opset 10 ; " FIXED "Resize x [1.0,1.0,2.0,0.7] -> y" POOLED, "1x6x16x7 "},
      {FIXED "Resize x _ _ [5,7] -> y axes=[3,2]" POOLED, "1x6x7x5 "},
      {FIXED "Resize x _ _ [5,4] -> y axes=[2,3] keep_aspect_ratio_policy='not_larger'" POOLED,
       "1x6x3x4 "},
      {"opset 9 ; " FIXED
       "Pad x -> a pads=[0,0,1,1,0,0,1,1] ; Slice a -> b starts=[1] ends=[-1] axes=[1] ; "
       "Split b -> c y axis=2 split=[3,7]" POOLED,
       "1x4x7x12 "},
      {"input x f32:1x1x4000000000 ; Slice x [0] [2000000000] [2] -> y" POOLED, "1x1x2000000000 "},
      {FIXED "Pad x [1,2] _ [-1] -> a ; Split a -> b c y axis=-1 num_outputs=3" POOLED, "1x6x8x3 "},
      {FIXED "GlobalMaxPool y -> pooled ; Relu a -> y ; Relu x -> a", "--shape 1x6x8x10 "});
}

Test(onnx_shapes, what_stays_open_names_its_cause) {
  EXPECT_EXAMPLES(
      {FIXED "my.Warp x -> a name='warp' ; Conv a f32:4x6x3x3 -> y" POOLED,
       "'?x4x?x?' --name GlobalMaxPool\n"
       "note: n, h, w left open: poolgen cannot infer the shape after my.Warp 'warp' (node 0)\n"},
      {FIXED "my.Warp x -> a ; MaxPool a -> b kernel_shape=[2] ; Relu b -> c ; output c f16",
       "--dtype f16 --layout nchw --shape '?x?x?'"},
      {FIXED "input k f32:4 ; Resize x _ k -> y" POOLED, "shape after Resize 'y' (node 0)"},
      {FIXED "my.Warp x -> y" POOLED " ; output pooled f32", "number of spatial axes is unknown"},
      {FIXED "my.Warp x -> a ; ReduceMax a [2,3] -> b keepdims=0 ; output b f32:1x6", "'?x?x?x?'"},
      {OPEN "Relu x -> y" POOLED, "note: input 'x' is ?x6x?x?; --input-shape can fix it"},
      {FIXED "Add x lost -> y" POOLED, "cannot infer the shape after tensor 'lost'"});
}

Test(onnx_shapes, a_type_that_nothing_gives_is_assumed_with_a_note) {
#define WARPED                                                                                     \
  "input x f16:1x6x8x10 ; my.Warp x -> a ; Relu a -> b ; MaxPool b -> y kernel_shape=[2,2]"
  EXPECT_EXAMPLES({WARPED, "--dtype f16 --layout nchw --shape '?x?x?x?' --name MaxPool\n"
                           "note: its type is assumed: the file does not say that my.Warp 'a' "
                           "(node 0) gives float16\n"});
  const char *known = layers_of(WARPED " ; Relu a -> c ; output c f32");
  cr_expect(contains(known, "--dtype f32") && !contains(known, "assumed"), "%s", known);
}

Test(onnx_shapes, stored_shapes_only_fill_gaps) {
  EXPECT_EXAMPLES({FIXED "my.Warp x -> y ; declare y f16:1x2x3x4" POOLED,
                   "--dtype f16 --layout nchw --shape 1x2x3x4 "},
                  {FIXED "Relu x -> y ; declare y f32:1x6x224x224" POOLED, "1x6x8x10 "},
                  {OPEN "Relu x -> y ; declare y f32:1x6x224x224" POOLED, "'?x6x?x?'"});
}

/* Gives the first `count` sizes of 2x6x?x9. */
static const char *with_input_shape(const char *notation, const char *input, size_t count) {
  int64_t sizes[] = {2, 6, PG_OPEN, 9};
  pg_input_shape shape = {input, {sizes, count}};
  return layers_with(onnx_model(notation), (pg_model_options){.input_shapes = {&shape, 1}});
}

Test(onnx_shapes, input_shape) {
  const char *two = OPEN "input z f32:1 ; Add x z -> y" POOLED;
  expect_text(with_input_shape(OPEN "Relu x -> y" POOLED, NULL, 4), "'2x6x?x9'");
  expect_text(with_input_shape("input y f32" POOLED, NULL, 4), "'2x6x?x9'");
  expect_text(with_input_shape(two, "x", 4), "'2x6x?x9'");
  expect_text(with_input_shape(two, NULL, 4), "'2x6x?x9'");
  expect_text(with_input_shape(OPEN "input z f32", NULL, 4), "error: --input-shape must name one");
  expect_text(with_input_shape(two, "w", 4), "no input 'w'; input 'x' is ?x6x?x?, input 'z'");
  expect_text(with_input_shape(two, "x", 3), "does not fit: input 'x' is ?x6x?x?");
  expect_text(with_input_shape(BATCHED, NULL, 4), "does not fit: input 'x' is ?x6x8x10");
}
