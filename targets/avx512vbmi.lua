-- x86 with AVX-512 VBMI, from Ice Lake and Zen 4: `avx512`, and permutes that take any byte of two
-- vectors. Those of 16 bits are as quick on these cores.
local description = require "targets.avx512"
local spell = require "targets.lib.spell"

local PERMUTE = 2.5 -- As measured on a Zen 5. Intel's cores take longer over two vectors.
-- With these permutes, 512 bits leave few lanes idle. By a narrower vector's ways: pairs still suit
-- short rows of an open width.
local NARROW_MARGINS = { 1.3, 1.1 }
local ORDER = 8 -- Its 64 bytes count against the budget for code.

local PHASE = [[
static inline __m512i @{name}_of{bits}(__m512i a, __m512i b) {
  const @{list} sources = {
      {sources}};
  return _mm512_permutex2var_epi{bits}(a, (__m512i)sources, b);
}]]

---@param vector VectorKind
local function spell_permutes(vector)
  local ops, bits = vector.ops, 512 // vector.lanes
  local names = { bits = bits, list = bits == 8 and "u8_by512" or "i16x32" }
  ops.order = { fill("(__m512i)__extension__(@{list}){$v}", names), cost = ORDER }
  ops.permute = { fill("_mm512_permutexvar_epi{bits}($b, $a)", names), cost = PERMUTE }
  ops.permute_two = { fill("_mm512_permutex2var_epi{bits}($a, $c, $b)", names), cost = PERMUTE }
  for name, parity in pairs { even = 0, odd = 1 } do
    local lines = {}
    for first = 0, vector.lanes - 1, 16 do
      lines[#lines + 1] = spell.list(16, function(i) return 2 * (first + i) + parity end)
    end
    names.name, names.sources = name, table.concat(lines, ",\n      ")
    description.helpers[fill("{name}_of{bits}", names)] = fill(PHASE, names)
    ops[name] = { fill("@{name}_of{bits}($a, $b)", names), cost = PERMUTE }
  end
end

for _, vector in ipairs(description.vectors) do
  local bytes = spell.types[vector.compute].bytes
  if bytes < 4 and vector.ops.even and vector.lanes * bytes == 64 then spell_permutes(vector) end
  if bytes < 4 and vector.lanes * bytes < 64 then vector.margin = NARROW_MARGINS[vector.ways] end
end

return target(spell.merge(description, {
  name = "avx512vbmi",
  extends = "avx512",
  summary = "x86 with AVX-512 F, BW, DQ, VL and VBMI",
  attribute = '__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,f16c")))',
  cpu = require("targets.lib.cpus").avx512vbmi,
}))
