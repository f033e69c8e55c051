/* What users stored with the first release still opens, and means the same. */
#include "cli/checks.h"
#include "support/json.h"

#define STORED PROJECT_ROOT "/tests/stored/"

TestSuite(stored_files, .init = enter_scratch_folder);

/* For each line of forced.pools: today's name of the kernel that tuning.json gives it, and what
 * that release counted of the kernel. */
static const struct {
  const char *kernel;
  double loads, stores;
} tuned[] = {
    {"avx2_row_tiled_loaded_3x14_i8i16x16", 24, 6},
    {"avx2_channels_two_pass_ring_by8_f32x8", 3840, 3200},
    {"avx2_run_reduce_plane_by1_i16i32x8", 4225, 1},
    {"avx2_channels_direct_by1_i16i32x8", 67600, 1},
    {"avx2_channels_direct_by4_f32x8", 64, 16},
    {"avx2_row_packed_shifted_by4_i8x32", 17, 7},
    {"avx2_row_packed_halved_f32x8", 32, 8},
    {"avx2_band_scan_pixels_u8x32", 36, 16},
    {"avx2_row_packed_windows_f32x8", 12, 2},
    {"avx2_run_reduce_plane_by8_f32x8", 56, 1},
    {"avx2_row_tiled_shuffled_2x1_i8x32", 40, 8},
    {"avx2_run_reduce_window_by1_f32x8", 108, 12},
    {"avx2_channels_two_pass_plane_by1_i8x32", 96, 48},
    {"avx2_row_packed_stacked_2x16_i8x16x2", 128, 32},
    {"avx2_channels_direct_buffered_f32x8", 304, 64},
    {"avx2_channels_tiled_2x2_i8x32", 25, 4},
    {"avx2_row_tiled_ordered_slid1_f32x8", 24, 20},
};

static const cJSON *chosen_of(const cJSON *pool) {
  const cJSON *candidate;
  cJSON_ArrayForEach(candidate, member(pool, "candidates")) {
    if (cJSON_IsTrue(cJSON_GetObjectItem(candidate, "chosen"))) break;
  }
  cr_assert(candidate);
  return candidate;
}

static void expect_tuned_kernels(const char *flags) {
  const outcome result = poolgen(format("explain --json --target avx2 %s", flags));
  cr_assert_eq(result.status, EXIT_DONE, "%s", describe(result));
  cr_expect(!contains(result.err, "is stale") && !contains(result.err, "stale, as no"), "%s",
            result.err);
  const cJSON *pools = member(parse_report(result.out), "pools");
  cr_assert_eq((size_t)cJSON_GetArraySize(pools), COUNT(tuned));
  for (size_t i = 0; i < COUNT(tuned); i++) {
    const cJSON *chosen = chosen_of(cJSON_GetArrayItem(pools, (int)i));
    cr_expect_str_eq(string_of(chosen, "name"), tuned[i].kernel);
    cr_expect_eq(number_of(chosen, "loads"), tuned[i].loads, "%s", tuned[i].kernel);
    cr_expect_eq(number_of(chosen, "stores"), tuned[i].stores, "%s", tuned[i].kernel);
  }
}

static void expect_self_test_to_pass(const char *flags) {
  toolchain_require(&toolchain_avx2);
  poolgen_output(format("%s --self-test -o test.c", flags));
  const toolchain quick = toolchain_with_flags(&toolchain_avx2, "-O0");
  output_of(toolchain_build(&quick, "test.c", "", "test"));
  expect_text(output_of(toolchain_run(&quick, "test")), "self-test passed");
}

Test(stored_files, a_tuning_file_selects_the_same_kernels) {
  write_file("free.pools", output_of(run("sed 's/ --kernel .*//' '" STORED "forced.pools'")));
  expect_tuned_kernels("--pools free.pools --tuning '" STORED "tuning.json'");
}

Test(stored_files, a_pool_list_forces_the_same_kernels) {
  expect_tuned_kernels("--pools '" STORED "forced.pools'");
  expect_self_test_to_pass("--target avx2 --pools '" STORED "forced.pools'");
}

