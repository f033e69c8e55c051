-- Which processors run the built-in targets. `native` reads this file alone, and takes the target
-- that needs the most of the machine's features.

---@class Cpu
---@field architecture string
---@field features? string[]
---@field test? string C that is true where the target runs; without it, the target always does.
---@field prelude? string What the test needs.

---The compiler's test also asks whether the system saves the registers.
---@param implied string[] Features that every CPU with the tested ones has.
---@param tested string[]
---@return Cpu
local function x86(implied, tested)
  local features, tests = { table.unpack(implied) }, {}
  for i, feature in ipairs(tested) do
    table.insert(features, feature)
    tests[i] = '__builtin_cpu_supports("' .. feature .. '")'
  end
  return { architecture = "x86", features = features, test = table.concat(tests, " && ") }
end

---Adds F16C, which every CPU with AVX2 has unless a virtual machine hides it.
---@param cpu Cpu
---@return Cpu
local function with_f16c(cpu)
  table.insert(cpu.features, "f16c")
  cpu.test = cpu.test .. " && POOLGEN_HAS_F16C"
  cpu.prelude = [[
#if __GNUC__ >= 11 || __clang_major__ >= 19
#define POOLGEN_HAS_F16C __builtin_cpu_supports("f16c")
#else
#define POOLGEN_HAS_F16C 1 /* This compiler cannot ask. */
#endif]]
  return cpu
end

local linux = "#include <sys/auxv.h>"

---@type table<string, Cpu>
return {
  sse4 = x86({}, { "sse4.1" }),
  avx2 = with_f16c(x86({ "sse4.1" }, { "avx2" })),
  avx512 = with_f16c(x86({ "sse4.1", "avx2" }, { "avx512f", "avx512bw", "avx512dq", "avx512vl" })),
  neon = { architecture = "aarch64" },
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
