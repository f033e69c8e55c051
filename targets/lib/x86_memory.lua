-- x86 loads and stores, which widen and narrow where a vector computes in wider lanes.
local halves = require "targets.lib.x86_halves"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local memory = {}

-- By the type of an element: what makes them of lanes twice as wide.
memory.packs = { i8 = "packs_epi16", u8 = "packus_epi16", i16 = "packs_epi32" }

-- By their number of bytes.
local reads = {
  [4] = "@load_bytes({p}, 4)",
  [8] = "_mm_loadl_epi64((const __m128i *){p})",
  [16] = "_mm_loadu_si128((const __m128i *){p})",
  [32] = "_mm256_loadu_si256((const __m256i *){p})",
}
local writes = {
  [4] = "@store_bytes($p, {a}, 4)",
  [8] = "_mm_storel_epi64((__m128i *)$p, {a})",
  [16] = "_mm_storeu_si128((__m128i *)$p, {a})",
  [32] = "_mm256_storeu_si256((__m256i *)$p, {a})",
}

---Stores the elements `bits`, one for each lane.
---@param k Kind
---@param bits string
---@return string
function memory.written(k, bits) return fill(writes[k.lanes * k.element_bytes], { a = bits }) end

---Widens the elements that `read` gets from `{p}` for each way.
---@param k Kind
---@param read string
---@param cost number Of reading, for each way.
---@return Spelling
function memory.widened(k, read, cost)
  local bits = fill(read, { p = "$p" })
  if k.ways > 1 then
    local unpack = k.lanes * k.element_bytes == 4 and "epi32" or "epi64"
    bits = ("_mm_unpacklo_%s(%s, %s)"):format(unpack, bits, fill(read, { p = "$q" }))
  end
  local pattern, widening = "{mm}cvtep{storage}_ep{compute}(" .. bits .. ")", 1
  if k.is_float then
    pattern, widening = halves.widened(k, bits)
  end
  return { pattern, cost = widening + cost * k.ways + 2 * (k.ways - 1) }
end

---Spells the accesses of whole vectors, but for the stores that narrow.
---@param k Kind
function memory.whole(k)
  local load, store = "{mm}loadu_{si}((const {int} *)$p)", "{mm}storeu_{si}(({int} *)$p, $a)"
  if k.is_float then
    load, store = "{mm}loadu_ps($p)", "{mm}storeu_ps($p, $a)"
  end
  if k.widens then
    local widened = memory.widened(k, reads[k.lanes * k.element_bytes], 0)
    simd.spell(k, { load = widened, reload = load, spill = store })
  elseif k.ways > 1 then
    local names = k.is_float and { way = "m128", from = "", to = "" }
      or { way = "m128i", from = "(const __m128i *)", to = "(__m128i *)" }
    simd.spell(k, {
      load = { "_mm256_loadu2_{way}({from}$q, {from}$p)", cost = 2 },
      store = { "_mm256_storeu2_{way}({to}$q, {to}$p, $a)", cost = 3 },
    }, names)
  else
    local pointer = k.is_float and "(const float *)p" or "p"
    local names = { load = spell.applied(fill(load, k), { p = pointer }) }
    local once = simd.helper(k, "load_once_{tag}", names) [[
static inline {type} {self}(const void *p) {
  {type} a = {load};
#ifndef __clang__
  __asm__("" : "+v"(a)); /* Else gcc loads it again for each use. */
#endif
  return a;
}]]
    simd.spell(k, { load = load, load_once = once .. "($p)", store = store })
  end
end

---@param k Kind
local function direct_pieces(k)
  local places = k.ways > 1 and "$p, $q" or "$p"
  local load = "@load_bytes{shape}(" .. places .. ", {n_bytes})"
  if k.is_float then load = "{mm}cast{si}_ps(" .. load .. ")" end
  simd.spell(k, { load_part = { load, cost = 6 * k.ways } })
  local bits = k.is_float and "{mm}castps_{si}($a)" or "$a"
  local store = ("@store_bytes{shape}(%s, %s, {n_bytes})"):format(places, bits)
  simd.store_in_pieces(k, store, k.bits == 128 and 0 or 2 * k.ways - 1.5, 3 * k.ways)
end

---Returns a function that narrows integer lanes to the size of elements.
---@param k Kind
---@return string
local function packer(k)
  local both = k.bits == 128 and "a, a" or fill(k.low .. ", " .. k.high, { a = "a" })
  local define = simd.helper(k, "pack_{storage}{tag}", { both = both })
  if k.lane_bytes == 2 * k.element_bytes then
    return define [[
static inline __m128i {self}({int} a) {
  return _mm_{pack}({both});
}]]
  end
  return define [[
static inline __m128i {self}({int} a) {
  const __m128i words = _mm_packs_epi32({both});
  return _mm_{pack}(words, words);
}]]
end

---Returns C that stores `{count}` bytes of `$a` for each way; for one, also its elements.
---@param k Kind
---@return string
---@return string?
---@return number cost
local function narrowed(k)
  local packed, cost
  if k.storage == "f16" then
    packed, cost = halves.f16_bits(k)
    if k.ways > 1 then return "@store_halves_pair($p, $q, " .. packed .. ", {count})", nil, 4 end
  else
    local lanes = k.is_float and halves.bf16_lanes(k) .. "($a)" or "$a"
    cost = 2 * k.ways + (k.is_float and 7 or 0)
    if k.ways > 1 then
      local pair = ("_mm256_{pack}(%s, %s)"):format(
        lanes,
        k.is_float and "_mm256_setzero_si256()" or lanes
      )
      return "@store_bytes_pair($p, $q, " .. pair .. ", {count})", nil, cost
    end
    packed = packer(k) .. "(" .. lanes .. ")"
  end
  return "@store_bytes($p, " .. packed .. ", {count})", packed, cost
end

---@param k Kind
local function narrowing_pieces(k)
  k.pack = k.is_float and memory.packs.i16 or memory.packs[k.storage]
  local part, packed, cost = narrowed(k)
  local n_bytes = k.element_bytes == 1 and "$n" or "$n * 2"
  simd.spell(k, {
    load_part = memory.widened(k, "@load_bytes({p}, " .. n_bytes .. ")", k.ways > 1 and 5.5 or 6),
    store = { packed and memory.written(k, packed) or part, cost = cost },
  }, { count = k.lanes * k.element_bytes })
  simd.store_in_pieces(k, fill(part, k, { count = n_bytes }), cost, 3 * k.ways)
end

---Spells the other accesses, without masks.
---@param k Kind
function memory.in_pieces(k) (k.widens and narrowing_pieces or direct_pieces)(k) end

return memory
