/* Each instruction set gets vector code in both layouts, for each kind of pool, which builds
 * without a warning as C99 and as C++, and is right. */
#include "harness/batch.h"
#include "harness/property.h"
#include "support/files.h"

#include <criterion/criterion.h>

#define NHWC_AVERAGE(flags) ("--op avg --layout nhwc " flags)

static const char *const pools[] = {
    "--k 3 --s 2 --pad 1 --clamp 0,6 --layout nhwc --shape 1x7x7x35",
    "--k 2 --layout nhwc --dtype i8 --shape 1x6x6x70",
    "--op avg --k 2 --layout nhwc --shape 1x6x6x19",
    "--op avg --k 3 --s 1 --pad same --dtype u8 --layout nhwc --shape '1x?x?x36'",
    "--op avg --global --dtype i8 --layout nhwc --shape 1x7x7x40",
    "--k 2 --shape 1x2x6x70",
    "--k 3 --s 2 --ceil --dtype u8 --shape 1x2x8x140",
    "--op avg --k 3 --s 1 --pad 1 --shape 1x2x5x37",
    "--op avg --k 5 --s 1 --dtype i8 --shape 1x2x8x70",
    "--op avg --k 2 --dtype i8 --shape 1x4x16x132",
    "--k 2x2x2 --dtype i8 --shape 1x2x4x4x70",
    "--adaptive 2x3 --dtype u8 --shape 1x2x5x101",
    "--op avg --adaptive 2x2x3 --layout nhwc --shape 1x3x6x5x19",
    "--op avg --global --dtype u8 --clamp 9,200 --shape 1x17x8x9",
    "--op l2 --k 2 --dtype f16 --layout nhwc --shape 1x2x6x19",
    "--global --clamp 0,6 --dtype f16 --layout nhwc --shape 1x2x2x35",
    "--global --nan skip --indices plane --layout nhwc --shape 1x7x7x32",
    "--k 2 --dtype i16 --layout nhwc --shape 1x2x4x35",
    "--op l2 --k 3 --s 2 --layout nhwc --shape 1x7x7x35",
    "--op l2 --l2 mean --k 2 --shape 1x2x6x70",
    "--adaptive 3 --shape 1x9x8x101",
    "--adaptive 3 --dtype u8 --layout nhwc --shape 1x8x8x70",
    "--k 3 --s 2 --pad 1 --dtype i8 --shape 1x2x280",
    "--op avg --k 3 --layout nhwc --shape 1x9x35",
    "--k 2 --dtype i8 --layout nhwc --shape 1x4x4x4x70",
    "--k 2 --indices plane --layout nhwc --shape 1x4x4x35",
    "--k 3 --s 2 --indices tensor --shape 1x2x5x71",
    "--k 2 --indices tensor-colmajor --dtype i8 --layout nhwc --shape 1x4x4x35",
    "--adaptive 2x3 --indices plane --nan propagate --shape 1x2x9x101",
    "--global --indices tensor-colmajor --dtype i16 --shape 1x2x5x140",
    "--op avg --k 3 --s 1 --pad 1 --dtype i8 --rounding tflite-mean --shape '1x2x?x?'",
    NHWC_AVERAGE("--global --dtype i8 --rounding tflite-mean --shape 1x7x7x16"),
    "--op avg --k 2 --dtype f16 --layout nhwc --shape 1x4x4x35",
    "--k 2 --dtype f16 --shape 1x2x4x70",
    "--k 2 --dtype bf16 --layout nhwc --shape 1x4x4x35",
    "--op avg --k 3 --s 1 --dtype bf16 --shape 1x2x5x70",
    "--k 2 --dtype i16 --shape 1x2x4x140",
    "--op avg --k 3 --dtype i16 --layout nhwc --shape 1x6x6x35",
    "--k 3 --s 2 --nan propagate --shape 1x2x5x71",
    "--k 2 --nan propagate --clamp 0,6 --layout nhwc --shape 1x4x4x35",
    "--k 2 --nan skip --shape 1x2x4x70",
    "--k 2 --nan skip --layout nhwc --shape 1x4x4x35",
    "--k 2 --dtype u8 --quant-out 0.7,9 --layout nhwc --shape 1x4x4x70",
    "--k 2 --dtype i8 --quant-out 0.7,9 --shape 1x2x4x140",
    "--op avg --global --dtype u8 --quant-out 0.7,9 --layout nhwc --shape 1x7x7x70",
    "--op avg --k 2 --dtype i8 --quant-out 0.7,9 --shape 1x2x4x140",
    "--op avg --global --dtype i8 --quant-out 0.7,9 --like tflite --shape 1x7x7x70",
    "--op avg --k 3 --dtype u8 --quant-in 0.1,9 --rounding ort --layout nhwc --shape 1x6x6x35",
    "--op avg --k 2 --dtype i8 --quant-in 0.1,9 --rounding qdq --shape 1x2x4x140",
    NHWC_AVERAGE("--k 3 --pad 1 --divisor padded --dtype i8 --quant-in 1,9 --shape 1x6x6x70"),
};

