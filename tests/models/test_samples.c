/* Public models, from many exporters, give the layers that their own list of sources records. */
#include "models/listing.h"
#include "support/skip.h"

#include <stdlib.h>
#include <string.h>

TestSuite(sample_models, .init = enter_scratch_folder);

/* Each layer is its node's number, and then parts of its flags, with | between them. */
typedef struct {
  const char *file, *common, *layers;
} sample;

#define TFLITE_I8 "--dtype i8 --layout nhwc"
#define ONNX_F32 "--dtype f32 --layout nchw"
#define ONNX_I8 "--dtype i8 --layout nchw"
#define MAX_2 "|--op max --k 2x2 --s 2x2 --d|"
#define AVG_2 "|--op avg --k 2x2 --s 2x2 --divisor valid|"
#define MAX_3 "|--op max --k 3x3 --s 2x2 --d|"
#define MAX_3_PADDED "|--op max --k 3x3 --s 2x2 --pad 1,1,1,1 --d|"
#define AVG_3_PADDED "|--op avg --k 3x3 --s 2x2 --pad 1,1,1,1 --divisor valid|"
#define MAX_3_DENSE "|--op max --k 3x3 --s 1x1 --pad 1,1,1,1 --d|"

static const sample samples[] = {
    {"kws_int8.tflite", TFLITE_I8, "9|--op avg --k 25x5 --s 25x5 --divisor valid| 1x25x5x64 "},
    {"resnet8_int8.tflite", TFLITE_I8, "12|--op avg --k 8x8 --s 8x8 --divisor valid| 1x8x8x64 "},
    {"mnist_mean_int8.tflite", TFLITE_I8,
     "4|--op avg --global|-in 0.114268|-out 0.020505|--rounding tflite-mean| 1x7x7x32 "},
    {"mcunet_detection_int8.tflite", TFLITE_I8, "50" MAX_2 " 1x16x20x16 ;62" MAX_2 " 1x8x10x32 "},
    {"magic_wand_f32.tflite", "--nan skip --dtype f32 --layout nhwc",
     "1|--op max --k 3x3 --s 3x3 --nan| 1x128x3x8 ;3|--op max --k 3x1 --s 3x1 --pad same | "
     "1x42x1x16 "},
    {"microkws_int8.tflite", TFLITE_I8,
     "2" MAX_2 " 1x49x40x16 ;4" AVG_2 " 1x24x20x12 ;6" AVG_2 " 1x12x10x16 "},
    {"microkws_tf2onnx_f32.onnx", ONNX_F32,
     "3" MAX_2 " 1x16x49x40 ;6" AVG_2 " 1x12x24x20 ;9" AVG_2 " 1x16x12x10 "},
    {"microkws_qdq.onnx", ONNX_I8,
     "18" MAX_2 "'?x16x49x40';24" AVG_2 "-128 --rounding ort|'?x12x24x20';"
     "30" AVG_2 "-128 --rounding ort|'?x16x12x10'"},
    {"microkws_qoperator.onnx", ONNX_I8,
     "3" MAX_2 " 1x16x49x40 ;5" AVG_2 "-in 0.083405|-out 0.066447|--rounding ort| 1x12x24x20 ;"
     "7" AVG_2 "-in 0.013509|-out 0.007293|--rounding ort| 1x16x12x10 "},
    {"mnist_cntk_opset8.onnx", ONNX_F32,
     "4" MAX_2 " 1x8x28x28 ;8|--op max --k 3x3 --s 3x3 --d| 1x16x14x14 "},
    {"yunet_s_dynamic.onnx", ONNX_F32,
     "5" MAX_2 "'?x16x?x?';18" MAX_2 "'?x64x?x?';25" MAX_2 "'?x64x?x?';32" MAX_2 "'?x64x?x?'"},
    {"light_squeezenet.onnx", ONNX_F32,
     "41" MAX_3 " 1x64x111x111 ;56" MAX_3 " 1x128x55x55 ;71" MAX_3 " 1x256x27x27 ;"
     "103|--op avg --global| 1x1000x13x13 "},
    {"light_shufflenet.onnx", ONNX_F32,
     "246" MAX_3_PADDED " 1x24x112x112 ;257" AVG_3_PADDED " 1x24x56x56 ;"
     "306" AVG_3_PADDED " 1x136x28x28 ;403" AVG_3_PADDED " 1x272x14x14 ;"
     "442|--op avg --k 7x7 | 1x544x7x7 "},
    {"light_inception_v1.onnx", ONNX_F32,
     "95" MAX_3 " 1x64x112x112 ;102" MAX_3 " 1x192x55x55 ;113" MAX_3_DENSE "x27x27 ;"
     "127" MAX_3_DENSE "x27x27 ;131" MAX_3 " 1x480x27x27 ;142" MAX_3_DENSE "x13x13 ;"
     "156" MAX_3_DENSE "x13x13 ;170" MAX_3_DENSE "x13x13 ;184" MAX_3_DENSE "x13x13 ;"
     "198" MAX_3_DENSE "x13x13 ;202" MAX_3 " 1x832x13x13 ;213" MAX_3_DENSE "x6x6 ;"
     "227" MAX_3_DENSE "x6x6 ;231|--op avg --k 7x7 |--pad 0,0,1,1 --divisor valid| 1x1024x6x6 "},
    {"resnet18_no_weights.onnx", ONNX_F32,
     "2" MAX_3_PADDED " 1x64x112x112 ;46|--op avg --global| 1x512x7x7 "},
};

