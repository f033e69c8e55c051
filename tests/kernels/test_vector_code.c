/* Each instruction set gets vector code in both layouts, for maxima and averages, which builds
 * without a warning as C99 and as C++, and is right. */
#include "kernels/batch.h"
#include "support/files.h"

#include <criterion/criterion.h>

static const char *const pools[] = {
    "--k 3 --s 2 --pad 1 --clamp 0,6 --layout nhwc --shape 1x7x7x35",
    "--k 2 --layout nhwc --dtype i8 --shape 1x6x6x70",
    "--op l2 --k 2 --dtype f16 --layout nhwc --shape 1x2x6x19",
    "--global --clamp 0,6 --dtype f16 --layout nhwc --shape 1x2x2x35",
    "--global --nan skip --indices plane --layout nhwc --shape 1x7x7x32",
    "--k 2 --dtype i16 --layout nhwc --shape 1x2x4x35",
    "--op avg --k 3 --s 1 --pad same --dtype u8 --layout nhwc --shape '1x?x?x36'",
    "--op avg --global --dtype i8 --layout nhwc --shape 1x7x7x40",
    "--k 2 --shape 1x2x6x70",
    "--k 3 --s 2 --ceil --dtype u8 --shape 1x2x8x140",
    "--op avg --k 3 --s 1 --pad 1 --dtype bf16 --shape 1x2x5x37",
    "--op avg --k 5 --s 1 --dtype i8 --shape 1x2x8x70",
    "--op avg --k 2 --dtype i8 --shape 1x4x16x132",
    "--k 2x2x2 --dtype i8 --shape 1x2x4x4x70",
    "--op avg --adaptive 2x3 --dtype u8 --shape 1x2x9x101",
    "--op avg --adaptive 2x2x3 --layout nhwc --shape 1x3x6x5x19",
    "--op avg --global --dtype u8 --clamp 9,200 --shape 1x17x8x9",
    "--op avg --global --dtype i8 --rounding scaled --quant-out 0.3,5 --layout nhwc"
    " --shape 1x5x5x32",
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

static bool uses_floats(const ref_pool *pool) {
  return ref_is_float(pool->dtype) || pool->rounding == REF_SCALED;
}

static void check_pools(const toolchain *row, const char *flags, bool has_floats) {
  enter_scratch_folder();
  const toolchain tools = toolchain_with_flags(row, format("%s -pedantic", flags));
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(pools); i++) {
    const pool_case spec = pool_case_parse(pools[i]);
    const kernel *subject = batch_generate(&group, spec, "");
    cr_assert_not_null(subject);
    const bool expected = has_floats || !uses_floats(&spec.pool);
    cr_expect_eq(has_vector_kernel(read_file(subject->file)), expected, "%s should be %s code",
                 subject->origin, expected ? "vector" : "scalar");
  }
  batch_verify(&group);
}

/* Some of gcc's warnings come only with optimisation, and none of clang's. */
#define WITH_GCC(row, has_floats)                                                                  \
  Test(vector_code, row) { check_pools(&toolchain_##row, "-O2", has_floats); }                     \
  Test(vector_code_cpp, row) { check_pools(&toolchain_##row, "-O1 -x c++ -std=c++11", has_floats); }
#define WITH_CLANG(row, has_floats)                                                                \
  Test(vector_code, row) { check_pools(&toolchain_##row, "-O2", has_floats); }                     \
  Test(vector_code_cpp, row) { check_pools(&toolchain_##row, "-O0 -x c++ -std=c++20", has_floats); }

WITH_GCC(sse4, true)
WITH_CLANG(sse4_nehalem, true)
WITH_GCC(avx2, true)
WITH_CLANG(avx2_clang, true)
WITH_GCC(avx512, true)
WITH_CLANG(avx512_clang, true)
WITH_GCC(neon, true)
WITH_CLANG(neon_clang, true)
WITH_GCC(sve, true)
WITH_CLANG(sve_clang, true)
WITH_CLANG(rvv, true)
WITH_CLANG(wasm, true)
WITH_GCC(cortex_m4, false)
WITH_CLANG(cortex_m4_clang, false)
WITH_GCC(cortex_m55, true)
WITH_CLANG(cortex_m55_clang, true)
