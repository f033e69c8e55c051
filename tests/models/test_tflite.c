/* What becomes of TFLite's operators. */
#include "models/listing.h"
#include "models/tflite_shorthand.h"

TestSuite(tflite, .init = enter_scratch_folder);

static void verify_model(void) {
  batch group = batch_start(&toolchain_native);
  adopt_model(&group, MODEL);
  batch_verify(&group);
}

Test(tflite, pools_keep_their_axes_padding_and_activations) {
  WRITE(
      TENSORS(TENSOR("1x7x9x3"), TENSOR("?x?x?x?"), TENSOR("1x7x9x3", .type = INT8, 0.1F, -100),
              TENSOR("1x7x9x3", .type = UINT8, 0.4F, 128), TENSOR("1x7x9x3", .type = INT16, 0.001F),
              TENSOR("1x7x9x3", .type = INT8, 0.01F, -128), TENSOR("1x3x4x3", .type = INT8, 2, 5)),
      OPERATORS(OP(MAX_POOL_2D, "0", 1, "0,1,2,3,4,0"), OP(AVERAGE_POOL_2D, "0", 1, "1,2,2,2,2,1"),
                OP(L2_POOL_2D, "0", 1, "0,2,2,3,3,2"), OP(AVERAGE_POOL_2D, "2", 2, "1,2,2,2,2,3"),
                OP(MAX_POOL_2D, "3", 3, "1,2,2,2,2,2"), OP(AVERAGE_POOL_2D, "4", 4, "1,2,2,2,2,1"),
                OP(MAX_POOL_2D, "5", 5, "1,2,2,2,2,3"),
                OP(AVERAGE_POOL_2D, "2", 6, "1,2,2,2,2,1")));
#define TYPED(type) " --dtype " type " --layout nhwc --shape 1x7x9x3\n"
#define AVERAGE "--op avg --k 2x2 --s 2x2 --divisor valid "
  expect_listed(MODEL, "--op max --k 4x3 --s 2x1 --pad same --nan skip" TYPED("f32") AVERAGE
                "--nan propagate --clamp 0,inf" TYPED(
                    "f32") "--op l2 --k 3x3 --s 2x2 --pad same --l2 mean --divisor valid --nan "
                           "propagate --clamp -1,1" TYPED("f32") AVERAGE
                "--quant-in 0.1,-100 --clamp -100,-40" TYPED(
                    "i8") "--op max --k 2x2 --s 2x2 --clamp 125,131" TYPED("u8") AVERAGE
                "--quant-in 0.001,0 --clamp 0,32767" TYPED("i16") "--op max --k 2x2 --s 2x2" TYPED(
                    "i8") AVERAGE "--quant-in 0.1,-100 --clamp 5,127" TYPED("i8"));
  expect_text(poolgen("layers " MODEL).err, "(operator 7): its output is quantised unlike");
  verify_model();
}

