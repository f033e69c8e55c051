-- Which processors run the built-in targets. `native` reads this file alone, and takes the target
-- that needs the most of the machine's features.

---@class Cpu
---@field architecture string
---@field features? string[]
---@field test? string C that is true where the target runs; without it, the target always does.
---@field prelude? string What the test needs.

-- The bits are those of CPUID: ECX of leaf 1, and from 32 on, EBX of leaf 7. Bit 1 is that of ECX
-- of leaf 7 instead, and bit 6 that of ECX of leaf 0x80000001.
local X86_BITS = {
  avx512vbmi = 1,
  sse4a = 6,
  ["sse4.1"] = 19,
  avx2 = 32 + 5,
  avx512f = 32 + 16,
  avx512dq = 32 + 17,
  avx512bw = 32 + 30,
  avx512vl = 32 + 31,
}

-- Both ways also ask whether the system saves the registers. CPUID is slow, above all under a
-- hypervisor, so its answer is kept.
local X86_PRELUDE = [[
#ifndef POOLGEN_X86_HAS
#ifdef _WIN32 /* Its C library lacks what __builtin_cpu_supports reads. */
__attribute__((noinline, unused)) static unsigned long long poolgen_ask_x86(void) {
  unsigned leaves, a, b, c, d, basic, extended = 0, later = 0, amd, saved = 0;
  __asm__("cpuid" : "=a"(leaves), "=b"(b), "=c"(c), "=d"(d) : "a"(0), "c"(0));
  __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(basic), "=d"(d) : "a"(1), "c"(0));
  __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(amd), "=d"(d) : "a"(0x80000001u), "c"(0));
  if (leaves >= 7)
    __asm__ volatile("cpuid" : "=a"(a), "=b"(extended), "=c"(later), "=d"(d) : "a"(7), "c"(0));
  if (basic >> 27 & 1) __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if ((saved & 0xe6) != 0xe6) extended &= 0xffff; /* No AVX-512. */
  if ((saved & 6) != 6) extended = 0; /* No AVX2. */
  basic = (basic & ~0x42u) | (later & 2u) | (amd & 0x40u);
  return (unsigned long long)extended << 32 | basic | 1; /* Never 0. */
}
__attribute__((unused)) static inline unsigned long long poolgen_x86_features(void) {
  static unsigned long long kept __attribute__((aligned(8)));
  unsigned long long features = __atomic_load_n(&kept, __ATOMIC_RELAXED);
  if (!features) __atomic_store_n(&kept, features = poolgen_ask_x86(), __ATOMIC_RELAXED);
  return features;
}
#define POOLGEN_X86_HAS(name, bit) (poolgen_x86_features() >> (bit) & 1)
#else
#define POOLGEN_X86_HAS(name, bit) __builtin_cpu_supports(name)
#endif
#if defined(_WIN32) || __GNUC__ >= 11 || __clang_major__ >= 19
#define POOLGEN_HAS_F16C POOLGEN_X86_HAS("f16c", 29)
#else
#define POOLGEN_HAS_F16C 1 /* This compiler cannot ask. */
#endif
#endif]]

---@param implied string[] Features that every CPU with the tested ones has.
---@param tested string[]
---@return Cpu
local function x86(implied, tested)
  local features, tests = { table.unpack(implied) }, {}
  for i, feature in ipairs(tested) do
    table.insert(features, feature)
    tests[i] = feature == "f16c" and "POOLGEN_HAS_F16C"
      or ('POOLGEN_X86_HAS("%s", %d)'):format(feature, X86_BITS[feature])
  end
  local test = table.concat(tests, " && ")
  return { architecture = "x86", features = features, test = test, prelude = X86_PRELUDE }
end

local linux = "#include <sys/auxv.h>"

---@type table<string, Cpu>
return {
  sse4 = x86({}, { "sse4.1" }),
  -- Every CPU with AVX2 has F16C, unless a virtual machine hides it.
  avx2 = x86({ "sse4.1" }, { "avx2", "f16c" }),
  avx512 = x86({ "sse4.1", "avx2" }, { "avx512f", "avx512bw", "avx512dq", "avx512vl", "f16c" }),
  avx512vbmi = x86(
    { "sse4.1", "avx2" },
    { "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "f16c" }
  ),
  -- Only AMD's cores have SSE4a.
  avx512zen = x86(
    { "sse4.1", "avx2" },
    { "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "f16c", "sse4a" }
  ),
  neon = { architecture = "aarch64" },
  ["neon-v7"] = {
    architecture = "arm",
    features = { "neon" },
    prelude = linux,
    test = "(getauxval(AT_HWCAP) & 4096 /* NEON */) != 0",
  },
  sve = {
    architecture = "aarch64",
    features = { "sve" },
    prelude = linux,
    test = "(getauxval(AT_HWCAP) & HWCAP_SVE) != 0",
  },
  rvv = {
    architecture = "riscv64",
    features = { "v" },
    prelude = linux,
    test = "(getauxval(AT_HWCAP) >> ('V' - 'A') & 1) != 0",
  },
}
