/* Whatever a row's predicate accepts, that row computes correctly: also the rows that no entry
 * function would pick. The general table accepts every valid problem, and no other. */
#include "kernels/property.h"
#include "kernels/random_pool.h"
#include "runtime/routes.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>

enum { GENERAL_PROBLEMS = 44, OPEN_POOLS = 14, MOST_GENERAL_RANK = 3 };

static pool_case random_open_case(rng *source) {
  pool_case spec = random_case(source);
  if (one_in(source, 5)) pad_rows_at_random(source, &spec);
  spec.open = spec.pool.in_pitch ? "nh" : ALL_OPEN;
  return spec;
}

/* Sums just past what 16 bits hold, by their taps and by their divisor; and a dilation that steps
 * over short inputs. */
static const char *const hard_problems[] = {
    "--op avg --global --dtype i8 --layout nhwc --shape 1x16x16x35",
    "--op avg --global --dtype u8 --layout nhwc --shape 1x8x16x35",
    "--op avg --k 2 --divisor 40000 --dtype i8 --layout nhwc --shape 1x4x4x35",
    "--op avg --k 3 --s 1 --divisor 1 --dtype u8 --layout nhwc --shape 1x4x4x35",
    "--op avg --k 3 --s 2 --pad 1 --ceil --divisor padded --shape 1x2x6x8",
    "--op avg --k 3 --s 2 --dilation 4 --pad 5 --ceil --divisor kernel --shape 1x2x6x8"};

static void check_general(const toolchain *tools) {
  enter_scratch_with_runtime();
  batch group = routed_batch(tools);
  rng source = property_source();
  write_file("general.c", poolgen_output(format("--target %s --general", tools->target)));
  begin_routes("#include \"general.c\"\n#include \"runtime/target/via_table.h\"\n");
  for (size_t i = 0; i < COUNT(hard_problems); i++) {
    pool_case spec = pool_case_parse(hard_problems[i]);
    spec.open = spec.pool.global ? "n" : "hw";
    try_route(&group, add_route(&group, spec, "{&pool_general_table, 0}"), &source);
  }
  for (size_t left = property_count(GENERAL_PROBLEMS); left > 0; left--) {
    const int rank = one_in(&source, 2) ? 0 : (int)random_between(&source, 1, MOST_GENERAL_RANK);
    const char *way = format("{&pool_general_table, %d}", rank);
    try_route(&group, add_route(&group, random_open_case(&source), way), &source);
  }
  batch_verify(&group);
}

#define GENERAL(name)                                                                              \
  Test(random_general, name) { check_general(&toolchain_##name); }
GENERAL(scalar)
GENERAL(sse4)
GENERAL(avx2_sanitized)
GENERAL(avx512)
GENERAL(neon)
GENERAL(sve)
GENERAL(rvv)
GENERAL(wasm)
GENERAL(cortex_m4)
GENERAL(cortex_m55)
GENERAL(aie2)

static size_t row_count(const char *source) {
  size_t count = 0;
  for (const char *at = source; (at = strstr(at, "\n  {\"")); at++) count++;
  cr_assert_gt(count, 0, "no row in:\n%s", source);
  return count;
}

static void check_every_row(const toolchain *tools) {
  enter_scratch_with_runtime();
  batch group = routed_batch(tools);
  rng source = property_source();
  begin_routes("#include \"pools.c\"\n#include \"runtime/target/via_table.h\"\n");
  FILE *pools = open_file("pools.c", "w");
  for (size_t i = 0, count = property_count(OPEN_POOLS); i < count; i++) {
    const pool_case spec = random_open_case(&source);
    const char *code = poolgen_output(
        format("--target %s %s --name pool%zu", tools->target, pool_case_flags(&spec), i));
    fputs(code, pools);
    for (size_t rank = 0; rank < row_count(code); rank++) {
      try_route(&group, add_route(&group, spec, format("{&pool%zu_table, %zu}", i, rank)), &source);
    }
  }
  close_file(pools);
  batch_verify(&group);
}

Test(random_rows, avx2) { check_every_row(&toolchain_avx2); }
