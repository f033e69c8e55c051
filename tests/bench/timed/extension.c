#include "extension.h"

#include <string.h>

const extension_facts extensions[EXTENSION_COUNT] = {
    [SSE4] = {"sse4", "SSE4.1", "-mno-sse4.2"},
    [AVX2] = {"avx2", "AVX2", "-mno-avx512f"},
    [AVX512] = {"avx512", "AVX-512 F, BW, DQ and VL", NULL},
    [AVX512_VBMI] = {"avx512vbmi", "AVX-512 with VBMI", NULL},
};

extension extension_of(const char *target) {
  if (strcmp(target, "avx512zen") == 0) return AVX512_VBMI;
  extension e = 0;
  while (e < EXTENSION_COUNT && strcmp(extensions[e].target, target) != 0) e++;
  return e;
}

bool processor_has(extension e) {
#if defined(__x86_64__) || defined(__i386__)
  if (e == SSE4) return __builtin_cpu_supports("sse4.1");
  if (e == AVX2) return __builtin_cpu_supports("avx2");
  if (e == AVX512_VBMI && !__builtin_cpu_supports("avx512vbmi")) return false;
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#else
  (void)e;
  return false;
#endif
}

const char *flag_against_later(const char *target) {
  const extension e = extension_of(target);
  return e == NO_EXTENSION ? NULL : extensions[e].flag_against_later;
}
