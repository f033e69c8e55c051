-- x86 with AVX-512 as Skylake-X has it: F, BW, DQ and VL. It also has the vectors of AVX2, for rows
-- and pixels that would leave much of 512 bits idle.
--
-- Costs are in operations on 256 bits, and were fitted to timings on an Intel Emerald Rapids.
local halves = require "targets.lib.x86_halves"
local memory = require "targets.lib.x86_memory"
local shuffles = require "targets.lib.x86_shuffles"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"
local x86 = require "targets.lib.x86"

local SHUFFLE = 2.5 -- One a cycle, but beside arithmetic. So is a slide of 256 bits.
local SORTED_PICK = 6 -- Two shuffles, in code that has little else to do.
local FOLD = 1.8 -- A shuffle, in code that keeps the other port as busy.
local ARITHMETIC = 1.5 -- Two ports of three remain.
local MASKED_LOAD, MASKED_STORE = 2, 3 -- More steps, and often two cache lines for a few lanes.

-- Floats mostly wait for memory, where 256 bits are as fast and straddle fewer cache lines.
local FLOAT_MARGIN = 1.03

-- Where 256 bits can beat 512: on short rows, and on a few channels that end in a partial vector.
local LEAVES_LANES_IDLE = "inner == 1 && known(w) && (w < 2 * lanes || lane_bytes == 1 && sw > 2)"
  .. " || inner > 1 && inner % (2 * lanes) != 0 && inner < 8 * lanes"

---Returns C for the mask of the first few of some lanes.
---@param k Kind
---@param lanes integer
---@param few? string C for how many; `$n` by default.
---@return string
local function mask(k, lanes, few)
  local names = { count = math.max(lanes, 8), bits = "(1ull << n) - 1" }
  if lanes == 64 then names.bits = "n < 64 ? (1ull << n) - 1 : ~0ull" end
  return simd.helper(k, "first{count}", names) [[
static inline __mmask{count} {self}(ptrdiff_t n) {
  return (__mmask{count})({bits});
}]] .. ("(%s)"):format(few or "$n")
end

