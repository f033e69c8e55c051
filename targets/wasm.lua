-- WebAssembly's SIMD128. An engine translates it for its host, so the costs and the machine are
-- those of x86, where the translation is the longer.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

-- Accesses of the first n bytes of a register, which touch no others.
local helpers = {
  load_bytes = [[
static inline v128_t @load_bytes(const void *from, ptrdiff_t n) {
  const uint8_t *p = (const uint8_t *)from;
  if (n & 16) return wasm_v128_load(p);
  v128_t a = wasm_i32x4_splat(0);
  if (n & 1) a = wasm_v128_load8_lane(p + n - 1, a, 0);
  if (n & 2) a = wasm_v128_load16_lane(p + (n & 12), wasm_i32x4_shl(a, 16), 0);
  if (n & 4) a = wasm_v128_load32_lane(p + (n & 8), wasm_i64x2_shl(a, 32), 0);
  return n & 8 ? wasm_v128_load64_lane(p, wasm_i64x2_shuffle(a, a, 0, 0), 0) : a;
}]],

  store_bytes = [[
static inline void @store_bytes(void *to, v128_t a, ptrdiff_t n) {
  uint8_t *p = (uint8_t *)to;
  if (n & 16) wasm_v128_store(p, a);
  if (n & 8) {
    wasm_v128_store64_lane(p, a, 0);
    a = wasm_i64x2_shuffle(a, a, 1, 1);
  }
  if (n & 4) {
    wasm_v128_store32_lane(p + (n & 8), a, 0);
    a = wasm_i32x4_shuffle(a, a, 1, 1, 1, 1);
  }
  if (n & 2) wasm_v128_store16_lane(p + (n & 12), a, 0);
  if (n & 1) wasm_v128_store8_lane(p + n - 1, n & 2 ? wasm_u32x4_shr(a, 16) : a, 0);
}]],

  first_bytes = [[
static inline v128_t @first_bytes(ptrdiff_t n) {
  const v128_t position = wasm_i8x16_make(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return wasm_i8x16_lt(position, wasm_i8x16_splat((int8_t)n));
}]],

  mul_round = [[
static inline v128_t @mul_round(v128_t a, v128_t b, uint32_t n) {
  const v128_t half = wasm_i32x4_splat(1 << (n - 1));
  const v128_t low = wasm_i32x4_add(wasm_i32x4_extmul_low_i16x8(a, b), half);
  const v128_t high = wasm_i32x4_add(wasm_i32x4_extmul_high_i16x8(a, b), half);
  return wasm_i16x8_narrow_i32x4(wasm_i32x4_shr(low, n), wasm_i32x4_shr(high, n));
}]],

  quotients_f32 = [[
static inline v128_t @quotients_f32(v128_t a, v128_t b) {
  /* Growing by a hair takes a tie away from zero, and nothing else across one. */
  const v128_t grown = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(a), wasm_f32x4_splat(1.000002f));
  const v128_t mean = wasm_f32x4_div(grown, wasm_f32x4_convert_i32x4(b));
  return wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(mean));
}]],

  quotients_f64 = [[
static inline v128_t @quotients_f64(v128_t a, v128_t b) {
  /* Growing by a hair takes a tie away from zero, and nothing else across one. */
  const v128_t growth = wasm_f64x2_splat(1.000000000001);
  const v128_t grown = wasm_f64x2_mul(wasm_f64x2_convert_low_i32x4(a), growth);
  const v128_t mean = wasm_f64x2_div(grown, wasm_f64x2_convert_low_i32x4(b));
  return wasm_i32x4_trunc_sat_f64x2_zero(wasm_f64x2_nearest(mean));
}]],

  divide_i16x8 = [[
static inline v128_t @divide_i16x8(v128_t a, v128_t b) {
  return wasm_i16x8_narrow_i32x4(
      @quotients_f32(wasm_i32x4_extend_low_i16x8(a), wasm_i32x4_extend_low_i16x8(b)),
      @quotients_f32(wasm_i32x4_extend_high_i16x8(a), wasm_i32x4_extend_high_i16x8(b)));
}]],

  divide_i32x4 = [[
static inline v128_t @divide_i32x4(v128_t a, v128_t b) {
  const v128_t high =
      @quotients_f64(wasm_i64x2_shuffle(a, a, 1, 1), wasm_i64x2_shuffle(b, b, 1, 1));
  return wasm_i64x2_shuffle(@quotients_f64(a, b), high, 0, 2);
}]],
}

---@param k Kind
local function direct_memory(k)
  simd.spell(k, {
    load = "wasm_v128_load($p)",
    store = "wasm_v128_store($p, $a)",
    load_part = { "@load_bytes($p, {n_bytes})", cost = 6 },
  })
  simd.store_in_pieces(k, "@store_bytes($p, $a, {n_bytes})", 0, 3)
end

