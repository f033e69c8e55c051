/* Kernels keep clear of what compilers are known to get wrong. */
#include "harness/batch.h"
#include "support/files.h"

#include <criterion/criterion.h>

TestSuite(compiler_faults, .init = enter_scratch_folder);

static const char *assembly_of(const batch *group, size_t index) {
  return output_of(
      run(format("%s -S -o - %s", group->tools->kernel_compiler, group->kernels[index]->file)));
}

/* gcc 12 crashes if a mask meets the lanes of a widening load of 8 bytes. */
Test(compiler_faults, masks_on_widened_loads) {
  batch group = batch_start(&toolchain_avx512);
  batch_add(&group, "--op avg --k 2x3 --s 1 --pad 1,2,0,0 --dtype u8 --shape 1x3x10x11",
            "--kernel row_packed_shifted_by3_u8i16x8");
  batch_verify(&group);
}

/* gcc 12 makes a masked store of a register's low part an extract, which on hardware faults on the
 * lanes that are masked off. */
Test(compiler_faults, masked_stores_of_low_lanes) {
  batch group = batch_start(&toolchain_avx512);
  for (int outputs = 33; outputs < 40; outputs++) {
    batch_add(&group, format("--k 2 --shape 1x2x6x%d", 2 * outputs),
              "--kernel row_tiled_shuffled_3x3_f32x16");
  }
  batch_verify(&group);
}

/* gcc 12 loads a value again for each permute that overwrites it, which doubled this kernel's time.
 * It has four loads. */
Test(compiler_faults, loads_with_several_uses) {
  batch group = batch_start(&toolchain_avx512vbmi);
  const kernel *made =
      batch_add(&group, "--k 2 --dtype i8 --shape 1x512x14x14", "--kernel row_tiled_permuted_7x7");
  batch_verify(&group);
  const words lines = split(output_of(run(format("gcc -O2 -S -o - %s", made->file))), "\n");
  size_t loads = 0;
  for (size_t i = 0; i < lines.count; i++) loads += contains(lines.items[i], "(%rdi), %zmm");
  cr_expect_eq(loads, 4, "%zu loads", loads);
}

/* Each of these fills one group of the shortest vectors, and none of longer ones. */
Test(compiler_faults, one_group_of_scalable_vectors) {
  batch group = batch_start(&toolchain_sve_clang);
  const char *pool = "--op avg --k 3x13 --s 13 --pad 0,8,0,2 --ceil --layout nhwc --shape 1x3x38x";
  batch_add(&group, format("%s9", pool), "--kernel channels_direct_by2");
  batch_add(&group, format("%s24", pool), "--kernel channels_direct_by4");
  batch_verify(&group);
}

/* clang 19 crashes on Helium if a small array on the stack is aligned only for its elements. */
Test(compiler_faults, lanes_on_the_stack) {
  batch group = batch_start(&toolchain_cortex_m55_clang);
  batch_add(&group, "--k 3 --s 2 --pad 1 --ceil --dtype i8 --shape 1x4x6x6",
            "--kernel across4_i8x8");
  batch_verify(&group);
}

/* If clang 19 vectorises scalar code for Helium, its test for a NaN never holds, and denormals
 * compare as zero. */
Test(compiler_faults, scalar_nans_on_helium) {
  batch group = batch_start(&toolchain_cortex_m55_clang);
  batch_add(&group, "--k 3x3x3 --s 2 --pad same --nan propagate --layout nhwc --shape 1x3x4x6x49",
            "--kernel channels_direct_by8_f32");
  batch_add(&group, "--k 2 --nan propagate --layout nhwc --shape 1x4x4x8",
            "--kernel channels_direct_by8_f32");
  batch_add(&group, "--k 2 --nan skip --layout nhwc --shape 1x8x8x16",
            "--kernel channels_direct_by8_f32");
  batch_add(&group, "--k 2 --indices plane --layout nhwc --shape 1x8x8x16",
            "--kernel channels_direct_by4_f32");
  batch_verify(&group);
  for (size_t i = 0; i < group.count; i++)
    cr_expect_not(contains(assembly_of(&group, i), "vpsel"), "%s", group.kernels[i]->origin);
}

/* clang 19 takes apart a comparison of vectors that it knows to be widened from f16. */
Test(compiler_faults, halves_are_compared_as_vectors) {
  batch group = batch_start(&toolchain_avx2_clang);
  batch_add(&group,
            "--k 2 --dtype f16 --nan propagate --indices plane --layout nhwc --shape 1x4x4x32", "");
  batch_verify(&group);
  const char *assembly = assembly_of(&group, 0);
  cr_expect(contains(assembly, "vcvtph2ps") && !contains(assembly, "ucomiss"));
}

/* On Arm, clang makes a maximum with a constant into FMAXNM, which skips only quiet NaNs. */
static void check_signalling_nans(const toolchain *tools) {
  batch group = batch_start(tools);
  batch_add(&group, "--k 2 --nan skip --shape 1x3x8x40", "");
  batch_add(&group, "--k 1 --nan skip --dtype bf16 --layout nhwc --shape '1x?x?x?'", "");
  batch_add(&group, "--k 4 --pad same --nan skip --shape 1x9x17x4", "--kernel channels_tiled");
  batch_add(&group, "--k 2 --s 5 --pad 1 --nan skip --indices plane --shape 1x17x5",
            "--kernel channels_tiled");
  batch_verify(&group);
}

Test(compiler_faults, signalling_nans_neon) { check_signalling_nans(&toolchain_neon_clang); }
Test(compiler_faults, signalling_nans_sve) { check_signalling_nans(&toolchain_sve_clang); }
Test(compiler_faults, signalling_nans_cortex_m55) {
  check_signalling_nans(&toolchain_cortex_m55_clang);
}

/* clang would load the aligned blocks around neighbouring vectors, which no guard page shows. */
Test(compiler_faults, hvx_loads_only_where_it_is_told) {
  toolchain_require(&toolchain_hvx);
  poolgen_output("--target hvx --k 2 --dtype i8 --layout nhwc --shape 1x8x8x512 -o pool.c");
  output_of(toolchain_compile(&toolchain_hvx, "-O3 -S pool.c"));
  const char *code = read_file("pool.s");
  cr_expect(contains(code, "= vmemu(") && !contains(code, "valign("), "%s", code);
}

Test(compiler_faults, hvx_keeps_few_masks) {
  const toolchain tools = toolchain_with_flags(&toolchain_hvx, "-O2");
  batch group = batch_start(&tools);
  kernel *subject = batch_add(&group, "--k 2 --s 1 --pad 0,0,1,1 --dtype i8 --shape 1x80x13x13",
                              "--kernel row_packed_shifted");
  kernel_try(subject, subject->spec.shape, PATTERN_RANDOM, 1);
  batch_verify(&group);
}
