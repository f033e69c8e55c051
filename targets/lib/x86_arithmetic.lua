-- x86 operations on each lane by itself.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"
local strict = require "targets.lib.x86_strict"

local arithmetic = {}

---An operation of the divider, which takes `more` time for 512 bits, but no more code.
---@param k Kind
---@param pattern string
---@param cost number
---@param more number
---@return Spelling
local function slow(k, pattern, cost, more)
  return { pattern, cost = cost, library_cost = k.bits == 512 and more or nil }
end

---Divides 32-bit lanes, as floats or as doubles.
---@param k Kind
---@param names {whole: string, real: string, p: string, growth: string, [string]: string}
---@return string
local function quotients(k, names)
  local nearest = k.bits < 512 and "{mm}cvtt{p}_epi32({mm}round_{p}(mean, {mode}))"
    or "{mm}cvt_round{p}_epi32(mean, {mode})"
  names.mode = "_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC"
  names.nearest = fill(nearest, k, names)
  return simd.helper(k, "quotients{bits}_{p}", names) [[
static inline {whole} {self}({whole} a, {whole} b) {
  /* Growing by a hair takes a tie away from zero, and nothing else across one. */
  const {real} scale = {mm}div_{p}({mm}set1_{p}({growth}), {mm}cvtepi32_{p}(b));
  const {real} mean = {mm}mul_{p}({mm}cvtepi32_{p}(a), scale);
  return {nearest};
}]]
end

---@param k Kind
---@return string
local function divide_i16(k)
  local of = quotients(k, { whole = k.int, real = k.float, p = "ps", growth = "1.000002f" })
  return simd.helper(k, "divide_{tag}", { of = of }) [[
static inline {int} {self}({int} a, {int} b) {
  const {int} zero = {mm}setzero_{si}();
  return {mm}packs_epi32(
      {of}({mm}unpacklo_epi16(zero, a), {mm}unpacklo_epi16(zero, b)),
      {of}({mm}unpackhi_epi16(zero, a), {mm}unpackhi_epi16(zero, b)));
}]]
end

---@param k Kind
---@return string
local function divide_i32(k)
  local names = { whole = k.half, real = k.float .. "d", p = "pd", growth = "1.000000000001" }
  local of = quotients(k, names) .. "(%s, %s)"
  local function halves(half) return of:format(fill(half, { a = "a" }), fill(half, { a = "b" })) end
  return simd.helper(k, "divide_{tag}", { low = halves(k.low), high = halves(k.high) }) [[
static inline {int} {self}({int} a, {int} b) {
  const {half} low =
      {low};
  const {half} high =
      {high};
  return {joined};
}]]
end

---@param k Kind
---@return string
local function pinned_add(k)
  local pin = '__asm__("" : "+v"(a)); /* Else gcc copies every running total. */\n  '
  return simd.helper(k, "add_{tag}", { pin = k.compute == "i32" and pin or "" }) [[
static inline {int} {self}({int} a, {int} b) {
  {pin}{int} sum = {mm}add_{sized}(a, b);
  __asm__("" : "+v"(sum)); /* Else gcc does all loads first, and runs out of registers. */
  return sum;
}]]
end

