/* Results do not depend on flags that loosen floating point, which still hold for the user's code.
 */
#include "harness/batch.h"
#include "harness/property.h"
#include "harness/random_pool.h"
#include "support/files.h"

#include <criterion/criterion.h>

#define NHWC " --layout nhwc --shape 1x4x6x19"
#define NCHW " --shape 1x2x4x37"
#define QUANTISED_AVERAGE "--op avg --dtype i8 --quant-in 0.1,14 "

/* Each rests on something that such flags give up. */
static const char *const pools[] = {
    "--k 2 --dtype i8 --quant-in 0.05,3 --quant-out 0.04,-5 --layout nhwc --shape 1x8x8x32",
    "--like onnx " QUANTISED_AVERAGE "--k 2 --layout nhwc --shape 1x8x8x32",
    QUANTISED_AVERAGE "--rounding qdq --quant-out 0.3,1 --k 3 --s 2 --pad 1" NCHW,
    QUANTISED_AVERAGE "--rounding pytorch --k 2x7 --s 1 --pad same --shape 1x2x?x?",
    "--k 3 --s 2 --pad 1 --nan propagate" NCHW,
    "--k 2 --nan propagate --clamp -inf,6" NHWC,
    "--global --nan propagate --shape 1x3x5x9",
    "--k 2 --nan skip --clamp -3.4028235e38,3.4028235e38" NHWC,
    "--k 2 --nan skip --dtype f16 --clamp -65504,65504" NHWC,
    "--k 2 --nan skip --indices plane" NHWC,
    "--k 2 --nan propagate --indices plane --dtype bf16" NCHW,
    "--op avg --k 2 --nan propagate --dtype f16 --clamp 0,inf" NHWC,
    "--op l2 --k 2 --nan propagate --dtype bf16" NHWC,
    "--op avg --global --nan propagate --layout nhwc --shape 1x40x50x5",
};

enum { RANDOM_POOLS = 24 };

static void check_flags(const toolchain *row, const char *flags) {
  enter_scratch_folder();
  const toolchain tools = toolchain_with_flags(row, flags);
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(pools); i++) batch_add(&group, pools[i], "");
  rng source = property_source();
  for (size_t left = property_count(property_is_thorough() ? RANDOM_POOLS : 2); left > 0; left--) {
    pool_case spec = random_any_case(&source);
    if (left % 4 == 0) open_at_random(&source, &spec);
    batch_generate(&group, spec, "");
  }
  batch_verify(&group);
}

/* clang 19 takes -Ofast for these two, and warns of the name. */
#define FAST(row)                                                                                  \
  Test(random_fast_math, row) { check_flags(&toolchain_##row, "-O3 -ffast-math"); }
FAST(sse4)
FAST(sse4_nehalem)
FAST(avx2_clang)
FAST(avx512)
FAST(avx512_clang)
FAST(avx512vbmi)
FAST(neon)
FAST(neon_clang)
FAST(neon_v7)
FAST(neon_v7_clang)
FAST(hvx)
FAST(sve)
FAST(sve_clang)
FAST(wasm)
FAST(cortex_m4)
FAST(cortex_m4_clang)
FAST(cortex_m55)
FAST(cortex_m55_clang)

Test(random_fast_math, avx2) { check_flags(&toolchain_avx2, "-Ofast -mfma"); }
Test(random_fast_math, scalar) { check_flags(&toolchain_scalar, "-Ofast"); }
Test(random_fast_math, aie2) { check_flags(&toolchain_aie2, "-O1 -ffast-math"); }

Test(random_fast_math, rvv) {
  check_flags(&toolchain_rvv, "-O3 -ffast-math -fno-vectorize -fno-slp-vectorize");
}

Test(random_fast_math, scalar_clang) {
  toolchain tools = toolchain_avx2_clang;
  tools.target = "scalar";
  check_flags(&tools, "-O3 -ffast-math");
}

/* Under clang, these define no macro. */
Test(random_fast_math, unsafe_clang) {
  check_flags(&toolchain_avx2_clang, "-funsafe-math-optimizations");
}

Test(random_fast_math, unsafe) { check_flags(&toolchain_avx2, "-O2 -funsafe-math-optimizations"); }
Test(random_fast_math, x87) { check_flags(&toolchain_scalar, "-std=gnu99 -O2 -mfpmath=387"); }
Test(random_fast_math, x87_iso) { check_flags(&toolchain_scalar, "-O2 -mfpmath=387"); }

/* The user's code comes before the file and after it, and is optimised with it. */
static const char around[] =
    "#include <immintrin.h>\n"
    "#define POOLGEN_SELF_TEST_MAIN self_test\n"
    "#include \"test.c\"\n"
    "#if LOOSE && !defined(__FAST_MATH__)\n#error the flag is lost\n#endif\n"
    "__attribute__((noinline)) static int is_nan(float x) { return x != x; }\n"
    "int main(void) {\n"
    "  const volatile union { unsigned bits; float value; } nan = {0x7fc00000};\n"
    "  return is_nan(nan.value) == LOOSE ? 2 : self_test();\n"
    "}\n";

static void check_whole_program(const char *compiler, bool is_loose) {
  enter_scratch_folder();
  toolchain tools = toolchain_avx2;
  tools.compiler = compiler;
  toolchain_require(&tools);
  write_file("few.pools", format("%s\n%s\n%s\n%s\n", pools[0], pools[1], pools[5], pools[9]));
  poolgen_output("--target avx2 --pools few.pools --general-for max,f32,nhwc,rest --self-test "
                 "-o test.c");
  write_file("main.c", around);
  output_of(toolchain_build(&tools, format("-DLOOSE=%d main.c", is_loose), "", "program"));
  const outcome ran = toolchain_run(&tools, "program");
  cr_expect(ran.status == EXIT_DONE && contains(ran.out, "0 failed, 0 skipped"), "%s\n%s",
            describe(ran), ran.out);
}

Test(fast_math, whole_program) { check_whole_program("gcc -Ofast -flto", true); }
Test(fast_math, whole_program_cpp) { check_whole_program("g++ -x c++ -O1 -ffast-math", true); }
Test(fast_math, whole_program_x87) { check_whole_program("gcc -std=c99 -O1 -mfpmath=387", false); }

Test(fast_math, whole_program_clang) {
  check_whole_program("clang-19 -O3 -ffast-math -flto -fuse-ld=lld-19 -Qunused-arguments", true);
}