Test(stored_files, a_pool_list_prefers_the_same_kernels) {
  write_file("list",
             "--k 2 --dtype i8 --shape 1x2x8x64 --prefer avx2_rows_2x2_i8x16,sse4_lines_i8x16\n");
  const char *source = poolgen_output("--target avx2,sse4 --pools list");
  expect_text(source, "Kernel avx2_row_tiled_shuffled_2x2_i8x16:");
  expect_text(source, "Kernel sse4_band_scan_pixels_i8x16:");
  expect_self_test_to_pass("--target avx2,sse4 --pools list");
}

/* The first release chose this kernel for the pool. Under today's name it is a mistake. */
Test(stored_files, a_pool_list_outlives_the_kernel_that_it_forces) {
  const char *pool = "--k 2 --layout nhwc --shape 1x8x8x256";
  write_file("list", format("%s --kernel channels_by12_f32x16\n", pool));
  const outcome result = poolgen("--target avx512 --pools list");
  cr_assert_eq(result.status, EXIT_DONE, "%s", describe(result));
  expect_text(result.err, "channels_direct_by12_f32x16 is stale");
  write_file("list", format("%s\n", pool));
  cr_expect_str_eq(result.out, poolgen_output("--target avx512 --pools list"));
  write_file("list", format("%s --kernel channels_direct_by12_f32x16\n", pool));
  EXPECT_REFUSAL("--target avx512 --pools list", EXIT_TARGET_CANNOT, "keeps no candidate");
}

/* On a CPU with VBMI, the first release's `native` was avx512. */
Test(stored_files, names_for_avx512_serve_the_target_that_extends_it) {
  const char *pool = "--k 2 --layout nhwc --shape 1x8x8x64";
  const char *banner = "Kernel avx512vbmi_channels_direct_by1_f32x16:";
  cr_assert(!contains(poolgen_output(format("--target avx512vbmi %s", pool)), banner));
  write_file("tuning.json",
             "{\"version\": 1, \"poolgen\": \"0.1.0\", \"entries\": [{\"name\": \"pool\", "
             "\"target\": \"avx512\", \"kernel\": \"avx512_channels_by1_f32x16\", \"flags\": "
             "\"--op max --k 2x2 --s 2x2 --dtype f32 --layout nhwc --shape 1x8x8x64\"}]}");
  static const char *const choices[] = {"--tuning tuning.json",
                                        "--prefer avx512_channels_direct_by1_f32x16",
                                        "--kernel avx512_channels_direct_by1_f32x16"};
  for (size_t i = 0; i < COUNT(choices); i++) {
    const outcome result = poolgen(format("--target avx512vbmi %s %s", pool, choices[i]));
    cr_expect_str_empty(result.err, "%s", describe(result));
    expect_text(result.out, banner);
  }
  const char *both =
      poolgen_output(format("--target avx512vbmi,avx512 %s --tuning tuning.json", pool));
  cr_expect(!contains(both, banner));
  expect_text(both, "Kernel avx512_channels_direct_by1_f32x16:");
}

Test(stored_files, descriptions_give_the_same_verdicts) {
  const outcome verdicts =
      poolgen("check --target '" STORED "npu.lua' --pools '" STORED "layers.pools'");
  cr_expect_eq(verdicts.status, EXIT_TARGET_CANNOT, "%s", describe(verdicts));
  expect_text(verdicts.out, "breaks op, window, stride");
  expect_text(verdicts.out, "from p. 12");
  EXPECT_REFUSAL("--target '" STORED "small_core.lua' --op avg --k 2 --shape 1x1x4x4",
                 EXIT_TARGET_CANNOT, "there is no float unit to sum with");
  expect_self_test_to_pass("--target '" STORED "small_core.lua' --k 2 --dtype i8 --shape 1x2x6x6");
}

Test(stored_files, a_description_keeps_its_vectors) {
  write_file("simd.lua", read_file(STORED "simd.lua.txt"));
  const char *flags = "--target ./simd.lua --k 2 --nan any --layout nhwc --shape 1x8x8x10";
  expect_text(poolgen_output(flags), "_mm_max_ps(");
  expect_self_test_to_pass(flags);
}