---Returns the patterns of a load and a store by a register of `bits`, with `%s` for the value.
---@param k Kind
---@param bits integer
---@param is_whole boolean
---@return string
---@return string
local function access_patterns(k, bits, is_whole)
  if is_whole and k.is_float then return "{own}loadu_ps($p)", "{own}storeu_ps($p, %s)" end
  if is_whole then
    return "{own}loadu_si{bits}((const {register} *)$p)",
      "{own}storeu_si{bits}(({register} *)$p, %s)"
  end
  if bits == 512 then
    return "{own}maskz_loadu_{sized}({mask}, $p)", "{own}mask_storeu_{sized}($p, {mask}, %s)"
  end
  -- With a mask of larger lanes, gcc 12 may use an extract or a blend, which touches them all.
  local bytes = mask(k, bits // 8, k.lane_bytes > 1 and k.lane_bytes .. " * $n" or nil)
  local load = "{own}maskz_loadu_epi8(" .. bytes .. ", $p)"
  local store = "{own}mask_storeu_epi8($p, " .. bytes .. ", %s)"
  if not k.is_float then return load, store end
  return "{own}castsi{bits}_ps(" .. load .. ")", store:format "{own}castps_si{bits}(%s)"
end

---Spells the partial accesses of a vector that does not widen. A known count takes the narrowest
---register that holds it, as an access is split between cache lines even where its mask is off.
---@param k Kind
local function direct_parts(k)
  local loads, stores, kind = { n = {} }, { n = {} }, k.is_float and "ps" or "si"
  local function cast(how, from, to, a)
    return from == to and a or ("%s%s%s%d_%s%d(%s)"):format(k.mm, how, kind, from, kind, to, a)
  end
  local function access(bits, is_whole)
    local narrow = x86.register { bits = bits, shuffle = SHUFFLE }
    local names = { own = narrow.mm, bits = bits, register = narrow.int }
    local load, store = access_patterns(k, bits, is_whole)
    load = fill(cast("zext", bits, k.bits, load), k, names)
    store = fill(store:format(cast("cast", k.bits, bits, "$a")), k, names)
    if is_whole then return { load, cost = 0 }, { store, cost = 0 } end
    return { load, cost = MASKED_LOAD }, { store, cost = MASKED_STORE }
  end
  local first, bits = 1, 128
  while bits < k.bits do
    local lanes, load, store = bits // k.lane_bits, access(bits, false)
    for n = first, lanes - 1 do
      loads.n[n], stores.n[n] = load, store
    end
    loads.n[lanes], stores.n[lanes] = access(bits, true)
    first, bits = lanes + 1, 2 * bits
  end
  loads.any, stores.any = access(k.bits, false)
  k.ops.load_part, k.ops.store_part = loads, stores
end

---@param k Kind
local function widening_parts(k)
  local bytes, names = k.lanes * k.element_bytes, { stored = "epi" .. 8 * k.element_bytes }
  names.half = bytes == 32 and "_mm256_" or "_mm_"
  names.half_mask = mask(k, math.max(bytes, 16) // k.element_bytes)
  local read = fill("{half}maskz_loadu_{stored}({half_mask}, {p})", names, { p = "{p}" })
  local cost = 2 * SHUFFLE
  local packed, part
  if k.storage == "f16" then
    packed = halves.f16_bits(k)
    part = "{half}mask_storeu_epi16($p, {half_mask}, " .. packed .. ")"
  else
    local lanes = k.is_float and halves.bf16_lanes(k) .. "($a)" or "$a"
    packed = "{mm}cvtepi{lane_bits}_{stored}(" .. lanes .. ")"
    part = "{mm}mask_cvtepi{lane_bits}_storeu_{stored}($p, {mask}, " .. lanes .. ")"
    cost = cost + (k.is_float and 7 or 0)
  end
  k.ops.load.cost = math.max(k.ops.load.cost, SHUFFLE)
  simd.spell(k, {
    load_part = memory.widened(k, read, SHUFFLE),
    store = { memory.written(k, packed), cost = cost },
    store_part = { part, cost = cost + MASKED_STORE },
  }, names)
end

---Even and odd lanes of 4 bytes are picked directly; smaller ones are sorted into runs of 8 first.
---@param k Kind
local function phases(k)
  local size, names = 4, { sorting = "", listed = "epi32", picked = k.sized }
  if k.lane_bytes < 4 then
    size, names = 8, { sorting = shuffles.evens_first(k), listed = "epi64", picked = "epi64" }
  end
  for name, parity in pairs { even = 0, odd = 1 } do
    names.sources = spell.list(k.bytes // size, function(i) return 2 * i + parity end)
    local helper = simd.helper(k, name .. "_{tag}", names) [[
static inline {type} {self}({type} a, {type} b) {
  {sorting}const {int} sources =
      {mm}setr_{listed}({sources});
  return {mm}permutex2var_{picked}(a, sources, b);
}]]
    k.ops[name] = { helper .. "($a, $b)", cost = size == 8 and SORTED_PICK or SHUFFLE }
  end
end

---@param k Kind
local function wide_shuffles(k)
  local function across(bytes) return "{mm}alignr_epi32({b}, {a}, " .. bytes // 4 .. ")" end
  local function blocks(which) return "{mm}shuffle_i32x4({a}, {b}, " .. which .. ")" end
  shuffles.slides(k, 4, across)
  shuffles.folds(k, blocks "0x88", blocks "0xdd", FOLD)
  phases(k)
  if k.lane_bytes == 1 then return end
  simd.spell(k, {
    order = { "{mm}setr_epi{lane_bits}($v)", cost = x86.WIDE_ORDER },
    permute = { "{mm}permutexvar_{sized}($b, $a)", cost = SHUFFLE + 2 // k.lane_bytes },
    permute_two = { "{mm}permutex2var_{sized}($a, $c, $b)", cost = SHUFFLE + 2 // k.lane_bytes },
  })
  if k.lanes < 32 then return end
  -- No intrinsic lists so many lanes in order.
  k.helpers.i16x32 = "typedef int16_t @i16x32 __attribute__((vector_size(64)));"
  local list = "(__m512i)__extension__(@i16x32){$v}"
  k.ops.literal, k.ops.order = list, { list, cost = x86.WIDE_ORDER }
end

---@param k Kind
local function describe(k)
  if k.bits < 512 then
    x86.describe(k)
    if k.bits == 256 and k.ways == 1 and not (k.widens or k.is_helper) then direct_parts(k) end
    return
  end
  x86.describe_common(k)
  if k.is_helper then return end
  x86.share(k, wide_shuffles)
  k.mask = mask(k, k.lanes)
  local parts = k.widens and widening_parts or direct_parts
  parts(k)
  if k.is_float then k.ops.blend = fill("{mm}mask_blend_ps($n, $a, $b)", k) end
  k.ops.first = fill("{mm}mask_blend_{sized}({mask}, $b, $a)", k)
end

---@param vector VectorKind
local function weigh_wide(vector)
  for _, name in ipairs { "add", "mul", "max", "min" } do
    local spelling = vector.ops[name]
    if type(spelling) == "string" then vector.ops[name] = { spelling, cost = ARITHMETIC } end
  end
  if vector.compute == "f32" then vector.margin = FLOAT_MARGIN end
end

-- A run that is shorter than the widest register takes a mask, so that serves any open shape,
-- but for a few dozen channels of bytes.
local widest =
  x86.register { bits = 512, shuffle = SHUFFLE, need = simd.wide_need .. " || inner < lanes / 2" }
widest.has_avx = true
local whole, half, pair = table.unpack(x86.avx2_registers())
whole.need = ("(%s) && known(inner) && (%s)"):format(whole.need, LEAVES_LANES_IDLE)
  .. " || !known(inner) && element_bytes == 1"
whole.slide = SHUFFLE
half.need = ("(%s) && (known(inner) || element_bytes == 1)"):format(half.need)
pair.need = "element_bytes == 1 && (!known(w) || w <= 3 * lanes)"
local vectors, helpers = x86.vectors({ widest, whole, half, pair }, describe)
for _, vector in ipairs(vectors) do
  local bytes = vector.lanes * spell.types[vector.compute].bytes
  if bytes >= widest.bytes then weigh_wide(vector) end
end

-- The pieces of a narrower vector are one masked access.
helpers.load_bytes = [[
static inline __m128i @load_bytes(const void *from, ptrdiff_t n) {
  if (__builtin_constant_p(n) && n == 8) return _mm_loadl_epi64((const __m128i *)from);
  return _mm_maskz_loadu_epi8(@first16(n), from);
}]]
helpers.store_bytes = [[
static inline void @store_bytes(void *to, __m128i a, ptrdiff_t n) {
  if (__builtin_constant_p(n) && n == 8) _mm_storel_epi64((__m128i *)to, a);
  else _mm_mask_storeu_epi8(to, @first16(n), a);
}]]

return target {
  version = 1,
  name = "avx512",
  summary = "x86 with AVX-512 F, BW, DQ and VL",
  verified = "run natively",
  note = x86.note,
  prelude = [[
#pragma GCC diagnostic push /* g++ 12 objects to the undefined values in its own header. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop]],
  attribute = '__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,f16c")))',
  buffer_attribute = x86.buffer_attribute,
  prefetch = { call = "__builtin_prefetch", stores = true },
  cpu = require("targets.lib.cpus").avx512,
  wrappers = { "onnxruntime" },
  limits = { code_bytes = 9830, stack_bytes = 32768, cache_bytes = 49152, registers = 32 },
  machine = {
    loads = 2,
    stores = 1,
    operations = 3,
    instructions = 6,
    instruction_bytes = 6,
    miss_cycles = 0.9,
    port_bytes = 64,
    misaligned = 1.8,
  },
  costs = require "targets.lib.zen3_costs" {
    loop_cycles = 6,
    instruction_cycles = 0.05,
    split_lines = 2,
    split_misses = 0.3,
    cache_ways = 12,
    stream_bytes = 45,
    per_stream = 0.0004,
    prefetch_streams = 24,
    prefetch_lines = 8,
    unhidden_by_misses = 0.35,
  },
  vectors = vectors,
  helpers = helpers,
}