/* Returns a quoted path. */
static const char *sample_path(const char *file) {
  const char *folder = getenv("POOLGEN_MODELS");
  const char *path = format("%s/%s", folder ? folder : PROJECT_ROOT "/../shared/models", file);
  if (!file_exists(path)) skip_test("no sample models; set POOLGEN_MODELS to their folder");
  return format("'%s'", path);
}

Test(sample_models, give_the_recorded_layers) {
  for (const sample *s = samples; s < samples + COUNT(samples); s++) {
    const cJSON *document = layers_json(sample_path(s->file));
    const cJSON *pools = cJSON_GetObjectItem(document, "pools");
    const words layers = split(s->layers, ";");
    cr_assert_eq(cJSON_GetArraySize(pools), (int)layers.count, "%s", s->file);
    cr_expect_eq(cJSON_GetArraySize(cJSON_GetObjectItem(document, "left_out")), 0, "%s", s->file);
    for (size_t i = 0; i < layers.count; i++) {
      const cJSON *pool = cJSON_GetArrayItem(pools, (int)i);
      const words parts = split(layers.items[i], "|");
      cr_expect_str_eq(strchr(string_of(pool, "place"), ' ') + 1, parts.items[0], "%s", s->file);
      expect_text(string_of(pool, "flags"), s->common);
      for (size_t j = 1; j < parts.count; j++)
        expect_text(string_of(pool, "flags"), parts.items[j]);
    }
  }
}

Test(sample_models, take_an_input_shape) {
  const char *yunet =
      listed(format("%s --input-shape 1x3x64x96", sample_path("yunet_s_dynamic.onnx")));
  expect_text(yunet, "--shape 1x16x32x48\n");
  expect_text(yunet, "--shape 1x64x4x6\n");
  const char *kws = sample_path("microkws_int8.tflite");
  expect_text(listed(format("%s --input-shape 8x?", kws)), "--shape 8x12x10x16\n");
  expect_text(listed(format("%s --input-shape ?x?", kws)), "--shape '?x12x10x16'\n");
}

TestSuite(sample_kernels, .init = enter_scratch_folder);

static void verify_samples(const char *extension) {
  batch group = batch_start(&toolchain_native);
  for (const sample *s = samples; s < samples + COUNT(samples); s++) {
    if (contains(s->file, extension)) adopt_model(&group, sample_path(s->file));
  }
  batch_verify(&group);
}

Test(sample_kernels, tflite) { verify_samples(".tflite"); }
Test(sample_kernels, onnx) { verify_samples(".onnx"); }
