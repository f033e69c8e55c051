/* Stores whose lines are asked for early, for outputs that are in no near cache. */
#include <string.h>

#include "cli/checks.h"
#include "harness/batch.h"

TestSuite(store_prefetch, .init = enter_scratch_folder);

#define PREFETCH "__builtin_prefetch("

/* A tile, two passes through a buffer, sums in several registers, and an open shape. */
static const char *const pools[] = {
    "--k 3 --s 1 --pad 1 --layout nhwc --shape 1x14x14x72",
    "--k 9 --s 1 --pad 4 --dtype i8 --layout nhwc --shape 1x19x19x128",
    "--op avg --k 3 --s 1 --pad 1 --dtype u8 --layout nhwc --shape 1x17x17x130",
    "--k 2 --s 1 --layout nhwc --shape '1x?x?x32'"};

/* So none reaches outside the output. */
static void expect_each_at_its_store(const char *source) {
  expect_text(source, PREFETCH);
  for (const char *at = source; (at = strstr(at, PREFETCH));) {
    at += strlen(PREFETCH);
    const char *end = strstr(at, ");\n");
    const char *store = format("%.*s", (int)strcspn(end + 1 + 1, ";"), end + 2);
    cr_expect(contains(store, "store") && contains(store, format("%.*s", (int)(end - at), at)),
              "%s", store);
  }
}

Test(store_prefetch, asks_only_for_the_line_that_is_stored_next) {
  batch group = batch_start(&toolchain_avx512);
  for (size_t i = 0; i < COUNT(pools); i++)
    expect_each_at_its_store(read_file(batch_add(&group, pools[i], "")->file));
  batch_verify(&group);
}

Test(store_prefetch, is_left_out_where_it_only_costs) {
  static const char *const changes[] = {"--target avx512 --s 2 --layout nhwc --shape 1x28x28x64",
                                        "--target avx512 --s 1 --shape 1x64x28x28",
                                        "--target avx512 --s 1 --layout nhwc --shape 1x8x8x16",
                                        "--target avx512 --s 1 --layout nhwc --unroll window",
                                        "--target avx512zen --s 1 --layout nhwc"};
  for (size_t i = 0; i < COUNT(changes); i++)
    cr_expect(!contains(poolgen_output(format("--k 3 %s", changes[i])), PREFETCH), "%s",
              changes[i]);
}
