/* Kernels that need counts of channels, or sizes of planes, that random pools seldom have. */
#include "harness/batch.h"
#include "harness/candidates.h"
#include "support/files.h"

#include <criterion/criterion.h>

static const struct {
  const char *kernel, *flags;
} cases[] = {
    /* The ring wraps, rows are cut into strips, and the last block of channels steps back. */
    {"_channels_two_pass_ring_", "--k 5 --s 1 --pad 2 --shape 2x43x29x67"},
    {"_channels_two_pass_ring_", "--k 13 --s 1 --pad 6 --shape 1x55x19x35"},
    {"_channels_two_pass_ring_", "--op avg --k 3 --s 1 --pad 1 --shape 1x13x5x260"},
    {"_channels_two_pass_ring_",
     "--op avg --k 4x3 --s 2x1 --dilation 2 --pad 3,1,2,0 --ceil --shape 1x60x24x19"},
    {"_channels_two_pass_ring_", "--op avg --k 3 --s 1 --pad 1 --dtype u8 --shape 1x45x24x39"},
    {"_channels_two_pass_ring_", "--k 2x3x3 --s 1 --pad 1 --shape 1x3x7x3x257"},
    {"_channels_tiled_2x1_", "--k 3 --s 2 --pad 1 --shape 1x13x9x75"},
    {"_channels_two_pass_plane_by4_", "--k 5 --s 1 --pad 2 --shape 1x23x12x69"},
    /* Several pixels in a vector. */
    {"_row_tiled_shuffled_", "--k 3 --s 2 --pad 1 --dtype i8 --shape 2x5x37x16"},
    {"_row_tiled_shuffled_", "--op avg --k 4 --s 2 --pad 1 --ceil --shape 1x5x21x4"},
    {"_slid_", "--k 3x2 --s 2 --pad 1 --dtype u8 --shape 2x5x19x12"},
    {"_slid_", "--op avg --k 2 --pad 1 --shape 1x5x12x3"},
    /* Vectors of several registers. */
    {"_i8i16x", "--op avg --k 3 --s 1 --pad 1 --dtype i8 --clamp -100,90 --shape 1x7x9x71"},
    {"_i8i16x",
     "--op avg --k 3 --pad 1 --divisor padded --dtype i8 --quant-in 1,-7 --shape 1x4x4x64"},
    {"_u8i16x", "--op avg --k 2 --dtype u8 --shape 1x5x6x65"},
    {"_i16i32x", "--op avg --k 3x2 --dtype i16 --shape 1x6x5x37"},
    {"_channels_direct_buffered_i8i16x", "--op avg --global --dtype i8 --shape 1x7x7x520"},
    /* Subtotals: in streams with a rest, of rows that do not touch, and at their capacity. */
    {"_i8i32x", "--op avg --global --dtype i8 --shape 2x17x19x70"},
    {"_u8i32x", "--op avg --global --dtype u8 --shape 1x23x21x33"},
    {"_u8i32x", "--op avg --k 12 --dtype u8 --shape 1x12x24x64"},
    {"_i8i32x", "--op avg --k 2x129 --s 1 --dtype i8 --shape 1x2x130x64"},
};

/* Takes the last candidate that fits, which has the most lanes and the largest variant. */
static kernel *add_case(batch *group, pool_case spec, const char *part) {
  const words candidates = candidates_for(group->tools, &spec);
  for (size_t i = candidates.count; i-- > 0;) {
    const char *name = candidates.items[i];
    if (!contains(name, part)) continue;
    kernel *subject = batch_generate_forced(group, spec, "", name);
    if (subject) return subject;
  }
  return NULL;
}

Test(many_channels, avx2, .init = enter_scratch_folder) {
  batch group = batch_start(&toolchain_avx2);
  for (size_t i = 0; i < COUNT(cases); i++) {
    const pool_case spec = pool_case_parse(format("--layout nhwc %s", cases[i].flags));
    kernel *subject = add_case(&group, spec, cases[i].kernel);
    cr_assert_not_null(subject, "no kernel %s for %s", cases[i].kernel, cases[i].flags);
    const pattern patterns[] = {PATTERN_RANDOM, PATTERN_LOWEST, PATTERN_HIGHEST, PATTERN_TIES};
    for (size_t j = 0; j < COUNT(patterns); j++) kernel_try(subject, spec.shape, patterns[j], 0);
  }
  batch_verify(&group);
}

/* A whole group, one with vectors left over, and one whose last vector steps back. */
Test(many_channels, large_planes_on_avx512, .init = enter_scratch_folder) {
  static const char *const pools[] = {"--op avg --shape 1x17x16x256", "--op l2 --shape 2x300x560",
                                      "--shape 1x16x16x245", "--dtype u8 --shape 1x16x16x1030",
                                      "--dtype f16 --shape 1x16x16x512"};
  batch group = batch_start(&toolchain_avx512);
  for (size_t i = 0; i < COUNT(pools); i++) {
    batch_add(&group, format("--global --layout nhwc %s", pools[i]),
              "--kernel channels_direct_by16");
  }
  batch_verify(&group);
}
