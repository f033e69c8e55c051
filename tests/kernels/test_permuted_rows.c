/* Rows that constant permutes pool, at the sizes where one way gives way to another. */
#include "harness/batch.h"
#include "support/files.h"

#include <criterion/criterion.h>

TestSuite(permuted_rows, .init = enter_scratch_folder);

/* A padded maximum repeats a tap, and a padded sum takes the identity. */
Test(permuted_rows, of_one_vector) {
  static const char *const pools[] = {"--k 3 --s 2 --pad 1 --dtype i8",
                                      "--k 2 --s 3 --dilation 2 --pad 1 --dtype u8"};
  batch group = batch_start(&toolchain_avx512vbmi);
  for (size_t i = 0; i < COUNT(pools); i++) {
    for (int width = 63; width <= 65; width++)
      batch_add(&group, format("%s --shape 1x2x5x%d", pools[i], width), "--kernel shuffled_1x1_");
  }
  for (int width = 15; width <= 17; width++) {
    batch_add(&group, format("--op avg --k 3 --s 2 --pad 1 --shape 1x2x5x%d", width),
              "--kernel shuffled_1x1_f32x16");
  }
  batch_verify(&group);
}

/* Nine taps are three threes, and more are left to other kernels. */
Test(permuted_rows, of_short_windows) {
  batch group = batch_start(&toolchain_avx512vbmi);
  batch_add(&group, "--op avg --global --shape 1x37x3x3", "--kernel row_packed_windows_f32x16");
  batch_add(&group, "--k 1x15 --shape 1x2x2x255", "--kernel shuffled_1x2_f32x16");
  batch_add(&group, "--op avg --global --shape 1x37x2x5", "");
  batch_verify(&group);
}

Test(permuted_rows, several_to_a_vector) {
  batch group = batch_start(&toolchain_avx512vbmi);
  for (int size = 3; size <= 13; size += 2) {
    batch_add(
        &group,
        format("--k %d --s 1 --pad %d --dtype i8 --shape 1x3x19x%d", size, size / 2, 8 + size),
        "--kernel shifted_clamped_rows_i8x64");
  }
  batch_verify(&group);
}

Test(permuted_rows, of_large_pixels) {
  batch group = batch_start(&toolchain_avx512vbmi);
  for (int channels = 12; channels <= 24; channels += 4) {
    batch_add(&group,
              format("--k 3 --s 2 --pad 1 --dtype i8 --layout nhwc --shape 1x5x75x%d", channels),
              "--kernel row_tiled_shuffled");
  }
  batch_verify(&group);
}