---@param k Kind
local function widening_memory(k)
  local steps = k.lane_bytes // 2
  local widen, words = "wasm_{sign}16x8_extend_low_{storage}x16(%s)", "a"
  if steps == 2 then
    widen, words = "wasm_i32x4_extend_low_i16x8(" .. widen .. ")", "wasm_i16x8_narrow_i32x4(a, a)"
  end
  local load = steps == 1 and "wasm_{sign}16x8_load8x8($p)"
    or widen:format "wasm_v128_load32_zero($p)"
  local packed = simd.helper(k, "pack_{storage}{tag}", { words = words }) [[
static inline v128_t {self}(v128_t a) {
  const v128_t words = {words};
  return wasm_{storage}x16_narrow_i16x8(words, words);
}]] .. "($a)"
  simd.spell(k, {
    load = { load, cost = steps },
    load_part = { widen:format "@load_bytes($p, $n)", cost = 6 + steps },
    store = { "wasm_v128_store{bits}_lane($p, " .. packed .. ", 0)", cost = steps },
    reload = "wasm_v128_load($p)",
    spill = "wasm_v128_store($p, $a)",
  }, { bits = 8 * k.lanes })
  simd.store_in_pieces(k, "@store_bytes($p, " .. packed .. ", $n)", steps, 3)
end

---@param k Kind
local function integer_sums(k)
  local pairs_of = "wasm_{sign}16x8_extadd_pairwise_{storage}x16($a)"
  local groups = k.compute == "i16" and pairs_of
    or "wasm_i32x4_extadd_pairwise_i16x8(" .. pairs_of .. ")"
  simd.spell(k, {
    add_groups = { groups, cost = k.lane_bytes // 2 },
    div = { "@divide_{tag}($a, $b)", cost = 40 },
  })
  if k.compute == "i32" then return end
  local shifts = spell.each(16, 30, function() return { "@mul_round($a, $b, $n)", cost = 10 } end)
  shifts[15] = { "wasm_i16x8_q15mulr_sat($a, $b)", cost = 3 }
  k.ops.mul_round = { n = shifts }
end

---@param k Kind
local function shuffles(k)
  local lanes, start = k.lanes, fill("wasm_i{lane_bits}x{lanes}_shuffle($a, $b, ", k)
  local function shuffle(cost, source_of)
    return { start .. simd.list(lanes, source_of) .. ")", cost = cost }
  end
  k.ops.slide = { n = {} }
  for n = 1, lanes - 1 do
    k.ops.slide.n[n] = shuffle(1.5, function(i) return i + n end)
  end
  k.ops.even = shuffle(k.lane_bytes == 4 and 1.5 or 3.5, function(i) return 2 * i end)
  k.ops.odd = shuffle(k.lane_bytes == 4 and 1.5 or 3.5, function(i) return 2 * i + 1 end)

  -- Each stage interleaves pieces twice as large as the one before.
  local low, high = {}, {}
  while 1 << #low < lanes do
    local size = 1 << #low
    local function source(i) return i // size % 2 * lanes + i // (2 * size) * size + i % size end
    low[#low + 1] = shuffle(1.5, source)
    high[#high + 1] = shuffle(1.5, function(i) return source(i) + lanes // 2 end)
  end
  k.ops.fold_low, k.ops.fold_high = { n = low }, { n = high }
  simd.spell(k, {
    first = { "wasm_v128_bitselect($a, $b, @first_bytes({n_bytes}))", cost = 3 },
    order = "wasm_i8x16_make($y)",
    permute = { "wasm_i8x16_swizzle($a, $b)", cost = 1.5 },
  })
end

---@param k Kind
local function describe(k)
  k.type, k.order_type, k.sign = "v128_t", "v128_t", k.storage:sub(1, 1)
  k.pseudo = k.is_float and "p" or "" -- Those that care for NaNs take eight instructions on x86.
  simd.spell(k, {
    splat = "wasm_{tag}_splat($v)",
    max = "wasm_{tag}_{pseudo}max($a, $b)",
    min = "wasm_{tag}_{pseudo}min($a, $b)",
  })
  local memory = k.widens and widening_memory or direct_memory
  memory(k)
  shuffles(k)
  if k.lane_bytes == 1 then return end
  simd.spell(k, {
    literal = "wasm_{tag}_make($v)",
    add = "wasm_{tag}_add($a, $b)",
    mul = "wasm_{tag}_mul($a, $b)",
  })
  if k.widens then return integer_sums(k) end
  k.ops.div = { "wasm_f32x4_div($a, $b)", cost = 10 }
end

return target {
  version = 1,
  name = "wasm",
  summary = "WebAssembly with SIMD128",
  verified = "run under Node",
  note = "The file builds with clang for wasm32, and needs no -m flag. Its engine needs SIMD128.",
  prelude = "#include <wasm_simd128.h>",
  attribute = '__attribute__((target("simd128")))',
  buffer_attribute = "__attribute__((aligned(16)))",
  cpu = { architecture = "wasm32" },
  -- A module's whole stack is 64 KB, unless it is linked with more.
  limits = { code_bytes = 16384, stack_bytes = 16384, cache_bytes = 32768, registers = 14 },
  machine = { loads = 2, stores = 1, operations = 3, instructions = 4, instruction_bytes = 8 },
  vectors = simd.vectors({ { bytes = 16 } }, helpers, describe),
  helpers = helpers,
}
