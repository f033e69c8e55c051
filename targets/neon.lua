-- Arm's Advanced SIMD on AArch64, in registers of 128 and 64 bits.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local suffixes = { f32 = "f32", i8 = "s8", u8 = "u8", i16 = "s16", i32 = "s32" }
local stems = { f32 = "float32", i8 = "int8", u8 = "uint8", i16 = "int16", i32 = "int32" }

-- Accesses of the first n bytes of a register, which touch no others.
local helpers = {
  load_bytes = [[
static inline uint8x8_t @load_bytes(const void *from, ptrdiff_t n) {
  const uint8_t *p = (const uint8_t *)from;
  if (n & 8) return vld1_u8(p);
  uint16_t two = 0;
  uint32_t four = 0;
  uint64_t bits = n & 1 ? p[n - 1] : 0;
  if (n & 2) __builtin_memcpy(&two, p + (n & 4), 2);
  if (n & 4) __builtin_memcpy(&four, p, 4);
  bits = bits << (n & 2) * 8 | two;
  return vcreate_u8(bits << (n & 4) * 8 | four);
}]],

  store_bytes = [[
static inline void @store_bytes(void *to, uint8x8_t a, ptrdiff_t n) {
  uint8_t *p = (uint8_t *)to;
  if (n & 8) vst1_u8(p, a);
  const uint32_t four = vget_lane_u32(vreinterpret_u32_u8(a), 0);
  if (n & 4) {
    __builtin_memcpy(p, &four, 4);
    a = vext_u8(a, a, 4);
  }
  const uint16_t two = vget_lane_u16(vreinterpret_u16_u8(a), 0);
  if (n & 2) __builtin_memcpy(p + (n & 4), &two, 2);
  if (n & 1) p[n - 1] = n & 2 ? vget_lane_u8(a, 2) : vget_lane_u8(a, 0);
}]],

  loadq_bytes = [[
static inline uint8x16_t @loadq_bytes(const void *from, ptrdiff_t n) {
  const uint8_t *p = (const uint8_t *)from;
  if (n <= 8) return vcombine_u8(@load_bytes(p, n), vdup_n_u8(0));
  return vcombine_u8(vld1_u8(p), @load_bytes(p + 8, n - 8));
}]],

  storeq_bytes = [[
static inline void @storeq_bytes(void *to, uint8x16_t a, ptrdiff_t n) {
  @store_bytes(to, vget_low_u8(a), n < 8 ? n : 8);
  if (n > 8) @store_bytes((uint8_t *)to + 8, vget_high_u8(a), n - 8);
}]],
}

---Returns `a` with the type of its lanes changed, and its bits kept.
---@param q string
---@param to string
---@param from string
---@param a string
---@return string
local function cast(q, to, from, a)
  return to == from and a or ("vreinterpret%s_%s_%s(%s)"):format(q, to, from, a)
end

---@param k Kind
local function direct_memory(k)
  simd.spell(k, {
    load = "vld1{q}_{t}($p)",
    store = "vst1{q}_{t}($p, $a)",
    load_part = { cast(k.q, k.t, "u8", "@load{q}_bytes($p, {n_bytes})"), cost = 6 },
  })
  simd.store_in_pieces(
    k,
    "@store{q}_bytes($p, " .. cast(k.q, "u8", k.t, "$a") .. ", {n_bytes})",
    0,
    2
  )
end

---@param k Kind
local function widening_memory(k)
  local steps = k.lane_bytes // 2
  local function widened(bytes)
    local words = cast("q", "s16", k.sign .. "16", fill("vmovl_{sign}8(", k) .. bytes .. ")")
    if k.lanes == 8 then return words end
    return (steps == 1 and "vget_low_s16(%s)" or "vmovl_s16(vget_low_s16(%s))"):format(words)
  end
  local function part(n)
    return widened(cast("", k.sign .. "8", "u8", "@load_bytes($p, " .. n .. ")"))
  end
  local words = steps == 1 and "$a" or "vmovn_s32($a)"
  if k.lanes == 4 then words = "vcombine_s16(" .. words .. ", vdup_n_s16(0))" end
  local narrowed = "vmovn_s16(" .. words .. ")"
  local store = "@store_bytes($p, " .. cast("", "u8", "s8", narrowed) .. ", %s)"
  local whole = "vst1_{sign}8($p, " .. cast("", k.sign .. "8", "s8", narrowed) .. ")"
  simd.spell(k, {
    -- The last step of widening mostly merges with the addition that follows.
    load = { k.lanes == 8 and widened "vld1_{sign}8($p)" or part(4), cost = steps - 0.75 },
    load_part = { part "$n", cost = 6 + steps },
    store = { k.lanes == 8 and whole or store:format(4), cost = steps },
    reload = "vld1{q}_{t}($p)",
    spill = "vst1{q}_{t}($p, $a)",
  })
  simd.store_in_pieces(k, store:format "$n", steps, 2)
end

