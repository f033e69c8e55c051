/* Indices where random pools do not reach: in global windows, and beyond 32 bits. */
#include "kernels/batch.h"
#include "kernels/property.h"
#include "support/files.h"
#include "support/skip.h"

#include <criterion/criterion.h>

TestSuite(indices, .init = enter_scratch_folder);

Test(indices, are_found_in_whole_planes) {
  static const char *const pools[] = {
      "--global --indices plane --nan propagate --shape '?x?x?x?'",
      "--global --indices tensor --nan skip --dtype f16 --shape 2x5x7x7",
      "--k 2x9 --indices plane --dtype i8 --shape 1x3x6x9",
  };
  rng source = property_source();
  batch group = batch_start(&toolchain_avx2);
  for (size_t i = 0; i < COUNT(pools); i++) {
    kernel *subject = batch_generate_forced(&group, pool_case_parse(pools[i]), "", "planes_search");
    cr_assert_not_null(subject, "%s", pools[i]);
    kernel_try_variety(subject, &source);
  }
  batch_verify(&group);
}

/* Long strides leave most of the 8 GB untouched. All of it is zero, but for the tap below and to
 * the right of each window's first. */
static const char large_program[] =
    "#define _DEFAULT_SOURCE\n"
    "#include <sys/mman.h>\n"
    "#include \"pool.c\"\n"
    "static uint8_t out[C * OH * OW];\n"
    "static int64_t indices[C * OH * OW];\n"
    "#define AT(c, y, x, h, w) \\\n"
    "  (NHWC ? ((y) * (w) + (x)) * C + (c) : ((c) * (h) + (y)) * (w) + (x))\n"
    "#define EACH for (int64_t c = 0; c < C; c++) for (int64_t y = 0; y < OH; y++) \\\n"
    "  for (int64_t x = 0; x < OW; x++)\n"
    "int main(void) {\n"
    "  uint8_t *in = mmap(NULL, (size_t)C * H * W, PROT_READ | PROT_WRITE,\n"
    "                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);\n"
    "  if (in == MAP_FAILED) return 77;\n"
    "  EACH in[AT(c, y * (H / OH) + 1, x * (W / OW) + 1, H, W)] = 1;\n"
    "  pool(in, out, indices);\n"
    "  EACH {\n"
    "    if (indices[AT(c, y, x, OH, OW)] != (c * H + y * (H / OH) + 1) * W + x * (W / OW) + 1)\n"
    "      return 1;\n"
    "  }\n"
    "  return 0;\n"
    "}\n";

Test(indices, pass_32_bits) {
  static const struct {
    const char *flags;
    int is_nhwc;
  } cases[] = {{"--shape 1x8x33554432x32 --kernel turns", 0},
               {"--shape 1x33554432x32x8 --layout nhwc --kernel u8i32x8", 1},
               {"--shape 1x8x33554432x32 --kernel channels", 0}};
  toolchain_require(&toolchain_avx2);
  write_file("large.c", large_program);
  for (size_t i = 0; i < COUNT(cases); i++) {
    write_file("pool.c", poolgen_output(format(
                             "--target avx2 --dtype u8 --k 2 --s 8388608x2 --indices tensor %s",
                             cases[i].flags)));
    const outcome built = toolchain_compile(
        &toolchain_avx2,
        format("-O0 -DC=8 -DH=33554432 -DW=32 -DOH=4 -DOW=16 -DNHWC=%d large.c -o large",
               cases[i].is_nhwc));
    cr_assert_eq(built.status, EXIT_DONE, "%s", describe(built));
    const outcome ran = toolchain_run(&toolchain_avx2, "large");
    if (ran.status == 77) skip_test("8 GB of addresses cannot be reserved");
    cr_expect_eq(ran.status, EXIT_DONE, "%s: %s", cases[i].flags, describe(ran));
  }
}
