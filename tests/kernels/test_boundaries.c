/* The generator takes a short cut where it can prove one. Random pools seldom meet the edge of such
 * a proof, so these sweep across it. */
#include "harness/batch.h"
#include "support/files.h"

#include <criterion/criterion.h>

TestSuite(boundaries, .init = enter_scratch_folder);

/* A maximum doubles its reach in steps that depend on the pad at each end. */
Test(boundaries, every_split_of_the_padding) {
  const toolchain tools = toolchain_with_flags(&toolchain_avx2, "-O0");
  batch group = batch_start(&tools);
  for (int before = 0, after = 6; after >= 0; before++, after--) {
    batch_add(&group,
              format("--k 7 --s 1 --pad %d,%d,%d,%d --shape 1x1x9x9", before, after, after, before),
              "--kernel row_packed_shifted_");
  }
  batch_verify(&group);
}

/* A run of pixels is whole steps and a rest. */
Test(boundaries, global_pools_of_a_few_pixels) {
  batch group = batch_start(&toolchain_avx2);
  for (int pixels = 1; pixels <= 6; pixels++) {
    batch_add(&group, format("--op avg --global --layout nhwc --shape 1x%dx1x40", pixels),
              pixels > 2 ? "--kernel channels_direct_run" : "");
  }
  batch_verify(&group);
}

/* A depth folds into the other axes, by how the windows lie along each. */
Test(boundaries, windows_that_fold_a_depth) {
  enum { LENGTH = 5 };
  static const ref_window kept = {1, 1, 1, 0, 0}, whole = {LENGTH, 1, 1, 0, 0},
                          sliding = {2, 2, 1, 0, 0}, sampled = {1, 2, 1, 0, 0},
                          dilated = {2, 1, 2, 0, 0}, padded = {3, 2, 1, 1, 2},
                          cut = {LENGTH, LENGTH, 1, 1, 0};
  const ref_window depths[] = {kept, whole, sampled, dilated, padded};
  const ref_window planes[][2] = {{kept, kept},     {kept, sampled}, {whole, whole},
                                  {whole, sliding}, {whole, cut},    {cut, whole}};
  batch group = batch_start(&toolchain_scalar);
  for (size_t i = 0; i < COUNT(depths); i++) {
    for (size_t j = 0; j < COUNT(planes); j++) {
      const ref_pool pool = {
          .op = REF_AVG, .rank = REF_3D, .z = depths[i], .y = planes[j][0], .x = planes[j][1]};
      const pool_case spec = {.pool = pool, .shape = {1, 2, LENGTH, LENGTH, LENGTH}, .open = ""};
      batch_generate(&group, spec, "--unroll window");
    }
  }
  batch_verify(&group);
}

/* An open plane that is exactly one window has the kernels of a global pool. One with a row or a
 * column more may have a single output too, but is no such run. */
Test(boundaries, open_planes_around_one_window) {
  static const char *const pools[] = {"--op avg", "--dtype i8", "--op avg --dtype u8 --s 1"};
  batch group = batch_start(&toolchain_avx2);
  for (size_t i = 0; i < COUNT(pools); i++) {
    const char *flags = format("%s --k 7x5", pools[i]);
    kernel *subject = batch_add(&group, flags, "");
    cr_expect(contains(read_file(subject->file), "_alone_"), "%s", flags);
    for (uint32_t step = 0; step < 12; step++) {
      const ref_shape shape = {2, 1 + (step / 4 * 20), 7 + (step % 2), 5 + (step / 2 % 2), 0};
      kernel_try(subject, shape, PATTERN_TIES, step);
    }
  }
  batch_verify(&group);
}

/* Planes that are read end to end share vectors, in a way that each length changes. */
Test(boundaries, joined_planes_of_every_remainder) {
  static const char *const pools[] = {"--op avg", "--op max", "--op l2", "--nan skip",
                                      "--op avg --dtype f16"};
  const toolchain tools = toolchain_with_flags(&toolchain_avx2, "-O0");
  batch group = batch_start(&tools);
  for (size_t taps = 9; taps < 32; taps++) {
    if (taps % 8 == 0) continue;
    batch_add(&group, format("%s --global --shape 1x19x1x%zu", pools[taps % COUNT(pools)], taps),
              "--kernel plane_joined");
  }
  batch_verify(&group);
}

/* A kernel works out a multiplier for its divisor, if that is exact for each that it may meet. Only
 * a clipped window takes that way, so its pad must count, and be as large as its other taps. */
Test(boundaries, divisors_that_only_run_time_knows) {
  enum { SEEDS = 8 };
  static const char *const types[] = {"u8 --quant-in 1,255", "i8 --quant-in 1,-128"};
  const toolchain tools = toolchain_with_flags(&toolchain_avx2, "-O0");
  batch group = batch_start(&tools);
  for (int taps = 10; taps <= 17; taps++) {
    for (size_t i = 0; i < COUNT(types); i++) {
      const char *flags = format("--op avg --k %d --s 2 --pad 1 --ceil --divisor padded --dtype %s "
                                 "--layout nhwc --shape '1x?x32'",
                                 taps, types[i]);
      kernel *subject = batch_add(&group, flags, "--kernel channels_direct_");
      for (uint32_t seed = 0; seed < SEEDS; seed++)
        kernel_try(subject, (ref_shape){1, 32, 1, 17 + seed, 0}, PATTERN_TIES, seed);
    }
  }
  batch_verify(&group);
}

/* Results are limited only if they may leave the type. NEON narrows by dropping bits, where x86
 * would saturate and so hide a missing limit. */
Test(boundaries, results_one_code_past_their_type) {
  static const char *const pools[] = {"--dtype i8", "--dtype i16", "--op avg --dtype i8",
                                      "--op avg --dtype i8 --rounding ort"};
  static const char *const outputs[] = {"1,1", "1,-1"};
  const toolchain tools = toolchain_with_flags(&toolchain_neon, "-O0");
  batch group = batch_start(&tools);
  for (size_t i = 0; i < COUNT(pools) * COUNT(outputs); i++) {
    batch_add(&group,
              format("%s --quant-out %s --k 2 --layout nhwc --shape 1x2x2x16",
                     pools[i / COUNT(outputs)], outputs[i % COUNT(outputs)]),
              "");
  }
  batch_verify(&group);
}

/* WebAssembly's addresses do not wrap, so one that passes before the input on its way traps. */
Test(boundaries, rows_below_a_padded_one) {
  batch group = batch_start(&toolchain_wasm);
  batch_add(&group, "--op avg --k 3 --s 1 --pad 1 --shape '1x9x?x128'", "");
  batch_add(&group, "--k 3 --s 1 --pad 1 --nan propagate --dtype bf16 --shape '1x7x?x4'", "");
  batch_verify(&group);
}
