-- What SSE, AVX2 and AVX-512 have in common: the shapes of their registers.
local arithmetic = require "targets.lib.x86_arithmetic"
local bytes_helpers = require "targets.lib.x86_bytes"
local indices = require "targets.lib.x86_indices"
local keys = require "targets.lib.x86_keys"
local memory = require "targets.lib.x86_memory"
local nan_flag = require "targets.lib.x86_nan_flag"
local shuffles = require "targets.lib.x86_shuffles"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"
local sums = require "targets.lib.x86_sums"

local x86 = {}

x86.note = "The file builds with gcc or clang, and needs no -m flag."
x86.buffer_attribute = "__attribute__((aligned(64)))"
x86.WIDE_ORDER = 8 -- The cost of an `order` of 512 bits, whose 64 bytes count as code.

-- Where there are pairs, they take the rows of several planes from the 128-bit register.
local HALF_NEED = ("(%s) && (!known(inner) || inner > 1 || !known(planes) || planes < 4)"):format(
  simd.narrow_need
)

-- Long rows of floats fill a whole register as well, and spare the loads of halves.
local PAIR_NEED = "element_bytes < 4 || !known(w) || w <= 8 * lanes"

-- By the bits of a register: the prefix of its intrinsics, and the halves of an integer `{a}`.
local widths = {
  [128] = {
    mm = "_mm_",
    half = "__m128i",
    low = "{a}",
    high = "_mm_unpackhi_epi64({a}, {a})",
    joined = "_mm_unpacklo_epi64(low, high)",
  },
  [256] = {
    mm = "_mm256_",
    half = "__m128i",
    low = "_mm256_castsi256_si128({a})",
    high = "_mm256_extracti128_si256({a}, 1)",
    joined = "_mm256_set_m128i(high, low)",
  },
  [512] = {
    mm = "_mm512_",
    half = "__m256i",
    low = "_mm512_castsi512_si256({a})",
    high = "_mm512_extracti64x4_epi64({a}, 1)",
    joined = "_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1)",
  },
}

---A register of `bits` and `ways`, in which moving lanes about costs `shuffle`, or in a slide
---`slide` if that is given.
---@param r {bits: integer, ways?: integer, shuffle: number, need?: string, [string]: any}
---@return Register
function x86.register(r)
  spell.merge(r, widths[r.bits])
  r.bytes, r.si = r.bits // 8 // (r.ways or 1), "si" .. r.bits
  r.shared, r.nan_flag = {}, nan_flag.description
  r.float, r.int = "__m" .. r.bits, "__m" .. r.bits .. "i"
  r.shape = r.ways and "_pair" or r.bits == 256 and "_whole" or ""
  return r
end

---Most of its shuffles work on each 128-bit half alone, so besides whole registers AVX2 has pairs
---of halves, which hold the same place in two planes.
---@return Register[]
function x86.avx2_registers()
  -- At a stride of two, a whole register also takes two pixels at a time.
  local whole_need = simd.wide_need .. " || sw == 2"
  return {
    x86.register { bits = 256, shuffle = 1.5, has_avx = true, need = whole_need },
    x86.register { bits = 128, shuffle = 1.5, has_avx = true, need = HALF_NEED },
    x86.register { bits = 256, shuffle = 1.5, has_avx = true, ways = 2, need = PAIR_NEED },
  }
end

---Gives `k` what `describe` spells for its register and compute type, whatever they store.
---@param k Kind
---@param describe fun(k: Kind)
function x86.share(k, describe)
  local own, by_type = k.ops, k.shared[describe] or {}
  k.shared[describe] = by_type
  if not by_type[k.compute] then
    k.ops = {}
    describe(k)
    by_type[k.compute], k.ops = k.ops, own
  end
  spell.merge(own, by_type[k.compute])
end

---Spells what all widths spell alike.
---@param k Kind
function x86.describe_common(k)
  k.type, k.order_type = k.is_float and k.float or k.int, k.int
  k.sized = k.is_float and "ps" or "epi" .. k.lane_bits
  x86.share(k, arithmetic.lanewise)
  if k.widens and not k.is_float and not k.is_helper then arithmetic.groups(k) end
  memory.whole(k)
  indices(k)
end

---Spells everything, for a register of 128 or 256 bits and without masks.
---@param k Kind
function x86.describe(k)
  x86.describe_common(k)
  if k.is_helper then return end
  memory.in_pieces(k)
  x86.share(k, shuffles.all)
end

---@param registers Register[] The widest first.
---@param describe fun(k: Kind)
---@return VectorKind[]
---@return table<string, string> helpers
function x86.vectors(registers, describe)
  if not needs_vectors then return {}, {} end
  local helpers = spell.merge(spell.merge({}, bytes_helpers), nan_flag.helpers)
  local function describe_any(k)
    if k.compute == "f16" or k.compute == "bf16" then return keys(k, describe) end
    describe(k)
  end
  registers[1].compares_halves = true
  local vectors = simd.vectors(registers, helpers, describe_any)
  sums(vectors, helpers, registers[1])
  return vectors, helpers
end

return x86