Test(tflite, reductions_over_spatial_axes_are_pools) {
  WRITE(TENSORS(TENSOR("1x4x6x8", .type = INT8, 0.5F, 3), TENSOR("1x8", .type = INT8, 0.25F, -1),
                CONSTANT("2", "-2,1"), CONSTANT("1", "1"), CONSTANT("2", "3,2"),
                CONSTANT("1", "-1"), TENSOR("2x9x8"), TENSOR("2x8"), CONSTANT("3", "1,2,3"),
                TENSOR("1x2x3x4x5"), TENSOR("1x4x6", .type = INT8, 0.5F, 3)),
        OPERATORS(OP(MEAN, "0,2", 1, NULL), OP(MEAN, "0,2", 0, "1"), OP(MEAN, "0,3", 1, NULL),
                  OP(REDUCE_MAX, "0,4", 0, NULL), OP(REDUCE_MAX, "6,3", 7, NULL),
                  OP(MEAN, "9,8", 7, NULL), OP(MEAN, "0,5", 10, NULL)));
#define BYTES " --rounding tflite-mean --dtype i8 --layout nhwc --shape 1x4x6x8\n"
  expect_listed(
      MODEL, "--op avg --global --divisor valid --quant-in 0.5,3 --quant-out 0.25,-1" BYTES
             "--op avg --global --divisor valid --quant-in 0.5,3" BYTES
             "--op avg --k 4x1 --s 4x1 --divisor valid --quant-in 0.5,3 --quant-out 0.25,-1" BYTES
             "--op max --global --dtype i8 --layout nchw --shape 1x4x6x8\n"
             "--op max --global --nan skip --dtype f32 --layout nhwc --shape 2x9x8\n"
             "--op avg --global --divisor valid --nan propagate --dtype f32 --layout nhwc --shape "
             "1x2x3x4x5\n");
  expect_text(poolgen("layers " MODEL).err, "not pooling: MEAN (operator 6)\n");
  verify_model();
  expect_text(listed(MODEL " --rounding scaled"), "0.25,-1 --rounding scaled ");
  EXPECT_BAD_INPUT("--model " MODEL " --rounding tflite", "(operator 0)", "--rounding tflite");
}

Test(tflite, either_field_gives_the_operator_in_any_subgraph) {
  const tflite_graph graphs[] = {
      {TENSORS(TENSOR("1x4x4x1")),
       OPERATORS(OP(RELU, "0", 0, NULL), OP(MAX_POOL_2D, "0", 0, TWO_BY_TWO))},
      {TENSORS(TENSOR("?x6x6x2", .name = "state"), TENSOR("?x3x3x2")),
       OPERATORS(OP(MAX_POOL_2D, "0", 1, TWO_BY_TWO))}};
  const tflite_form forms[] = {{.only_old_codes = true}, {.only_new_codes = true}, {0}};
  for (size_t i = 0; i < COUNT(forms); i++) {
    write_tflite_graphs(MODEL, graphs, COUNT(graphs), forms[i]);
    cr_expect_str_eq(poolgen_allowing_notes("layers " MODEL),
                     "# MAX_POOL_2D (operator 1)\n"
                     "--op max --k 2x2 --s 2x2 --nan skip --dtype f32 --layout nhwc --shape "
                     "1x4x4x1 --name pool1\n"
                     "# MAX_POOL_2D (operator 0 of subgraph 1)\n"
                     "# Note: its shape is open: input 'state' is ?x6x6x2\n"
                     "--op max --k 2x2 --s 2x2 --nan skip --dtype f32 --layout nhwc --shape "
                     "'?x6x6x2' --name pool2\n");
  }
}