/* The banner names each kernel, and owns up to those of scalar code. */
static bool has_vector_kernel(const char *source) {
  const words banner = split(source, " *\n");
  size_t kernels = 0;
  size_t scalar = 0;
  for (size_t i = 0; i + 2 < banner.count && !starts_with(banner.items[i], "#"); i++) {
    const char *phrase =
        format("%s %s %s", banner.items[i], banner.items[i + 1], banner.items[i + 2]);
    kernels += starts_with(phrase, "Kernel ");
    scalar += starts_with(phrase, "is scalar code");
  }
  return kernels > scalar;
}

/* An instruction set, and the pools that may be scalar code on it. */
typedef struct {
  size_t compilers;
  const char *lacks; /* Parts of their flags, between commas. */
} instruction_set;

static bool may_be_scalar(instruction_set set, const pool_case *spec) {
  const words parts = split(set.lacks, ",");
  bool found = false;
  for (size_t i = 0; i < parts.count; i++) found |= contains(pool_case_flags(spec), parts.items[i]);
  return found;
}

/* The tests of an instruction set, two for each compiler, take the pools in turn. */
static void check_pools(const toolchain *row, const char *flags, instruction_set set, size_t turn) {
  enter_scratch_folder();
  const toolchain tools = toolchain_with_flags(row, format("%s -pedantic", flags));
  batch group = batch_start(&tools);
  const size_t step = property_is_thorough() ? 1 : 2 * set.compilers;
  for (size_t i = turn % step; i < COUNT(pools); i += step) {
    const pool_case spec = pool_case_parse(pools[i]);
    const kernel *subject = batch_generate(&group, spec, "");
    cr_assert_not_null(subject);
    cr_expect(has_vector_kernel(read_file(subject->file)) || may_be_scalar(set, &spec),
              "%s should be vector code", subject->origin);
  }
  batch_verify(&group);
}

Test(vector_code, is_told_from_scalar_code, .init = enter_scratch_folder) {
  batch group = batch_start(&toolchain_cortex_m4);
  const kernel *floats = batch_generate(&group, pool_case_parse(pools[0]), "");
  cr_expect_not(has_vector_kernel(read_file(floats->file)));
  batch_verify(&group);
}

/* Some of gcc's warnings come only with optimisation, and none of clang's. */
#define WITH_GCC(row, set)                                                                         \
  Test(vector_code, row) { check_pools(&toolchain_##row, "-O2", set, 0); }                         \
  Test(vector_code_cpp, row) { check_pools(&toolchain_##row, "-O1 -x c++ -std=c++11", set, 1); }
#define WITH_CLANG(row, set)                                                                       \
  Test(vector_code, row) { check_pools(&toolchain_##row, "-O2", set, 2); }                         \
  Test(vector_code_cpp, row) { check_pools(&toolchain_##row, "-O0 -x c++ -std=c++20", set, 3); }

static const instruction_set complete = {2, ""}, clang_only = {1, ""};
static const instruction_set dsp = {2, "f32,f16,--indices,--quant-out,--rounding"};
/* Its sums of floats would go lane by lane. It takes as few pools as if it had two compilers. */
static const instruction_set hexagon = {2, "f32,f16"};
/* It has no shuffles, and scalar code is estimated faster than gathers for these two. */
static const instruction_set helium = {
    2, "--indices tensor --dtype f32 --layout nchw,skip --dtype f32 --layout nchw"};

WITH_GCC(sse4, complete)
WITH_CLANG(sse4_nehalem, complete)
WITH_GCC(avx2, complete)
WITH_CLANG(avx2_clang, complete)
WITH_GCC(avx512, complete)
WITH_CLANG(avx512_clang, complete)
WITH_GCC(avx512vbmi, complete)
WITH_CLANG(avx512vbmi_clang, complete)
WITH_GCC(neon, complete)
WITH_CLANG(neon_clang, complete)
WITH_GCC(neon_v7, complete)
WITH_CLANG(neon_v7_clang, complete)
WITH_CLANG(hvx, hexagon)
WITH_GCC(sve, complete)
WITH_CLANG(sve_clang, complete)
WITH_CLANG(rvv, clang_only)
WITH_CLANG(wasm, clang_only)
WITH_GCC(cortex_m4, dsp)
WITH_CLANG(cortex_m4_clang, dsp)
WITH_GCC(cortex_m55, helium)
WITH_CLANG(cortex_m55_clang, helium)