---Growing a quotient by a hair takes a tie away from zero, and nothing else across one. So the
---result holds even if the compiler is allowed to divide approximately.
---@param k Kind
---@return string
local function integer_division(k)
  local four_lanes = k.compute == "i32"
      and simd.define(
        k,
        "int32x2_t",
        "divide_i32x2",
        "int32x2_t sum, int32x2_t divisor",
        [[
  const float64x2_t grown = vmulq_n_f64(vcvtq_f64_s64(vmovl_s32(sum)), 1.000000000001);
  return vmovn_s64(vcvtaq_s64_f64(vdivq_f64(grown, vcvtq_f64_s64(vmovl_s32(divisor)))));]]
      )
    or simd.define(
      k,
      "int16x4_t",
      "divide_i16x4",
      "int16x4_t sum, int16x4_t divisor",
      [[
  const float32x4_t grown = vmulq_n_f32(vcvtq_f32_s32(vmovl_s16(sum)), 1.000002f);
  return vmovn_s32(vcvtaq_s32_f32(vdivq_f32(grown, vcvtq_f32_s32(vmovl_s16(divisor)))));]]
    )
  if k.bytes == 8 then return four_lanes end
  return simd.define(
    k,
    "{type}",
    "divide_{tag}",
    "{type} sum, {type} divisor",
    [[
  return vcombine_{t}({half}(vget_low_{t}(sum), vget_low_{t}(divisor)),
      {half}(vget_high_{t}(sum), vget_high_{t}(divisor)));]],
    { half = four_lanes }
  )
end

---@param k Kind
local function integer_sums(k)
  local pairs_of = cast(k.q, "s16", k.sign .. "16", "vpaddl{q}_{sign}8($a)")
  simd.spell(k, {
    add_groups = k.compute == "i16" and pairs_of or { "vpaddlq_s16(" .. pairs_of .. ")", cost = 2 },
    div = { integer_division(k) .. "($a, $b)", cost = 3 * k.bytes // 2 },
  })
  if k.compute == "i32" then return end
  local shifts = spell.each(
    16,
    30,
    function(n)
      return { fill("vrshr{q}_n_s16(vqdmulh{q}_s16($a, $b), {by})", k, { by = n - 15 }), cost = 2 }
    end
  )
  shifts[15] = fill("vqrdmulh{q}_s16($a, $b)", k)
  k.ops.mul_round = { n = shifts }
end

---@param k Kind
local function shuffles(k)
  local positions =
    table.concat(spell.each(1, k.bytes, function(i) return tostring(i - 1) end), ", ")
  local mask = simd.define(
    k,
    "{order_type}",
    "first{q}_bytes",
    "ptrdiff_t n",
    [[
  const {order_type} position = { {positions} };
  return vclt{q}_u8(position, vdup{q}_n_u8((uint8_t)n));]],
    { positions = positions }
  )
  simd.spell(k, {
    first = "vbsl{q}_{t}("
      .. cast(k.q, "u" .. k.lane_bits, "u8", mask .. "({n_bytes})")
      .. ", $a, $b)",
    slide = "vext{q}_{t}($a, $b, $n)",
    even = "vuzp1{q}_{t}($a, $b)",
    odd = "vuzp2{q}_{t}($a, $b)",
    order = "__extension__({order_type}){$y}",
    permute = cast(k.q, k.t, "u8", "v{table}_u8(" .. cast(k.q, "u8", k.t, "$a") .. ", $b)"),
  })
end

---@param k Kind
local function describe(k)
  k.t, k.sign = suffixes[k.compute], k.storage == "u8" and "u" or "s"
  k.type, k.order_type = stems[k.compute] .. "x" .. k.lanes .. "_t", "uint8x" .. k.bytes .. "_t"
  simd.spell(k, {
    splat = "vdup{q}_n_{t}($v)",
    max = "vmax{q}_{t}($a, $b)",
    min = "vmin{q}_{t}($a, $b)",
    pair_max = "vpmax{q}_{t}($a, $b)",
    total_max = { "vdup{q}_n_{t}(vmaxv{q}_{t}($a))", cost = 3 },
  })
  shuffles(k);
  (k.widens and widening_memory or direct_memory)(k)
  if k.lane_bytes == 1 then return end
  simd.spell(k, {
    literal = "__extension__({type}){$v}",
    add = "vadd{q}_{t}($a, $b)",
    pair_add = "vpadd{q}_{t}($a, $b)",
    total_add = { "vdup{q}_n_{t}(vaddv{q}_{t}($a))", cost = 3 },
    mul = "vmul{q}_{t}($a, $b)",
  })
  if k.widens then return integer_sums(k) end
  simd.spell(k, { div = { "vdiv{q}_f32($a, $b)", cost = k.bytes // 2 } })
end

local registers = {
  { bytes = 16, q = "q", table = "qtbl1q", need = simd.wide_need },
  { bytes = 8, q = "", table = "tbl1", need = simd.narrow_need },
}

return target {
  version = 1,
  name = "neon",
  summary = "AArch64 with NEON",
  verified = "run under QEMU, not on hardware",
  note = "For little-endian AArch64, with gcc or clang. It needs no flag.",
  prelude = "#include <arm_neon.h>",
  buffer_attribute = "__attribute__((aligned(16)))",
  cpu = require("targets.lib.cpus").neon,
  limits = { code_bytes = 8192, stack_bytes = 16384, cache_bytes = 32768, registers = 32 },
  -- Those of a Cortex-A76.
  machine = { loads = 2, stores = 1, operations = 2, instructions = 4, instruction_bytes = 4 },
  vectors = simd.vectors(registers, helpers, describe),
  helpers = helpers,
}
