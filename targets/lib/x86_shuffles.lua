-- x86 operations that move or mix lanes. Most instructions keep to their block of 16 bytes.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local shuffles = {}

local ACROSS_BLOCKS = 2.5 -- The cost of ordering the quarters of 256 bits.

---Returns `byte_at(0)` to `byte_at(count - 1)`, again and again, as a constant of `bits`.
---@param bits integer
---@param count integer
---@param byte_at fun(i: integer): integer
---@return string
local function byte_constant(bits, count, byte_at)
  local function block(first)
    return "\n      " .. spell.list(16, function(i) return byte_at((first + i) % count) end)
  end
  if bits == 128 then return "_mm_setr_epi8(" .. block(0) .. ")" end
  return "_mm256_setr_epi8(" .. block(0) .. "," .. block(16) .. ")"
end

---Spells, for the kind's own type, a `pattern` on the integer registers `{a}` and `{b}`.
---@param k Kind
---@param name string
---@param cost number
---@param pattern string
---@return Spelling
local function on_bits(k, name, cost, pattern)
  if not k.is_float then return { fill(pattern, k, { a = "$a", b = "$b" }), cost = cost } end
  local bits = fill(pattern, k, { a = "x", b = "y" })
  local helper = simd.helper(k, name .. "_{tag}", { result = bits }) [[
static inline {float} {self}({float} a, {float} b) {
  const {int} x = {mm}castps_{si}(a), y = {mm}castps_{si}(b);
  return {mm}cast{si}_ps({result});
}]]
  return { helper .. "($a, $b)", cost = cost }
end

---Where a vector has several blocks, `across` slides `{a}` and `{b}` by a multiple of `step` bytes.
---@param k Kind
---@param step integer
---@param across fun(bytes: integer): string
function shuffles.slides(k, step, across)
  local function from(bytes)
    return bytes == 0 and "{a}" or bytes == k.bytes and "{b}" or across(bytes)
  end
  local slides = {}
  for n = 1, k.lanes - 1 do
    local bytes, block = n * k.lane_bytes, n * k.lane_bytes // 16 * 16
    local pattern = bytes % step == 0 and across(bytes)
      or spell.call("{mm}alignr_epi8", from(block + 16), from(block), bytes % 16)
    -- Neighbouring slides often share the step across blocks.
    local steps = k.bytes > 16 and bytes % step ~= 0 and 1.5 or 1
    slides[n] = on_bits(k, "slide" .. n, steps * (k.slide or k.shuffle), pattern)
  end
  k.ops.slide = { n = slides }
end

