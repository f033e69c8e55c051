-- What VBMI adds to AVX-512: permutes that take any byte of two vectors. On the cores that have it,
-- those of 16 bits are as quick.
local spell = require "targets.lib.spell"
local x86 = require "targets.lib.x86"

local PHASE = [[
static inline __m512i @{helper}(__m512i a, __m512i b) {
  const @{list} sources = {
      {sources}};
  return _mm512_permutex2var_epi{bits}(a, (__m512i)sources, b);
}]]

-- Each lane of `a` is paired where it lies, and each of `b` beside it; one permute then parts them.
local PAIRS = [[
static inline __m512i @{helper}(__m512i a, __m512i b) {
  const @{list} sources = {
      {sources}};
  const __m512i swap = _mm512_set4_epi32({swap});
  const __m512i own = _mm512_mask_blend_epi{bits}({odd_lanes}, a, b);
  const __m512i other = _mm512_shuffle_epi8(_mm512_mask_blend_epi{bits}({odd_lanes}, b, a), swap);
  return _mm512_permutexvar_epi{bits}((__m512i)sources, _mm512_{combine}(own, other));
}]]

-- By the bits of a lane.
local lane_names = {
  [8] = {
    list = "u8_by512",
    swap = "0x0e0f0c0d, 0x0a0b0809, 0x06070405, 0x02030001",
    odd_lanes = "0xaaaaaaaaaaaaaaaa",
  },
  [16] = {
    list = "i16x32",
    swap = "0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302",
    odd_lanes = "0xaaaaaaaa",
  },
}

---@class PermuteCosts
---@field one number Of a permute of one vector.
---@field two number Of a permute of two.
---@field pairs? number Of combining neighbours without those, if that is the cheaper way.
---@field narrow_margins number[] For the vectors below 512 bits, by their ways.

---@param vector VectorKind
---@param helpers table<string, string>
---@param costs PermuteCosts
local function spell_permutes(vector, helpers, costs)
  local ops, lanes, bits = vector.ops, vector.lanes, 512 // vector.lanes
  local names = spell.merge({ bits = bits }, lane_names[bits])
  local function define(operation, suffix, text, cost, source_of)
    local lines = {}
    for first = 0, lanes - 1, 16 do
      lines[#lines + 1] = spell.list(16, function(i) return source_of(first + i) end)
    end
    names.helper, names.sources = operation .. suffix, table.concat(lines, ",\n      ")
    helpers[names.helper] = fill(text, names)
    ops[operation] = { "@" .. names.helper .. "($a, $b)", cost = cost }
  end

  ops.order = { fill("(__m512i)__extension__(@{list}){$v}", names), cost = x86.WIDE_ORDER }
  ops.permute = { fill("_mm512_permutexvar_epi{bits}($b, $a)", names), cost = costs.one }
  ops.permute_two = { fill("_mm512_permutex2var_epi{bits}($a, $c, $b)", names), cost = costs.two }
  define("even", "_of" .. bits, PHASE, costs.two, function(i) return 2 * i end)
  define("odd", "_of" .. bits, PHASE, costs.two, function(i) return 2 * i + 1 end)
  if not costs.pairs then return end
  local kind = vector.compute == "u8" and "u8" or "i" .. bits
  local function parted(i) return 2 * i % lanes + 2 * i // lanes end
  for _, how in ipairs { "max", ops.add and "add" } do
    names.combine = how .. "_ep" .. kind
    define("pair_" .. how, ("_%sx%d"):format(kind, lanes), PAIRS, costs.pairs, parted)
  end
end

---Returns `avx512` with those permutes, as a target of its own.
---@param changes table Its name, and whatever else differs.
---@param costs PermuteCosts
---@return Target
return function(changes, costs)
  local description = require "targets.avx512"
  for _, vector in ipairs(description.vectors) do
    local bytes = spell.types[vector.compute].bytes
    if bytes < 4 and vector.lanes * bytes < 64 then
      vector.margin = costs.narrow_margins[vector.ways]
    elseif bytes < 4 and vector.ops.even then
      spell_permutes(vector, description.helpers, costs)
    end
  end
  description.extends = "avx512"
  description.attribute =
    '__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,f16c")))'
  description.cpu = require("targets.lib.cpus")[changes.name]
  return spell.merge(description, changes)
end