---@param k Kind
local function bytes(k)
  local order = spell.list(16, function(i) return i // 2 + i % 2 * 8 end)
  local names = { order = "_mm_setr_epi8(" .. order .. ")" }
  if k.bits > 128 then
    local spread = k.bits == 256 and "_mm256_broadcastsi128_si256(%s)"
      or "_mm512_broadcast_i32x4(%s)"
    names.order = spread:format("\n      " .. names.order)
  end
  local interleave = simd.helper(k, "interleave_{tag}", names) [[
static inline {int} {self}({int} a, {int} b) {
  const {int} order = {order};
  return {mm}shuffle_epi8({mm}packs_epi16(a, b), order);
}]]
  simd.spell(k, {
    wide_even = k.compute == "u8" and "{mm}and_{si}($a, {mm}set1_epi16(0xff))"
      or "{mm}maddubs_epi16({mm}set1_epi16(1), $a)",
    wide_odd = k.compute == "u8" and "{mm}srli_epi16($a, 8)" or "{mm}srai_epi16($a, 8)",
    interleave = k.compute == "u8" and { "{mm}or_{si}($a, {mm}slli_epi16($b, 8))", cost = 2 }
      or { interleave .. "($a, $b)", cost = 2.5 },
  })
end

---@param k Kind
local function words(k)
  local blend = k.bits == 512 and "{mm}mask_blend_epi16(0xaaaaaaaa, $a, {mm}slli_epi32($b, 16))"
    or "{mm}blend_epi16($a, {mm}slli_epi32($b, 16), 0xaa)"
  simd.spell(k, {
    div = slow(k, divide_i16(k) .. "($a, $b)", 30, 20),
    wide_even = "{mm}madd_epi16($a, {mm}set1_epi32(1))",
    wide_odd = "{mm}srai_epi32($a, 16)",
    interleave = { blend, cost = 2 },
  })
  ---@type table<integer, Spelling>
  local shifts = { [15] = fill("{mm}mulhrs_epi16($a, $b)", k) }
  local pattern = "{mm}mulhrs_epi16({mm}mulhi_epi16($a, $b), {mm}set1_epi16({by}))"
  for n = 17, 30 do
    shifts[n] = { fill(pattern, k, { by = 1 << (31 - n) }), cost = 2 }
  end
  k.ops.mul_round = { n = shifts }
end

---@param k Kind
local function double_words(k)
  local blend = k.bits == 512 and "{mm}mask_blend_epi32(0xaaaa, low, high)"
    or "{mm}blend_epi16(low, high, 0xcc)"
  local names = { blend = fill(blend, k), x = k.bits < 512 and "x" or "" }
  local product = simd.helper(k, "mul_q31_{tag}", names) [[
static inline {int} {self}({int} a, {int} b) {
  const {int} half = {mm}set1_epi64{x}(1 << 30);
  const {int} even = {mm}mul_epi32(a, b);
  const {int} odd = {mm}mul_epi32({mm}srli_epi64(a, 32), {mm}srli_epi64(b, 32));
  const {int} low = {mm}srli_epi64({mm}add_epi64(even, half), 31);
  const {int} high = {mm}slli_epi64({mm}add_epi64(odd, half), 1);
  return {blend};
}]]
  k.ops.mul_round = { n = { [31] = { product .. "($a, $b)", cost = 8 } } }
  simd.spell(k, {
    div = slow(k, divide_i32(k) .. "($a, $b)", 30, 20),
    to_float = "{mm}cvtepi32_ps($a)",
    round = "{mm}cvtps_epi32($a)",
  })
end

---Where either operand is NaN, a maximum or minimum gives the second.
---@param k Kind
local function floats(k)
  local unfused = simd.helper(k, "unfused_{tag}") [[
static inline {float} {self}({float} a) {
  __asm__("" : "+v"(a)); /* No compiler can fuse or reorder operations across this. */
  return a;
}]]
  local propagate = k.bits == 512
      and {
        "{mm}mask_mov_ps($a, " .. strict.comparison(k, "is_number", true) .. "($a), {max}($a, $b))",
        cost = 2,
      }
    or { "{mm}or_ps({max}($a, $b), " .. strict.comparison(k, "is_nan", false) .. "($a))", cost = 3 }
  simd.spell(k, {
    max_propagate = propagate,
    max_skip = "{max}($a, $b)",
    at_least = "{max}($b, $a)",
    at_most = strict.arithmetic(k, "min") .. "($b, $a)",
    add = "{mm}add_ps($a, $b)",
    mul = "{mm}mul_ps($a, $b)",
    mul_unfused = unfused .. "({mm}mul_ps($a, $b))",
    add_strict = unfused .. "({mm}add_ps($a, $b))",
    div = slow(k, strict.arithmetic(k, "div") .. "($a, $b)", 10, 12),
    sqrt = slow(k, strict.arithmetic(k, "sqrt") .. "($a)", 15, 23),
  }, { max = strict.arithmetic(k, "max") })
end

---@param k Kind
function arithmetic.lanewise(k)
  simd.spell(k, {
    splat = k.compute == "u8" and "{mm}set1_epi8((char)$v)" or "{mm}set1_{sized}($v)",
    max = "{mm}max_{typed}($a, $b)",
    min = "{mm}min_{typed}($a, $b)",
  }, { typed = k.is_float and "ps" or "ep" .. k.compute })
  -- No intrinsic lists 64 bytes in order, or takes unsigned ones.
  if k.lane_bytes > 1 or k.bits < 512 and k.compute == "i8" then
    k.ops.literal = fill("{mm}setr_{sized}($v)", k)
  else
    local lanes = simd.helper(
      k,
      "{compute}_by{bits}",
      { size = k.bits // 8, sign = k.compute == "u8" and "u" or "" }
    ) [[
typedef {sign}int8_t {self} __attribute__((vector_size({size})));]]
    k.ops.literal = ("(%s)__extension__(%s){$v}"):format(k.int, lanes)
  end
  if k.lane_bytes == 1 then return bytes(k) end
  if k.is_float then return floats(k) end
  simd.spell(k, { add = pinned_add(k) .. "($a, $b)", mul = "{mm}mullo_{sized}($a, $b)" })
  return (k.lane_bytes == 2 and words or double_words)(k)
end

---@param k Kind
function arithmetic.groups(k)
  local groups, steps = "{mm}madd_epi16($a, {by})", k.lane_bytes // k.element_bytes // 2
  if k.element_bytes == 1 then
    groups = k.storage == "u8" and "{mm}maddubs_epi16($a, {by})" or "{mm}maddubs_epi16({by}, $a)"
  end
  if steps == 2 then groups = "{mm}madd_epi16(" .. groups .. ", {mm}set1_epi16(1))" end
  local ones = ("%sset1_epi%d(1)"):format(k.mm, 8 * k.element_bytes)
  simd.spell(k, { add_groups = { groups, cost = steps } }, { by = ones })
  simd.spell(k, { add_weighted = { groups, cost = steps } }, { by = "$b" })
end

return arithmetic
