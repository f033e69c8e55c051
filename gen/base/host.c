#include "base/host.h"

#ifdef __linux__
#include <sys/auxv.h>
#endif

typedef struct {
  const char *name; /* NULL at the end of a list. */
  bool present;
} feature;

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define X86_FEATURE(name)                                                                          \
  { name, __builtin_cpu_supports(name) }

/* Older compilers do not know this feature by name. */
static bool has_f16c(void) {
  unsigned a, b, c, d;
  return __get_cpuid(1, &a, &b, &c, &d) && c & bit_F16C;
}
#endif

pg_host pg_find_host(pg_arena *arena) {
#if defined(__x86_64__) || defined(__i386__)
  pg_host host = {.architecture = "x86"};
  const feature features[] = {X86_FEATURE("sse4.1"),   X86_FEATURE("avx2"),
                              {"f16c", has_f16c()},    X86_FEATURE("avx512f"),
                              X86_FEATURE("avx512bw"), X86_FEATURE("avx512dq"),
                              X86_FEATURE("avx512vl"), X86_FEATURE("avx512vbmi"),
                              X86_FEATURE("sse4a"),    {0}};
#elif defined(__aarch64__)
  pg_host host = {.architecture = "aarch64"};
  const feature features[] = {
#ifdef __linux__
      {"sve", getauxval(AT_HWCAP) & HWCAP_SVE},
#endif
      {0}};
#elif defined(__arm__) && defined(__linux__)
  enum { NEON_BIT = 12 }; /* C libraries differ in what they call it. */
  pg_host host = {.architecture = "arm"};
  const feature features[] = {{"neon", getauxval(AT_HWCAP) >> NEON_BIT & 1}, {0}};
#elif defined(__riscv) && __riscv_xlen == 64 && defined(__linux__)
  pg_host host = {.architecture = "riscv64"};
  const feature features[] = {{"v", getauxval(AT_HWCAP) >> ('V' - 'A') & 1}, {0}};
#else
  pg_host host = {.architecture = "other"};
  const feature features[] = {{0}};
#endif
  for (const feature *f = features; f->name; f++) {
    if (f->present) PG_PUSH(arena, host.features, f->name);
  }
  return host;
}
