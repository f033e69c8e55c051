-- x86 with AVX-512 as Skylake-X has it: F, BW, DQ and VL. Masks make the tails. Bytes cannot cross
-- between blocks of 128 bits in one step, so short rows of them go in pairs of blocks, as on AVX2.
local memory = require "targets.lib.x86_memory"
local shuffles = require "targets.lib.x86_shuffles"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"
local x86 = require "targets.lib.x86"

-- One of the two ports for operations can move lanes.
local SHUFFLE = 2

---Returns C for the mask of the first `$n` of some lanes.
---@param k Kind
---@param lanes integer
---@return string
local function mask(k, lanes)
  local bits = lanes < 64 and "(__mmask{count})((1ull << n) - 1)"
    or "n < 64 ? (1ull << n) - 1 : ~0ull"
  local more = { count = math.max(lanes, 8) }
  return simd.define(
    k,
    "__mmask{count}",
    "first{count}",
    "ptrdiff_t n",
    "  return " .. bits .. ";",
    more
  ) .. "($n)"
end

---Intrinsics cannot list 512 bits of narrow lanes in order.
---@param k Kind
---@param element string
---@param list string
---@return string
local function constant(k, element, list)
  local name = simd.name(k, element, element)
  k.helpers[name] = ("typedef %s @%s __attribute__((vector_size(64)));"):format(
    spell.types[element].c_name,
    name
  )
  return ("(__m512i)__extension__(@%s){%s}"):format(name, list)
end

---@param k Kind
local function masked_memory(k)
  k.mask = mask(k, k.lanes)
  if not k.widens then
    return simd.spell(k, {
      load_part = { "{mm}maskz_loadu_{sized}({mask}, $p)", cost = 1 },
      store_part = { "{mm}mask_storeu_{sized}($p, {mask}, $a)", cost = 0.5 },
    })
  end
  local read = k.lanes == 32 and "_mm256_maskz_loadu_epi8(" or "_mm_maskz_loadu_epi8("
  local narrowed = "{mm}cvt{sized}_epi8($a)"
  simd.spell(k, {
    load = { k.ops.load[1], cost = SHUFFLE },
    load_part = {
      memory.widened(k, read .. mask(k, math.max(k.lanes, 16)) .. ", {p})"),
      cost = 1 + SHUFFLE,
    },
    store = { memory.written(k, narrowed), cost = 2 * SHUFFLE },
    store_part = { "{mm}mask_cvt{sized}_storeu_epi8($p, {mask}, $a)", cost = 2 * SHUFFLE + 0.5 },
  })
end