Test(tflite, what_no_pool_expresses_is_reported_and_the_rest_comes_out) {
  WRITE(TENSORS(TENSOR("1x4x4x2", .name = "kept"), TENSOR("1x4x4x2", .type = INT32, .name = "wide"),
                TENSOR("1x4x4x2", .type = INT8, 0.5F, .per_channel = true),
                TENSOR("1x4x4x2", .type = INT8, 0.5F), TENSOR("1x4x4x2", .type = INT8),
                CONSTANT("2", "1,2"), TENSOR("1x0x4x2"), TENSOR("1x4x4x2", .type = INT8, -1)),
        OPERATORS(OP(MAX_POOL_2D, "1", 1, TWO_BY_TWO), OP(MAX_POOL_2D, "2", 2, TWO_BY_TWO),
                  OP(L2_POOL_2D, "3", 3, TWO_BY_TWO), OP(MAX_POOL_2D, "0", 0, "1,2,2,2,2,4"),
                  OP(MAX_POOL_2D, "0", 0, "1,0,2,2,2"), OP(MAX_POOL_2D, "0", 0, "1,1,1,5,2"),
                  OP(MAX_POOL_2D, "0", 0, NULL), OP(MAX_POOL_2D, "0", 3, TWO_BY_TWO),
                  OP(MEAN, "0,1", 0, NULL), OP(MEAN, "4,5", 4, NULL),
                  OP(REDUCE_MAX, "3,5", 4, NULL),
                  OP(CUSTOM, "0", 0, NULL, "MaxPoolingWithArgmax2D"),
                  OP(STABLEHLO_REDUCE_WINDOW, "0", 0, NULL), OP(MAX_POOL_2D, "6", 6, TWO_BY_TWO),
                  OP(MAX_POOL_2D, "7", 7, TWO_BY_TWO), OP(MAX_POOL_2D, "-1", 0, TWO_BY_TWO),
                  OP(CUSTOM, "0", 0, NULL, "MaxUnpooling2D"), OP(MAX_POOL_2D, "0", 0, TWO_BY_TWO)));
  static const char *const reasons[] = {
      "int32",         "one scale",      "quantised L2",
      "activation",    "--s 2x0",        "exceeds the padded input in width",
      "no window",     "differ in type", "axes",
      "no scale",      "TFLite refuses", "custom",
      "no window",     "empty",          "the scale must be",
      "lacks an input"};
  const words lines = split(listed(MODEL), "\n");
  cr_assert_eq(lines.count, 1 + COUNT(reasons));
  for (size_t i = 0; i < COUNT(reasons); i++) {
    expect_text(lines.items[1 + i], format("operator %zu: ", i));
    expect_text(lines.items[1 + i], reasons[i]);
  }
  static const char *const commands[] = {"layers", "check --model", "--model"};
  for (size_t i = 0; i < COUNT(commands); i++) {
    const outcome result = poolgen(format("%s " MODEL, commands[i]));
    cr_expect_eq(result.status, EXIT_DONE, "%s", describe(result));
    expect_text(result.err, "left out MAX_POOL_2D 'wide' (operator 0): poolgen has no tensors of");
    expect_text(result.out, "--name pool17_kept");
  }
  verify_model();
}

/* Returns the shapes of the pools, with a space after each. */
static const char *shapes(const char *arguments) {
  const words flags = split(listed(format(MODEL " %s", arguments)), " \n'");
  const char *found = "";
  for (size_t i = 1; i < flags.count; i++) {
    if (starts_with(flags.items[i - 1], "--shape")) found = format("%s%s ", found, flags.items[i]);
  }
  return found;
}

