/* A description's weights reach the estimates, and one without them keeps those of format 1. */
#include "cli/checks.h"

TestSuite(costs, .init = enter_scratch_folder);

/* Between them, their candidates meet the weights that are listed below. */
static const char list[] = "--k 3 --s 1 --pad 1 --layout nhwc --shape 1x28x28x1024\n"
                           "--op avg --global --layout nhwc --shape 1x56x56x96\n"
                           "--k 5 --s 1 --pad 2 --shape 1x64x20x20\n";

static const char *estimates_with(const char *costs) {
  write_file("list", list);
  write_file("core.lua",
             format("local core = require 'targets.avx2'\ncore.costs = %s\nreturn core\n", costs));
  return poolgen_output("explain --json --target core.lua --nan any --pools list");
}

Test(costs, weights_count_and_have_their_documented_defaults) {
  static const char *const defaults[] = {"loop_cycles = 2",
                                         "accumulator_cycles = 2",
                                         "instruction_cycles = 0.02",
                                         "scalar = 1",
                                         "cache_ways = 8",
                                         "stream_bytes = 32",
                                         "unhidden = 0.3",
                                         "per_stream = 0.004",
                                         "per_excess_line = 0.22",
                                         "gaps = 0.2",
                                         "jumps = 0.6",
                                         "long_strides = 0",
                                         "split_misses = 0",
                                         "besides_misses = 0.75",
                                         "unhidden_by_misses = 0.5",
                                         "per_write_back = 0.5",
                                         "per_unprefetched = 4",
                                         "per_set_conflict = 0.45"};
  const char *const without = estimates_with("nil");
  const char *all = "";
  for (size_t i = 0; i < COUNT(defaults); i++) {
    all = format("%s%s, ", all, defaults[i]);
    const char *changed = estimates_with(format("{ %s + 7 }", defaults[i]));
    cr_expect_str_neq(changed, without, "%s", defaults[i]);
  }
  cr_expect_str_eq(estimates_with(format("{ %s }", all)), without);
}

/* By llvm-mca, a reduction for each plane takes up to three times as long. */
Test(costs, cheap_gathers_put_a_small_plane_in_each_lane) {
  const char *pool = "--op avg --global --dtype i8 --shape 1x512x7x7";
  expect_text(poolgen_output(format("--target rvv %s", pool)), "Kernel rvv_row_packed_windows");
  write_file("dear.lua",
             "local core = require 'targets.rvv'\ncore.costs.gathered_lane = nil\nreturn core\n");
  expect_text(poolgen_output(format("--target dear.lua %s", pool)), "Kernel rvv_run_reduce");
}

/* With cold tensors, a wide tile of large pixels took up to twice the time on a Zen 3. */
Test(costs, cold_tensors_favour_a_tile_of_one_column) {
  const char *pool = "--op avg --k 3 --s 1 --pad 1 --layout nhwc --shape 1x35x35x192";
  expect_text(poolgen_output(format("--target avx2 %s", pool)), "x1_f32x8");
  write_file("warm.lua", "local core = require 'targets.avx2'\ncore.costs.cold = 0\nreturn core\n");
  cr_expect(!contains(poolgen_output(format("--target warm.lua %s", pool)), "x1_f32x8"));
}

/* With 512 bits, pools like the first two took over twice the time on a Zen 5. */
Test(costs, avx512_takes_a_narrower_vector_where_lanes_would_be_idle) {
  static const char *const pools[][2] = {
      {"--k 2 --dtype i8 --shape 1x16x8x8", "_i8x32"},
      {"--k 2 --dtype i8 --layout nhwc --shape 1x28x28x6", "_i8x16"},
      {"--op avg --k 2 --layout nhwc --shape 1x14x14x512", "_f32x16"},
      {"--k 3 --s 2 --pad 1 --shape 1x64x112x112", "_f32x16"}};
  for (size_t i = 0; i < COUNT(pools); i++) {
    const char *source = poolgen_output(format("--target avx512 --nan any %s", pools[i][0]));
    expect_text(source, format("%s_run(", pools[i][1]));
  }
}

Test(costs, a_mistake_is_named) {
  write_file("typo.lua", "return target { version = 1, name = 'typo', costs = { gap = 1 } }");
  EXPECT_BAD_INPUT("--target typo.lua --k 2", "costs.gap", "'gaps'");
  write_file("zero.lua",
             "return target { version = 1, name = 'zero', costs = { stream_bytes = 0 } }");
  EXPECT_BAD_INPUT("--target zero.lua --k 2", "stream_bytes");
}