---Even and odd lanes of 4 bytes are picked directly; smaller ones are sorted into runs of 8 first.
---@param k Kind
local function phases(k)
  local size, sorting = 4, ""
  if k.lane_bytes < 4 then
    size, sorting =
      8, [[
  const __m128i block = ]] .. shuffles.evens_first(k, 128) .. [[;
  const {int} order = {mm}broadcast_i32x4(block);
  a = {mm}shuffle_epi8(a, order);
  b = {mm}shuffle_epi8(b, order);
]]
  end
  for name, parity in pairs { even = 0, odd = 1 } do
    local sources = spell.each(
      1,
      k.bytes // size,
      function(i) return tostring(2 * i - 2 + parity) end
    )
    local helper = simd.define(k, "{type}", name .. "_{tag}", "{type} a, {type} b", sorting .. [[
  const {int} sources =
      {mm}setr_{listed}({sources});
  return {mm}permutex2var_{picked}(a, sources, b);]], {
      sources = table.concat(sources, ", "),
      listed = size == 4 and "epi32" or k.bits == 256 and "epi64x" or "epi64",
      picked = size == 4 and k.sized or "epi64",
    })
    k.ops[name] = { helper .. "($a, $b)", cost = size // 4 * SHUFFLE }
  end
end

---The shuffles of a vector of several blocks.
---@param k Kind
local function wide_shuffles(k)
  shuffles.slides(
    k,
    4,
    function(bytes) return "{mm}alignr_epi32({b}, {a}, " .. bytes // 4 .. ")" end
  )
  local even, odd = "0x88", "0xdd"
  if k.bits == 256 then
    even, odd = "0", "3"
  end
  local blocks = "{mm}shuffle_i32x4({a}, {b}, %s)"
  shuffles.folds(k, blocks:format(even), blocks:format(odd))
  phases(k)
  if k.lane_bytes == 1 then return end
  simd.spell(k, {
    order = "{mm}setr_epi{lane_bits}($v)",
    permute = { "{mm}permutexvar_{sized}($b, $a)", cost = SHUFFLE + 2 // k.lane_bytes },
  })
  if k.bits == 512 and k.compute == "i16" then
    k.ops.literal = constant(k, "i16", "$v")
    k.ops.order = k.ops.literal
  end
end

---A pair is spelled as on AVX2, but its pieces are one masked access for each way.
---@param k Kind
local function describe_pair(k)
  x86.describe(k)
  k.ops.load_part.cost = k.ops.load.cost + 2
  k.ops.store_part = { k.ops.store_part.any[1], cost = k.ops.store.cost + 1 }
end

---@param k Kind
local function describe(k)
  if k.ways > 1 then return describe_pair(k) end
  x86.describe_common(k)
  masked_memory(k);
  (k.bits == 128 and shuffles.all or wide_shuffles)(k)
  k.ops.first = fill("{mm}mask_blend_{sized}({mask}, $b, $a)", k)
  if k.bits == 512 and not k.is_float then -- Only one port compares integers at this width.
    simd.spell(k, { max = { k.ops.max, cost = 2 }, min = { k.ops.min, cost = 2 } })
  end
end

---@param bits integer
---@param need string
---@param ways? integer
---@return Register
local function register(bits, need, ways)
  local tail = not ways and "mask" or nil
  return x86.register {
    bits = bits,
    ways = ways,
    need = need,
    tail = tail,
    shuffle = SHUFFLE,
    has_avx = true,
  }
end

-- With masks, the widest register takes any count of channels. Narrower ones take what fits them.
local short_rows = "known(inner) && inner == 1 && known(w) && w <= %s * lanes"
local vectors, helpers = x86.vectors({
  register(512, "!known(inner) || inner == 1 || inner <= lanes / 4 || inner > lanes / 2"),
  register(256, "known(inner) && inner > lanes / 2 && inner <= lanes || " .. short_rows:format(2)),
  register(
    128,
    "known(inner) && inner > 1 && inner <= lanes || element_bytes == 1 && " .. x86.half_need
  ),
  register(256, "element_bytes == 1 && (!known(w) || w <= 4 * lanes || sw > 2 && sw != 4)", 2),
}, describe)

helpers.load_bytes = [[
static inline __m128i @load_bytes(const void *from, ptrdiff_t n) {
  return _mm_maskz_loadu_epi8(@first16(n), from);
}]]
helpers.store_bytes = [[
static inline void @store_bytes(void *to, __m128i a, ptrdiff_t n) {
  _mm_mask_storeu_epi8(to, @first16(n), a);
}]]

return target {
  version = 1,
  name = "avx512",
  summary = "x86 with AVX-512 F, BW, DQ and VL",
  verified = "run under Bochs, not on hardware",
  note = x86.note,
  prelude = "#include <immintrin.h>",
  attribute = '__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))',
  buffer_attribute = x86.buffer_attribute,
  cpu = require("targets.lib.cpus").avx512,
  limits = { code_bytes = 8192, stack_bytes = 32768, cache_bytes = 32768, registers = 32 },
  -- Those of a Skylake-X.
  machine = { loads = 2, stores = 1, operations = 2, instructions = 4, instruction_bytes = 7 },
  vectors = vectors,
  helpers = helpers,
}