Test(tflite, open_sizes_follow_from_the_input) {
#define ANY TENSOR("?x?x?x8")
  WRITE(TENSORS(TENSOR("?x?x?x3", .name = "image"), TENSOR("8x3x5x3"), ANY, ANY,
                CONSTANT("4x2", "0,0,1,2,3,4,0,0"), ANY, ANY, ANY, CONSTANT("2", "1,2"),
                TENSOR("?x1x1x8"), ANY, CONSTANT("4", "0,2,1,3"), ANY, TENSOR("?x2x2x2"), ANY,
                TENSOR("?x?x?x8", .name = "picked"), ANY, TENSOR("1x3x5x8"),
                CONSTANT("4", "-1,2,2,2")),
        OPERATORS(OP(CONV_2D, "0,1,-1", 2, "1,1,2,0,2,1"), OP(MAX_POOL_2D, "2", 3, "0,2,2,3,3"),
                  OP(PAD, "3,4", 5, NULL), OP(DEPTHWISE_CONV_2D, "5,17", 6, "1,1,1,1,0,1,2"),
                  OP(CONCATENATION, "6,6", 7, "-3"), OP(MEAN, "7,8", 9, "1"),
                  OP(ADD, "9,7", 10, NULL), OP(TRANSPOSE, "10,11", 12, NULL),
                  OP(MAX_POOL_2D, "12", 14, TWO_BY_TWO), OP(RESHAPE, "14,18", 13, NULL),
                  OP(MAX_POOL_2D, "13", 13, TWO_BY_TWO), OP(CUSTOM, "12", 15, NULL, "Pick"),
                  OP(RELU, "15", 16, NULL), OP(MAX_POOL_2D, "16", 16, TWO_BY_TWO)));
  cr_expect_str_eq(shapes(""), "1x?x?x8 1x?x?x8 1x?x?x8 ?x2x2x2 ?x?x?x8 ");
  expect_text(poolgen("layers " MODEL).err, "input 'image' is ?x?x?x3; --input-shape can fix it");
  /* 32x40, then 15x32, 8x16, 11x23, 7x19, 14x19, 19x14 and 9x7. */
  static const char fixed[] = "2x15x32x8 2x14x19x8 2x19x14x8 126x2x2x2 ?x?x?x8 ";
  cr_expect_str_eq(shapes("--input-shape 2x32x40x3"), fixed);
  cr_expect_str_eq(shapes("--input-shape 'image=(2, 32, 40, ?)'"), fixed);
  cr_expect_str_eq(shapes("--input-shape image:2x32x40x3"), fixed);
  expect_text(
      poolgen("layers " MODEL " --input-shape 2x32x40x3").out,
      "# Note: its shape is open: poolgen cannot tell the sizes after 'picked' (operator 11, ");
  EXPECT_BAD_INPUT("--model " MODEL " --input-shape 2x32x40x4", "'image'", "?x?x?x3");
  EXPECT_BAD_INPUT("--model " MODEL " --input-shape 2x32", "'image'", "?x?x?x3");
  EXPECT_BAD_INPUT("--model " MODEL " --input-shape other=1 --input-shape 1x8x8x3",
                   "no input 'other'", "'image'");
  EXPECT_BAD_INPUT("--model " MODEL " --input-shape 0x8x8x3", "--input-shape 0x8x8x3", "too small");
  EXPECT_BAD_INPUT("--model " MODEL " --input-shape '(None, 8, 8, 3)'", "write ?");
}

/* Each operator feeds a pool, and its result's sizes are all open in the file. */
Test(tflite, the_stored_batch_passes_through_slices_blocks_and_products) {
#define OPEN_RESULT(kind, inputs, result, options)                                                 \
  OP(kind, inputs, result, options), OP(MAX_POOL_2D, #result, 1, "1,1,1,1,1")
  WRITE(TENSORS(TENSOR("?x6x10x8"), ANY, CONSTANT("1", "-3"), ANY, CONSTANT("2", "2,3"),
                CONSTANT("2x2", "1,1,2,0"), ANY, ANY, CONSTANT("4", "5,1,-7,0"),
                CONSTANT("4", "0,99,-2,8"), CONSTANT("4", "1,2,1,1"), ANY, TENSOR("?x12x20x8"),
                TENSOR("8x240"), TENSOR("?x8"), TENSOR("?x1x1x8"), ANY, TENSOR("?x6x10x8"),
                CONSTANT("4", "1,12,20,8"), TENSOR("8x8")),
        OPERATORS(OPEN_RESULT(SPLIT, "2,0", 3, "1"),
                  OPEN_RESULT(SPACE_TO_BATCH_ND, "0,4,5", 6, NULL),
                  OPEN_RESULT(BATCH_TO_SPACE_ND, "6,4,5", 7, NULL),
                  OPEN_RESULT(STRIDED_SLICE, "0,8,9,10", 11, "1,1"),
                  OPEN_RESULT(TRANSPOSE_CONV, "18,13,0", 12, NULL),
                  OP(FULLY_CONNECTED, "0,13", 14, NULL), OPEN_RESULT(RESHAPE, "14", 15, NULL),
                  OPEN_RESULT(STRIDED_SLICE, "0,8,9,10", 16, "1,1,0,0,2"),
                  OPEN_RESULT(BATCH_MATMUL, "0,19", 17, NULL)));
  cr_expect_str_eq(shapes(""),
                   "1x6x10x8 6x4x4x8 1x6x10x8 1x3x5x8 1x12x20x8 2x1x1x8 ?x?x?x8 1x6x10x8 ");
}
