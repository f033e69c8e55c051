/* Lines that are asked for early, for tensors that are in no near cache. */
#include "cli/checks.h"
#include "harness/batch.h"

TestSuite(prefetch, .init = enter_scratch_folder);

#define PREFETCH "__builtin_prefetch("

/* A prefetch cannot fault, so each becomes a read, which meets the guards. */
static void verify_as_reads(const toolchain *tools, const char *const (*pools)[2], size_t count) {
  write_file("reads.h", "#define " PREFETCH "at, ...) (void)*(const volatile char *)(at)\n");
  const toolchain reading = toolchain_with_flags(tools, "-include reads.h");
  batch group = batch_start(&reading);
  for (size_t i = 0; i < count; i++)
    expect_text(read_file(batch_add(&group, pools[i][0], pools[i][1])->file), PREFETCH);
  batch_verify(&group);
}

/* A tile, two passes through a buffer, sums in several registers, and an open shape. */
Test(prefetch, of_stores_stays_in_the_output) {
  static const char *const pools[][2] = {
      {"--k 3 --s 1 --pad 1 --layout nhwc --shape 1x14x14x72", ""},
      {"--k 9 --s 1 --pad 4 --dtype i8 --layout nhwc --shape 1x19x19x128", ""},
      {"--op avg --k 3 --s 1 --pad 1 --dtype u8 --layout nhwc --shape 1x17x17x130", ""},
      {"--k 2 --s 1 --layout nhwc --shape '1x?x?x32'", ""}};
  verify_as_reads(&toolchain_avx512, pools, COUNT(pools));
}

/* Planes shorter and longer than the distance, a single one, groups that step back, and a depth. */
Test(prefetch, of_loads_stays_in_the_input) {
  static const char *const pools[][2] = {
      {"--k 3 --s 2 --dtype i8 --shape 1x23x55x55", "--kernel row_tiled_shuffled"},
      {"--k 3 --s 1 --pad 1 --shape 1x61x14x14", "--kernel row_tiled_shuffled"},
      {"--k 5 --s 1 --pad 2 --shape 1x1x90x100", "--kernel row_tiled_shuffled"},
      {"--op avg --k 3 --s 1 --pad 1 --dtype u8 --shape 1x23x35x35", "--kernel row_tiled_loaded"},
      {"--k 3 --s 2 --dtype i8 --shape 1x301x13x13", "--kernel row_tiled_permuted"},
      {"--k 5 --s 1 --pad 2 --dtype i8 --shape 1x71x20x20", "--kernel row_packed_shifted"},
      {"--op avg --k 3 --s 2 --shape 1x67x13x13", "--kernel row_packed_stacked"},
      {"--op avg --global --dtype i8 --shape 1x1031x7x7", "--kernel run_reduce_plane"},
      {"--op l2 --global --shape 1x259x7x7", "--kernel run_reduce_plane_joined"},
      {"--k 3x3x3 --s 1 --shape 1x3x6x30x30", ""},
      {"--k 1x41 --s 1 --pad 0x20 --shape 1x3x2x3000", "--kernel band_scan"}};
  verify_as_reads(&toolchain_avx512zen, pools, COUNT(pools));
}

Test(prefetch, is_left_out_where_it_only_costs) {
  static const char *const changes[] = {"--target avx512 --s 2 --layout nhwc --shape 1x28x28x64",
                                        "--target avx512 --s 1 --shape 1x64x28x28",
                                        "--target avx512 --s 1 --layout nhwc --shape 1x8x8x16",
                                        "--target avx512 --s 1 --layout nhwc --unroll window",
                                        "--target avx512zen --s 1 --layout nhwc --shape 1x28x28x64",
                                        "--target avx512zen --s 1 --shape 1x4x28x28",
                                        "--target avx512zen --s 3 --shape 1x64x96x96",
                                        "--target avx512zen --s 1 --shape '1x64x?x?'"};
  for (size_t i = 0; i < COUNT(changes); i++)
    cr_expect(!contains(poolgen_output(format("--k 3 %s", changes[i])), PREFETCH), "%s",
              changes[i]);
}
