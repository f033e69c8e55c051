-- x86 operations on each lane by itself.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local NEAREST = "_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC"

---@param k Kind
---@return string
local function divide_i16(k)
  local quotients = simd.define(
    k,
    "{int}",
    "quotients{bits}_ps",
    "{int} a, {int} b",
    [[
  /* Growing by a hair takes a tie away from zero, and nothing else across one. */
  const {float} grown = {mm}mul_ps({mm}cvtepi32_ps(a), {mm}set1_ps(1.000002f));
  const {float} mean = {mm}div_ps(grown, {mm}cvtepi32_ps(b));
  return {mm}cvttps_epi32({round}_ps(mean, {nearest}));]],
    { nearest = NEAREST }
  )
  return simd.define(
    k,
    "{int}",
    "divide_{tag}",
    "{int} sum, {int} divisor",
    [[
  const {int} zero = {mm}setzero_{si}();
  return {mm}packs_epi32(
      {of}({mm}unpacklo_epi16(zero, sum), {mm}unpacklo_epi16(zero, divisor)),
      {of}({mm}unpackhi_epi16(zero, sum), {mm}unpackhi_epi16(zero, divisor)));]],
    { of = quotients }
  )
end

---@param k Kind
---@return string
local function divide_i32(k)
  local quotients = simd.define(
    k,
    "{half}",
    "quotients{bits}_pd",
    "{half} a, {half} b",
    [[
  /* Growing by a hair takes a tie away from zero, and nothing else across one. */
  const {float}d grown = {mm}mul_pd({mm}cvtepi32_pd(a), {mm}set1_pd(1.000000000001));
  const {float}d mean = {mm}div_pd(grown, {mm}cvtepi32_pd(b));
  return {mm}cvttpd_epi32({round}_pd(mean, {nearest}));]],
    { nearest = NEAREST }
  )
  local function of(half)
    return spell.call(quotients, fill(half, { a = "sum" }), fill(half, { a = "divisor" }))
  end
  return simd.define(
    k,
    "{int}",
    "divide_{tag}",
    "{int} sum, {int} divisor",
    [[
  const {half} low =
      {low};
  const {half} high =
      {high};
  return {joined};]],
    { low = of(k.low), high = of(k.high) }
  )
end

---@param k Kind
---@return string
local function pinned_add(k)
  local pin = '  __asm__("" : "+v"(a)); /* Else gcc copies every running total. */\n'
  return simd.define(
    k,
    "{int}",
    "add_{tag}",
    "{int} a, {int} b",
    (k.compute == "i32" and pin or "")
      .. [[
  {int} sum = {mm}add_{sized}(a, b);
  __asm__("" : "+v"(sum)); /* Else gcc does all loads first, and runs out of registers. */
  return sum;]]
  )
end

---@param k Kind
local function integer_sums(k)
  local pairs_of = k.storage == "u8" and "{mm}maddubs_epi16($a, {mm}set1_epi8(1))"
    or "{mm}maddubs_epi16({mm}set1_epi8(1), $a)"
  local is_short = k.compute == "i16"
  simd.spell(k, {
    add = pinned_add(k) .. "($a, $b)",
    mul = "{mm}mullo_{sized}($a, $b)",
    div = {
      (is_short and divide_i16 or divide_i32)(k) .. "($a, $b)",
      cost = k.bits == 512 and 50 or 30,
    },
    add_groups = is_short and pairs_of
      or { "{mm}madd_epi16(" .. pairs_of .. ", {mm}set1_epi16(1))", cost = 2 },
  })
  if not is_short then return end
  local start = fill("{mm}mulhrs_epi16({mm}mulhi_epi16($a, $b), {mm}set1_epi16(", k)
  local shifts = spell.each(
    17,
    30,
    function(n) return { start .. (1 << 31 - n) .. "))", cost = 2 } end
  )
  shifts[15] = fill("{mm}mulhrs_epi16($a, $b)", k)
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