---Returns statements that move the even lanes of each block of `a` and `b` before its odd ones.
---@param k Kind
---@param size? integer The bytes that move together, if more than a lane.
---@return string
function shuffles.evens_first(k, size)
  size = size or k.lane_bytes
  local function source(i) return (i % 8 // size * 2 + i // 8) * size + i % size end
  local order = byte_constant(k.bits == 256 and 256 or 128, 16, source)
  if k.bits == 512 then order = "_mm512_broadcast_i32x4(" .. order .. ")" end
  local lines = [[const {int} order = {order};
  a = {mm}shuffle_epi8(a, order);
  b = {mm}shuffle_epi8(b, order);
  ]]
  return fill(lines, k, { order = order })
end

---Swaps the two middle quarters of 256 bits.
---@param k Kind
---@param a string
---@return string
local function quarters_in_order(k, a)
  local pattern = k.is_float
      and "_mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(%s), 0xd8))"
    or "_mm256_permute4x64_epi64(%s, 0xd8)"
  return pattern:format(a)
end

-- Gives `a` the first block of both, and `b` the second, so that picking from them keeps the order.
local BY_BLOCKS = [[const {type} seconds = {mm}permute2{which}(a, b, 0x31);
  a = {mm}permute2{which}(a, b, 0x20);
  b = seconds;
  ]]

---@param k Kind
local function phases(k)
  local sorting, steps = k.is_float and "" or shuffles.evens_first(k), k.is_float and 1 or 2
  local even = k.is_float and "{mm}shuffle_ps(a, b, 0x88)" or "{mm}unpacklo_epi64(a, b)"
  local odd = k.is_float and "{mm}shuffle_ps(a, b, 0xdd)" or "{mm}unpackhi_epi64(a, b)"
  local function spell_phase(name, pick, cost, start)
    local lines = (start or sorting) .. "return " .. pick
    if k.bytes == 32 then
      local ordered = "const {type} halves = %s;\n  return " .. quarters_in_order(k, "halves")
      -- A pair is one result, and so is cheaper to order afterwards.
      lines = pick ~= even and pick ~= odd and (start or sorting) .. ordered:format(pick)
        or BY_BLOCKS .. lines
      cost = cost + ACROSS_BLOCKS
    end
    local body = fill(lines, k, { which = k.is_float and "f128_ps" or "x128_si256" })
    local helper = simd.helper(k, name .. "_{tag}", { body = body }) [[
static inline {type} {self}({type} a, {type} b) {
  {body};
}]]
    k.ops[name] = { helper .. "($a, $b)", cost = cost }
  end
  spell_phase("even", even, steps * k.shuffle)
  spell_phase("odd", odd, steps * k.shuffle)
  if k.lane_bytes == 2 then
    local sums = "{mm}packs_epi32({mm}madd_epi16(a, one), {mm}madd_epi16(b, one))"
    spell_phase("pair_add", sums, 2 + k.shuffle, "const {int} one = {mm}set1_epi16(1);\n  ")
  end
  if k.bytes < 32 then return end
  local pair = ("(\n      %s, %s)"):format(even, odd)
  local cost = 2 * steps * k.shuffle + 1
  spell_phase("pair_max", (k.is_float and "{mm}max_ps" or "{mm}max_ep{compute}") .. pair, cost)
  if k.lane_bytes == 4 then spell_phase("pair_add", "{mm}add_{sized}" .. pair, cost) end
end

---@param k Kind
local function groups(k)
  for name, half in pairs { even = "lo", odd = "hi" } do
    local by_lanes, unpacked = {}, "{mm}unpack" .. half .. "_epi64({a}, {b})"
    local function add(bytes, pattern)
      if bytes < k.lane_bytes or bytes >= k.bytes then return end
      by_lanes[bytes // k.lane_bytes] = on_bits(k, name .. bytes, k.shuffle, pattern)
    end
    for bytes = k.lane_bytes, 2 do
      local names = { name = name, size = bytes, sorting = shuffles.evens_first(k, bytes) }
      names.picked = fill(unpacked, k, { a = "a", b = "b" })
      local helper = simd.helper(k, "{name}{size}_of{bits}", names) [[
static inline {int} {self}({int} a, {int} b) {
  {sorting}return {picked};
}]]
      by_lanes[bytes // k.lane_bytes] = { helper .. "($a, $b)", cost = 2 * k.shuffle }
    end
    local choice = half == "lo" and "0x88" or "0xdd"
    local floats = "{mm}shuffle_ps({mm}cast{si}_ps({a}), {mm}cast{si}_ps({b}), " .. choice .. ")"
    add(4, "{mm}castps_{si}(" .. floats .. ")")
    add(8, unpacked)
    add(16, "_mm256_permute2x128_si256({a}, {b}, " .. (half == "lo" and "0x20)" or "0x31)"))
    k.ops[name .. "_groups"] = { n = by_lanes }
  end
  if k.bytes < 32 then return end
  local words = "{mm}permutevar8x32_{words}($a, {mm}setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))"
  local zips = {
    [4 // k.lane_bytes] = { fill(words, k, { words = k.is_float and "ps" or "epi32" }), cost = 3 },
    [8 // k.lane_bytes] = { quarters_in_order(k, "$a"), cost = ACROSS_BLOCKS },
  }
  k.ops.zip_blocks = { n = zips }
end

---Each stage interleaves pieces twice as large as the one before. Those from 16 bytes up take the
---even and the odd blocks.
---@param k Kind
---@param even_blocks string
---@param odd_blocks string
---@param cost number
function shuffles.folds(k, even_blocks, odd_blocks, cost)
  for name, half in pairs { fold_low = "lo", fold_high = "hi" } do
    local stages, bits = {}, k.lane_bits
    while bits < 8 * k.bytes do
      local pattern = bits < 128 and "{mm}unpack" .. half .. "_epi" .. bits .. "({a}, {b})"
        or half == "lo" and even_blocks
        or odd_blocks
      stages[#stages + 1] = on_bits(k, name .. bits, cost, pattern)
      bits = 2 * bits
    end
    k.ops[name] = { n = stages }
  end
end

---@param k Kind
local function blends(k)
  local positions = byte_constant(k.bits, k.bytes, function(i) return i end)
  local mask = simd.helper(k, "first_bytes{shape}", { positions = positions }) [[
static inline {int} {self}(ptrdiff_t n) {
  const {int} position = {positions};
  return {mm}cmpgt_epi8({mm}set1_epi8((char)n), position);
}]]
  local any = k.is_float and "{mm}blendv_ps($b, $a, {mm}cast{si}_ps({mask}({n_bytes})))"
    or "{mm}blendv_epi8($b, $a, {mask}({n_bytes}))"
  -- The blend with a constant: its name, the bytes of each bit, and what repeats those in a pair.
  local name, unit, each_way = "ps", 4, k.ways > 1 and 0x11 or 1
  if not k.is_float then
    name, unit, each_way = k.bytes > 16 and "epi32" or "epi16", k.bytes // 8, 1
  end
  local fixed = {}
  for bytes = math.max(unit, k.lane_bytes), k.bytes - 1, math.max(unit, k.lane_bytes) do
    local bits = ((1 << bytes // unit) - 1) * each_way
    fixed[bytes // k.lane_bytes] = ("%sblend_%s($b, $a, 0x%02x)"):format(k.mm, name, bits)
  end
  k.ops.first = { n = fixed, any = fill(any, k, { mask = mask }) }
  if k.is_float and k.ways == 1 then k.ops.blend = fill("{mm}blend_ps($a, $b, $n)", k) end
end

---@param k Kind
local function permutations(k)
  local order, permute, cost = "{mm}setr_epi8($y)", "{mm}shuffle_epi8($a, $b)", k.shuffle
  if k.bytes == 32 then
    if k.lane_bytes < 4 then return end
    order, permute, cost = "{mm}setr_epi32($v)", "{mm}permutevar8x32_{sized}($a, $b)", 4
  elseif k.is_float and k.has_avx then
    order, permute = "{mm}setr_epi32($v)", "{mm}permutevar_ps($a, $b)"
  elseif k.is_float then
    permute = "_mm_castsi128_ps(_mm_shuffle_epi8(_mm_castps_si128($a), $b))"
  end
  simd.spell(k, { order = order, permute = { permute, cost = cost } })
end

---Spells every shuffle of a register of 128 or 256 bits.
---@param k Kind
function shuffles.all(k)
  local function blocks(which) return "_mm256_permute2x128_si256({a}, {b}, " .. which .. ")" end
  shuffles.slides(k, 16, function() return blocks "0x21" end)
  shuffles.folds(k, blocks "0x20", blocks "0x31", k.shuffle)
  phases(k)
  if k.ways == 1 then groups(k) end
  blends(k)
  permutations(k)
end

return shuffles
