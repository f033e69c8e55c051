-- x86 loads and stores, which widen and narrow where a vector sums in wider lanes.
local simd = require "targets.lib.simd"

local memory = {}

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

---Stores one of `bytes` for each lane.
---@param k Kind
---@param bytes string
---@return string
function memory.written(k, bytes) return fill(writes[k.lanes], { a = bytes }) end

---Widens the bytes that `read` gets from `{p}` for each way.
---@param k Kind
---@param read string
---@return string
function memory.widened(k, read)
  local bytes = fill(read, { p = "$p" })
  if k.ways > 1 then
    bytes = ("_mm_unpacklo_epi64(%s, %s)"):format(bytes, fill(read, { p = "$q" }))
  end
  return "{mm}cvtep{storage}_ep{compute}(" .. bytes .. ")"
end

---Spells the accesses of whole vectors, but for the stores that narrow.
---@param k Kind
function memory.whole(k)
  local load, store = "{mm}loadu_{si}((const {int} *)$p)", "{mm}storeu_{si}(({int} *)$p, $a)"
  if k.widens then
    local widened = { memory.widened(k, reads[k.lanes]), cost = 2 * k.ways - 1 }
    simd.spell(k, { load = widened, reload = load, spill = store })
  elseif k.ways > 1 then
    local names = k.is_float and { way = "m128", from = "", to = "" }
      or { way = "m128i", from = "(const __m128i *)", to = "(__m128i *)" }
    simd.spell(k, {
      load = { "_mm256_loadu2_{way}({from}$q, {from}$p)", cost = 2 },
      store = { "_mm256_storeu2_{way}({to}$q, {to}$p, $a)", cost = 3 },
    }, names)
  elseif k.is_float then
    simd.spell(k, { load = "{mm}loadu_ps($p)", store = "{mm}storeu_ps($p, $a)" })
  else
    simd.spell(k, { load = load, store = store })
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

---Returns a function that narrows the lanes to bytes.
---@param k Kind
---@return string
local function packer(k)
  local halves = k.bits == 128 and "a, a" or fill(k.low .. ", " .. k.high, { a = "a" })
  local define = simd.helper(k, "pack_{storage}{tag}", { halves = halves })
  if k.compute == "i16" then
    return define [[
static inline __m128i {self}({int} a) {
  return _mm_{pack}({halves});
}]]
  end
  return define [[
static inline __m128i {self}({int} a) {
  const __m128i words = _mm_packs_epi32({halves});
  return _mm_{pack}(words, words);
}]]
end

---@param k Kind
local function narrowing_pieces(k)
  k.pack = k.storage == "u8" and "packus_epi16" or "packs_epi16"
  local part = "@store_bytes_pair($p, $q, _mm256_{pack}($a, $a), %s)"
  local whole = part:format(k.lanes)
  if k.ways == 1 then
    local packed = packer(k) .. "($a)"
    part, whole = "@store_bytes($p, " .. packed .. ", %s)", memory.written(k, packed)
  end
  simd.spell(k, {
    load_part = { memory.widened(k, "@load_bytes({p}, $n)"), cost = 7 * k.ways },
    store = { whole, cost = 2 * k.ways },
  })
  simd.store_in_pieces(k, part:format "$n", 2 * k.ways, 3 * k.ways)
end

---Spells the other accesses, without masks.
---@param k Kind
function memory.in_pieces(k) (k.widens and narrowing_pieces or direct_pieces)(k) end

return memory
