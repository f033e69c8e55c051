/* The target that `native` means, on machines of every kind. */
#include "plan/find_target.h"

#include "base/words.h"

#include <criterion/criterion.h>

#define EXPECT_NATIVE(expected, architecture, ...)                                                 \
  expect_native(expected, architecture, (const char *const[]){__VA_ARGS__, NULL})

static void expect_native(const char *expected, const char *architecture,
                          const char *const *features) {
  pg_arena arena = {0};
  pg_error error;
  const char *name =
      pg_native_target(&arena, (pg_host){architecture, pg_strings_of(features)}, &error);
  cr_assert_not_null(name, "%s", error.message);
  cr_expect_str_eq(name, expected);
  pg_arena_free(&arena);
}

Test(native, x86) {
  EXPECT_NATIVE("scalar", "x86", NULL);
  EXPECT_NATIVE("sse4", "x86", "sse4.1");
  EXPECT_NATIVE("sse4", "x86", "sse4.1", "avx2");
  EXPECT_NATIVE("avx2", "x86", "sse4.1", "avx2", "f16c");
  EXPECT_NATIVE("avx2", "x86", "sse4.1", "avx2", "f16c", "avx512f");
  EXPECT_NATIVE("avx512", "x86", "sse4.1", "avx2", "f16c", "avx512f", "avx512bw", "avx512dq",
                "avx512vl");
  EXPECT_NATIVE("avx512vbmi", "x86", "sse4.1", "avx2", "f16c", "avx512f", "avx512bw", "avx512dq",
                "avx512vl", "avx512vbmi");
  EXPECT_NATIVE("avx512zen", "x86", "sse4.1", "avx2", "f16c", "avx512f", "avx512bw", "avx512dq",
                "avx512vl", "avx512vbmi", "sse4a");
  EXPECT_NATIVE("avx2", "x86", "sse4.1", "avx2", "f16c", "sse4a");
}

Test(native, other_architectures) {
  EXPECT_NATIVE("neon", "aarch64", NULL);
  EXPECT_NATIVE("sve", "aarch64", "sve");
  EXPECT_NATIVE("scalar", "arm", NULL);
  EXPECT_NATIVE("neon-v7", "arm", "neon");
  EXPECT_NATIVE("scalar", "riscv64", NULL);
  EXPECT_NATIVE("rvv", "riscv64", "v");
  EXPECT_NATIVE("scalar", "other", "sse4.1", "sve", "v");
}
