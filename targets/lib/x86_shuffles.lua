-- x86 operations that move or mix lanes. Most instructions keep to their block of 16 bytes.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local shuffles = {}

---Returns the byte numbers `byte_at(0)` onwards as a constant, the same in each way.
---@param bits integer
---@param count integer
---@param byte_at fun(i: integer): integer
---@return string
local function byte_constant(bits, count, byte_at)
  local lines = {}
  for line = 0, bits // 128 - 1 do
    lines[line + 1] = table.concat(
      spell.each(1, 16, function(i) return tostring(byte_at((line * 16 + i - 1) % count)) end),
      ", "
    )
  end
  return (bits == 128 and "_mm" or "_mm256")
    .. "_setr_epi8(\n      "
    .. table.concat(lines, ",\n      ")
    .. ")"
end

---Spells, for the kind's own type, a `pattern` on the integer registers `{a}` and `{b}`.
---@param k Kind
---@param name string
---@param cost number
---@param pattern string
---@return Spelling
function shuffles.on_bits(k, name, cost, pattern)
  if not k.is_float then return { fill(pattern, k, { a = "$a", b = "$b" }), cost = cost } end
  local helper = simd.define(k, "{float}", name .. "_{tag}", "{float} a, {float} b", [[
  const {int} x = {mm}castps_{si}(a), y = {mm}castps_{si}(b);
  return {mm}cast{si}_ps(]] .. pattern .. ");", { a = "x", b = "y" })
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
  k.ops.slide = {
    n = spell.each(1, k.lanes - 1, function(n)
      local bytes = n * k.lane_bytes
      if bytes % step == 0 then
        return shuffles.on_bits(k, "slide" .. n, k.shuffle, across(bytes))
      end
      local block = bytes // 16 * 16
      local pattern = spell.call("{mm}alignr_epi8", from(block + 16), from(block), bytes % 16)
      -- Neighbouring slides often share the step across blocks.
      return shuffles.on_bits(k, "slide" .. n, k.shuffle * (k.bytes > 16 and 1.5 or 1), pattern)
    end),
  }
end

---Returns a constant for shuffle_epi8 that moves the even lanes of each block before the odd ones.
---@param k Kind
---@param bits integer
---@return string
function shuffles.evens_first(k, bits)
  local size = k.lane_bytes
  return byte_constant(
    bits,
    16,
    function(i) return (i % 8 // size * 2 + i // 8) * size + i % size end
  )
end

---@param k Kind
local function phases(k)
  local sorting = k.is_float and ""
    or "  const {int} order = "
      .. shuffles.evens_first(k, k.bits)
      .. [[;
  a = {mm}shuffle_epi8(a, order);
  b = {mm}shuffle_epi8(b, order);
]]
  for name, parity in pairs {
    even = { half = "lo", lanes = "0x88" },
    odd = { half = "hi", lanes = "0xdd" },
  } do
    local picked = k.is_float and "{mm}shuffle_ps(a, b, {lanes})" or "{mm}unpack{half}_epi64(a, b)"
    local body, steps = "  return " .. picked .. ";", k.is_float and 1 or 2
    if k.bytes == 32 then
      local ordered = k.is_float
          and "_mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(halves), 0xd8))"
        or "_mm256_permute4x64_epi64(halves, 0xd8)"
      body, steps =
        "  const {type} halves = " .. picked .. ";\n  return " .. ordered .. ";", steps + 1
    end
    local helper =
      simd.define(k, "{type}", name .. "_{tag}", "{type} a, {type} b", sorting .. body, parity)
    k.ops[name] = { helper .. "($a, $b)", cost = steps * k.shuffle }
  end
end

---Each stage interleaves pieces twice as large as the one before. Those from 16 bytes up take the
---even and the odd blocks.
---@param k Kind
---@param even_blocks string
---@param odd_blocks string
function shuffles.folds(k, even_blocks, odd_blocks)
  for name, half in pairs { fold_low = "lo", fold_high = "hi" } do
    local stages, bits = {}, k.lane_bits
    while bits < 8 * k.bytes do
      local pattern = bits < 128 and "{mm}unpack" .. half .. "_epi" .. bits .. "({a}, {b})"
        or half == "lo" and even_blocks
        or odd_blocks
      stages[#stages + 1] = shuffles.on_bits(k, name .. bits, k.shuffle, pattern)
      bits = 2 * bits
    end
    k.ops[name] = { n = stages }
  end
end

---@param k Kind
local function blends(k)
  local mask = simd.define(
    k,
    "{int}",
    "first_bytes{shape}",
    "ptrdiff_t n",
    [[
  const {int} position = {positions};
  return {mm}cmpgt_epi8({mm}set1_epi8((char)n), position);]],
    { positions = byte_constant(k.bits, k.bytes, function(i) return i end) }
  ) .. "({n_bytes})"
  k.ops.first = fill("{mm}blendv_epi8($b, $a, " .. mask .. ")", k)
  if not k.is_float then return end
  k.ops.first = {
    any = fill("{mm}blendv_ps($b, $a, {mm}cast{si}_ps(" .. mask .. "))", k),
    n = spell.each(
      1,
      k.lanes - 1,
      function(n)
        return ("%sblend_ps($b, $a, 0x%02x)"):format(
          k.mm,
          ((1 << n) - 1) * (k.ways > 1 and 0x11 or 1)
        )
      end
    ),
  }
end

---@param k Kind
local function permutations(k)
  local order, permute, cost = "{mm}setr_epi32($v)", "{mm}permutevar_ps($a, $b)", k.shuffle
  if k.bytes == 32 then
    if k.lane_bytes < 4 then return end
    permute, cost = "_mm256_permutevar8x32_{sized}($a, $b)", 4
  elseif not k.is_float then
    order, permute = "{mm}setr_epi8($y)", "{mm}shuffle_epi8($a, $b)"
  elseif not k.has_avx then
    order, permute =
      "_mm_setr_epi8($y)", "_mm_castsi128_ps(_mm_shuffle_epi8(_mm_castps_si128($a), $b))"
  end
  simd.spell(k, { order = order, permute = { permute, cost = cost } })
end

---Spells every shuffle of a register of 128 or 256 bits.
---@param k Kind
function shuffles.all(k)
  local function blocks(which) return "_mm256_permute2x128_si256({a}, {b}, " .. which .. ")" end
  shuffles.slides(k, 16, function() return blocks "0x21" end)
  shuffles.folds(k, blocks "0x20", blocks "0x31")
  phases(k)
  blends(k)
  permutations(k)
end

return shuffles
