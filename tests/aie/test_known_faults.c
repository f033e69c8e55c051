/* Mistakes that onnx2versal's hand-written pooling kernels make, on the generation that they are
 * for. Every kernel meets all the data patterns, of which one is wholly negative. */
#include "aie/generation.h"

#include <criterion/criterion.h>

#define CHECK_POOLS(...) check_pools((const char *const[]){__VA_ARGS__, NULL})

static void check_pools(const char *const *pools) {
  batch group = start_both_branches(GENERATION(aie));
  for (; *pools; pools++) cr_assert(batch_generate(&group, pool_case_parse(*pools), ""));
  verify_both_branches(GENERATION(aie), &group);
}

Test(aie_known_fault, only_the_first_channel_starts_at_the_lowest_value) {
  CHECK_POOLS("--k 2 --layout nhwc --shape 1x24x24x6", "--k 2 --layout nhwc --shape 1x24x24x8");
}

Test(aie_known_fault, leftover_rows_misplace_the_next_image) {
  CHECK_POOLS("--k 2 --layout nhwc --shape 2x5x5x6", "--k 2 --layout nhwc --shape 2x5x5x8");
}

Test(aie_known_fault, an_average_ignores_its_stride) {
  CHECK_POOLS("--op avg --k 3 --s 2 --shape 1x2x7x7", "--op avg --k 3 --s 2 --shape 1x2x7x16");
}

Test(aie_known_fault, leftover_rows_misplace_the_next_channel_of_an_average) {
  CHECK_POOLS("--op avg --k 2 --shape 1x3x5x5", "--op avg --k 2 --shape 1x3x5x16");
}

Test(aie_known_fault, an_integer_reciprocal_truncates_to_zero) {
  CHECK_POOLS("--op avg --k 2 --dtype i8 --shape 1x2x6x6",
              "--op avg --k 2 --dtype u8 --shape 1x2x6x32");
}

Test(aie_known_fault, float_2x2_needs_rows_in_fours) { CHECK_POOLS("--k 2 --shape 1x2x6x8"); }

Test(aie_known_fault, a_2x2_window_assumes_a_stride_of_2) {
  CHECK_POOLS("--k 2 --s 1 --shape 1x2x8x16", "--k 2 --s 4 --dtype i8 --shape 1x2x8x64");
}

Test(aie_known_fault, bytes_2x2_overruns_an_odd_number_of_half_vectors) {
  CHECK_POOLS("--k 2 --dtype i8 --shape 1x2x4x16", "--k 2 --dtype i8 --shape 1x2x4x48",
              "--k 2 --dtype u8 --shape 1x2x4x48 --row-pitch 48,32");
}

Test(aie_known_fault, a_3x3_window_takes_any_type_for_bytes) {
  CHECK_POOLS("--k 3 --s 2 --shape 1x1x7x32", "--k 3 --s 2 --dtype i8 --shape 1x1x7x32",
              "--k 3 --s 2 --dtype u8 --shape 1x1x7x32");
}

Test(aie_known_fault, the_last_3x3_window_reads_into_the_next_row) {
  CHECK_POOLS("--k 3 --s 2 --ceil --dtype i8 --shape 1x1x9x32",
              "--k 3 --s 2 --pad 0,0,1,1 --dtype u8 --shape 1x1x8x64");
}

Test(aie_known_fault, zero_padding_beats_negative_values) {
  CHECK_POOLS("--k 3 --s 2 --pad 1 --shape 1x2x8x16",
              "--k 3 --s 2 --pad 1 --dtype i8 --shape 1x2x8x32",
              "--k 3 --s 2 --pad 1 --dtype i8 --layout nhwc --shape 1x6x6x16");
}

/* ONNX means 1. That stride is honoured, and asking for ONNX's defaults never gives the window. */
Test(aie_known_fault, a_missing_onnx_stride_is_taken_for_the_window) {
  CHECK_POOLS("--k 2 --s 1 --shape 1x2x6x16", "--like onnx --k 2 --shape 1x2x6x16");
  cr_expect(contains(poolgen_output("--target aie --like onnx --k 2 --shape 1x2x6x16"),
                     "1 x 2 x 6 x 16 -> 1 x 2 x 5 x 15"));
}
