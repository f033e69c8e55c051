-- x86 operations on each lane by itself.
local simd = require "targets.lib.simd"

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
  const {real} grown = {mm}mul_{p}({mm}cvtepi32_{p}(a), {mm}set1_{p}({growth}));
  const {real} mean = {mm}div_{p}(grown, {mm}cvtepi32_{p}(b));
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
local function integer_sums(k)
  local is_short = k.compute == "i16"
  local divide = is_short and divide_i16(k) or divide_i32(k)
  local pairs_of = k.storage == "u8" and "{mm}maddubs_epi16($a, {mm}set1_epi8(1))"
    or "{mm}maddubs_epi16({mm}set1_epi8(1), $a)"
  local groups = is_short and pairs_of or "{mm}madd_epi16(" .. pairs_of .. ", {mm}set1_epi16(1))"
  simd.spell(k, {
    add = pinned_add(k) .. "($a, $b)",
    mul = "{mm}mullo_{sized}($a, $b)",
    div = { divide .. "($a, $b)", cost = k.bits == 512 and 50 or 30 },
    add_groups = { groups, cost = is_short and 1 or 2 },
  })
  if not is_short then return end
  local shifts = { [15] = fill("{mm}mulhrs_epi16($a, $b)", k) }
  local pattern = "{mm}mulhrs_epi16({mm}mulhi_epi16($a, $b), {mm}set1_epi16({by}))"
  for n = 17, 30 do
    shifts[n] = { fill(pattern, k, { by = 1 << (31 - n) }), cost = 2 }
  end
  k.ops.mul_round = { n = shifts }
end

---@param k Kind
return function(k)
  simd.spell(k, {
    splat = k.compute == "u8" and "{mm}set1_epi8((char)$v)" or "{mm}set1_{sized}($v)",
    max = "{mm}max_{typed}($a, $b)",
    min = "{mm}min_{typed}($a, $b)",
  }, { typed = k.is_float and "ps" or "ep" .. k.compute })
  if k.lane_bytes == 1 then return end
  k.ops.literal = fill("{mm}setr_{sized}($v)", k)
  if k.widens then return integer_sums(k) end
  simd.spell(k, {
    add = "{mm}add_ps($a, $b)",
    mul = "{mm}mul_ps($a, $b)",
    div = { "{mm}div_ps($a, $b)", cost = k.bits == 512 and 22 or 10 },
  })
end
