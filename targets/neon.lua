-- Arm's Advanced SIMD on AArch64, in registers of 128 bits, and of 64 for a few channels.
local acle = require "targets.lib.acle"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local helpers = {
  -- Accesses of the first n bytes of a register, which touch no others.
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

  divide_i16x4 = [[
static inline int16x4_t @divide_i16x4(int16x4_t a, int16x4_t b) {
  /* Growing by a hair keeps a tie from falling back, even if the division is approximate. */
  const float32x4_t grown = vmulq_n_f32(vcvtq_f32_s32(vmovl_s16(a)), 1.000002f);
  return vmovn_s32(vcvtaq_s32_f32(vdivq_f32(grown, vcvtq_f32_s32(vmovl_s16(b)))));
}]],

  divide_i32x2 = [[
static inline int32x2_t @divide_i32x2(int32x2_t a, int32x2_t b) {
  /* Growing by a hair keeps a tie from falling back, even if the division is approximate. */
  const float64x2_t grown = vmulq_n_f64(vcvtq_f64_s64(vmovl_s32(a)), 1.000000000001);
  return vmovn_s64(vcvtaq_s64_f64(vdivq_f64(grown, vcvtq_f64_s64(vmovl_s32(b)))));
}]],

  bf16_of_floats = [[
static inline uint16x4_t @bf16_of_floats(float32x4_t a) {
  const uint32x4_t bits = vreinterpretq_u32_f32(vmaxq_f32(a, a)); /* Any NaN is now quiet. */
  const uint32x4_t bias = vsubq_u32(vdupq_n_u32(0x7fff), vtstq_u32(bits, vdupq_n_u32(0x10000)));
  return vaddhn_u32(bits, vandq_u32(bias, vceqq_f32(a, a)));
}]],

  -- Floats are in the order of their bits as integers, but in reverse where both are negative.
  extreme_halves = [[
static inline uint16x8_t @extreme_halves(uint16x8_t a, uint16x8_t b, int is_max) {
  const int16x8_t x = vreinterpretq_s16_u16(a), y = vreinterpretq_s16_u16(b);
  const int16x8_t high = vmaxq_s16(x, y), low = vminq_s16(x, y);
  return vreinterpretq_u16_s16(vbslq_s16(is_max ? vcltzq_s16(high) : vcgezq_s16(high), low, high));
}]],

  store_indices = [[
static inline void @store_indices(int64_t *p, int32x4_t a, ptrdiff_t n, int64_t base,
                                  int64_t step) {
  const int64x2_t first = {base, base + step};
  const int64x2_t low = vaddw_s32(first, vget_low_s32(a));
  const int64x2_t high = vaddw_high_s32(vaddq_s64(first, vdupq_n_s64(2 * step)), a);
  if (n > 1) vst1q_s64(p, low);
  if (n > 3) vst1q_s64(p + 2, high);
  if (n & 1) p[n - 1] = vgetq_lane_s64(n & 2 ? high : low, 0);
}]],
}

local conversions = {
  f16 = spell.conversion(
    "vcvt_f32_f16(vreinterpret_f16_u16(%s))",
    1,
    "vreinterpret_u16_f16(vcvt_f16_f32($a))",
    1
  ),
  bf16 = spell.conversion(
    "vreinterpretq_f32_u32(vshll_n_u16(%s, 16))",
    1,
    "@bf16_of_floats($a)",
    6
  ),
  i16 = spell.conversion("vmovl_s16(%s)", 0.25, "vmovn_s32($a)", 1),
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
  local bytes = cast(k.q, "u8", k.t, "$a")
  simd.store_in_pieces(k, "@store{q}_bytes($p, " .. bytes .. ", {n_bytes})", 0, 2)
end

---@param k Kind
local function halfword_memory(k)
  local c, s = conversions[k.storage], k.is_float and "u16" or "s16"
  simd.spell(k, {
    load = { c.widen:format "vld1_{s}($p)", cost = c.widen_cost },
    load_part = { c.widen:format "vreinterpret_{s}_u8(@load_bytes($p, $n * 2))", cost = 6 },
    store = { "vst1_{s}($p, " .. c.narrow .. ")", cost = c.narrow_cost },
  }, { s = s })
  local bytes = cast("", "u8", s, c.narrow)
  simd.store_in_pieces(k, "@store_bytes($p, " .. bytes .. ", $n * 2)", c.narrow_cost, 2)
end

---@param k Kind
local function byte_memory(k)
  local steps, signed = k.lane_bytes // 2, k.sign .. "8"
  local widen = cast("q", "s16", k.sign .. "16", "vmovl_{sign}8(%s)")
  local narrowed = "vmovn_s16($a)"
  if steps == 2 then
    widen = "vmovl_s16(vget_low_s16(" .. widen .. "))"
    narrowed = "vmovn_s16(vcombine_s16(vmovn_s32($a), vdup_n_s16(0)))"
  end
  local load_part = widen:format(cast("", signed, "u8", "@load_bytes($p, %s)"))
  local store_part = "@store_bytes($p, vreinterpret_u8_s8(" .. narrowed .. "), %s)"
  local store = "vst1_{sign}8($p, " .. cast("", signed, "s8", narrowed) .. ")"
  simd.spell(k, {
    -- The last step of widening mostly merges with the addition that follows.
    load = {
      steps == 1 and widen:format "vld1_{sign}8($p)" or load_part:format(4),
      cost = steps - 0.75,
    },
    load_part = { load_part:format "$n", cost = 6 + steps },
    store = { steps == 1 and store or store_part:format(4), cost = steps },
  })
  simd.store_in_pieces(k, store_part:format "$n", steps, 2)
end

---@param k Kind
local function integer_sums(k)
  local half = "@divide_" .. k.compute .. "x" .. k.lanes // 2
  local divide = simd.helper(k, "divide_{tag}", { half = half }) [[
static inline {type} {self}({type} a, {type} b) {
  return vcombine_{t}({half}(vget_low_{t}(a), vget_low_{t}(b)),
      {half}(vget_high_{t}(a), vget_high_{t}(b)));
}]]
  local pairs_of = cast("q", "s16", k.sign .. "16", "vpaddlq_{sign}8($a)")
  if k.storage == "i16" then pairs_of = "$a" end
  local groups = k.compute == "i16" and pairs_of or "vpaddlq_s16(" .. pairs_of .. ")"
  simd.spell(k, {
    add_groups = { groups, cost = k.lane_bytes // k.element_bytes // 2 },
    div = { divide .. "($a, $b)", cost = 32 },
  })
  if k.compute == "i32" then
    k.ops.mul_round = { n = { [31] = "vqrdmulhq_s32($a, $b)" } }
    k.ops.to_float, k.ops.round = "vcvtq_f32_s32($a)", "vcvtnq_s32_f32($a)"
    k.ops.if_greater = { "vbslq_s32(vcgtq_s32($a, $b), $c, $d)", cost = 2 }
    k.ops.store_indices = { "@store_indices($p, $a, $n, $v, $t)", cost = 6 }
    return
  end
  local shifts = { [15] = { "vqrdmulhq_s16($a, $b)", cost = 1 } }
  for n = 16, 30 do
    shifts[n] = { "vrshrq_n_s16(vqdmulhq_s16($a, $b), " .. n - 15 .. ")", cost = 2 }
  end
  k.ops.mul_round = { n = shifts }
end

---To and from lanes twice as wide, in the same register.
---@param k Kind
local function lane_pairs(k)
  local signed = "s" .. 2 * k.lane_bits
  local w = k.t == "u8" and "u16" or signed
  local a = cast("q", w, k.t, "$a")
  local function high_halves(of)
    return cast("q", signed, w, "vshrq_n_{w}(" .. of .. ", {lane_bits})")
  end
  simd.spell(k, {
    wide_even = { high_halves("vshlq_n_{w}(" .. a .. ", {lane_bits})"), cost = 2 },
    wide_odd = high_halves(a),
    interleave = "vtrn1q_{t}(vreinterpretq_{t}_{signed}($a), vreinterpretq_{t}_{signed}($b))",
  }, { w = w, signed = signed })
end

---@param k Kind
local function floats(k)
  local unfused = simd.helper(k, "unfused_{tag}") [[
static inline {type} {self}({type} a) {
  __asm__("" : "+w"(a)); /* No compiler can fuse operations across this. */
  return a;
}]]
  local offsets = ("vcvtq_s32_f32(%s)"):format(k.bytes == 16 and "$a" or "vcombine_f32($a, $a)")
  k.ops.max_propagate, k.ops.at_least, k.ops.at_most = k.ops.max, k.ops.max, k.ops.min
  simd.spell(k, {
    max_skip = { "vbsl{q}_f32({greater}, $a, $b)", cost = 2 },
    if_greater = { "vbsl{q}_f32({greater}, $c, $d)", cost = 2 },
    if_greater_or_nan = {
      "vbsl{q}_f32(vorn{q}_u32({greater}, vceq{q}_f32($a, $a)), $c, $d)",
      cost = 4,
    },
    store_indices = { "@store_indices($p, " .. offsets .. ", $n, $v, $t)", cost = 7 },
    mul_unfused = unfused .. "(vmul{q}_f32($a, $b))",
    div = { "vdiv{q}_f32($a, $b)", cost = k.bytes },
    sqrt = { "vsqrt{q}_f32($a)", cost = k.bytes },
  }, { greater = "vcgt" .. k.q .. "_f32($a, $b)" })
end

---@param k Kind
local function shuffles(k)
  local mask = simd.helper(k, "first{q}_bytes", { list = simd.list(k.bytes, tostring) }) [[
static inline {order_type} {self}(ptrdiff_t n) {
  const {order_type} position = {{list}};
  return vclt{q}_u8(position, vdup{q}_n_u8((uint8_t)n));
}]]
  mask = cast(k.q, "u" .. k.lane_bits, "u8", mask .. "({n_bytes})")
  simd.spell(k, {
    first = "vbsl{q}_{t}(" .. mask .. ", $a, $b)",
    slide = "vext{q}_{t}($a, $b, $n)",
    even = "vuzp1{q}_{t}($a, $b)",
    odd = "vuzp2{q}_{t}($a, $b)",
    order = "__extension__({order_type}){$y}",
    permute = cast(k.q, k.t, "u8", "v{table}_u8(" .. cast(k.q, "u8", k.t, "$a") .. ", $b)"),
  })
end

-- Across channels, the sums of a whole register of bytes are kept in a bundle of two or four.

---Defines a function that returns a bundle, whose register `{i}` is `part`, from lane `{at}`.
---@param k Kind
---@param name string
---@param parameters string
---@param part string|fun(i: integer): string
---@param setup? string A statement to come first.
---@return string
local function bundled(k, name, parameters, part, setup)
  local parts = {}
  for i = 0, k.registers - 1 do
    local pattern = type(part) == "string" and part or part(i)
    parts[i + 1] = "\n      " .. fill(pattern, k, { i = i, at = i * k.lanes // k.registers })
  end
  local names = { parameters = fill(parameters, k), parts = table.concat(parts, ",") }
  names.setup = setup and fill(setup, k) .. "\n  " or ""
  return simd.helper(k, name .. "_{tag}", names) [[
static inline {type} {self}({parameters}) {
  {setup}const {type} result = {{{parts}}};
  return result;
}]]
end

---@param k Kind
local function bundle_memory(k)
  local is_short = k.compute == "i16"
  local function widened(i)
    local wide = i % 2 == 0 and "vmovl_{t}(vget_low_{t}({a}))" or "vmovl_high_{t}({a})"
    if not is_short then return fill(wide, { t = "s16", a = "words.part[" .. i // 2 .. "]" }) end
    return cast("q", "s16", k.sign .. "16", fill(wide, { t = k.sign .. "8", a = "a" }))
  end
  local setup = not is_short and "const @i16x16 words = @widen_{storage}_i16x16(a);" or nil
  local widen = bundled(k, "widen_{storage}", acle.families[k.sign] .. "8x16_t a", widened, setup)
  local two = "vuzp1q_u8(vreinterpretq_u8_{t}(a.part[%d]), vreinterpretq_u8_{t}(a.part[%d]))"
  local four = "vuzp1q_u8(\n      " .. two .. ",\n      " .. two .. ")"
  local bytes = fill((is_short and two or four):format(0, 1, 2, 3), k)
  local packed = simd.helper(k, "pack_{tag}", { bytes = bytes }) [[
static inline uint8x16_t {self}({type} a) {
  return {bytes};
}]] .. "($a)"
  local reload = bundled(k, "reload", "const {element} *p", "vld1q_{t}(p + {at})")
  local steps = 2 * k.registers - 2
  simd.spell(k, {
    widen = { widen .. "($a)", cost = steps },
    add_wide = { "@add_{tag}($a, " .. widen .. "($b))", cost = steps }, -- Compilers merge these.
    store = { "vst1q_u8((uint8_t *)$p, " .. packed .. ")", cost = k.registers - 1 },
    reload = { reload .. "($p)", cost = k.registers - 1 },
    spill = { "__builtin_memcpy($p, &$a, sizeof $a)", cost = k.registers - 1 },
  })
  simd.store_in_pieces(k, "@storeq_bytes($p, " .. packed .. ", $n)", k.registers - 1, 2)
end

---@param k Kind
local function describe_bundle(k)
  k.registers, k.loader = k.bytes // 16, k.storage .. "x16"
  k.element = spell.types[k.compute].c_name
  local names = { stem = k.stem, width = 16 // k.lane_bytes }
  k.type = simd.helper(k, "{tag}", names) [[
typedef struct {
  {stem}x{width}_t part[{registers}];
} {self};]]
  local function binary(name, intrinsic, cost)
    local part = intrinsic .. "(a.part[{i}], b.part[{i}])"
    return { bundled(k, name, "{type} a, {type} b", part) .. "($a, $b)", cost = cost * k.registers }
  end
  k.ops = {
    splat = bundled(k, "splat", "{element} x", "vdupq_n_{t}(x)") .. "($v)",
    max = binary("max", "vmaxq_{t}", 1),
    min = binary("min", "vminq_{t}", 1),
    add = binary("add", "vaddq_{t}", 1),
    mul = binary("mul", "vmulq_{t}", 1),
    div = binary("divide", "@divide_{compute}x" .. names.width, 32),
  }
  bundle_memory(k)
  if k.compute == "i32" then return end
  local part = "vrshlq_s16(vqdmulhq_s16(a.part[{i}], b.part[{i}]), vdupq_n_s16(by))"
  local shifted = bundled(k, "mul_shift", "{type} a, {type} b, int16_t by", part)
  local shifts = { [15] = binary("mul_round", "vqrdmulhq_s16", 1) }
  for n = 16, 30 do
    shifts[n] = { ("%s($a, $b, %d)"):format(shifted, 15 - n), cost = 4 }
  end
  k.ops.mul_round = { n = shifts }
end

---@param k Kind
local function describe(k)
  local holds_halves = k.compute == "f16" or k.compute == "bf16"
  k.t, k.sign = holds_halves and "u16" or acle.suffixes[k.compute], k.storage == "u8" and "u" or "s"
  k.stem = acle.families[k.t:sub(1, 1)] .. k.lane_bits
  if k.bytes > 16 then return describe_bundle(k) end
  k.type, k.order_type = k.stem .. "x" .. k.lanes .. "_t", "uint8x" .. k.bytes .. "_t"
  if k.element_bytes == 2 then k.need = nil end -- No other width takes these.
  local memory = not k.widens and direct_memory
    or k.element_bytes == 1 and byte_memory
    or halfword_memory
  memory(k)
  shuffles(k)
  if holds_halves then
    return simd.spell(k, {
      splat = "vdupq_n_u16(@{storage}_of_float($v))",
      max = { "@extreme_halves($a, $b, 1)", cost = 4 },
      min = { "@extreme_halves($a, $b, 0)", cost = 4 },
    })
  end
  simd.spell(k, {
    splat = "vdup{q}_n_{t}($v)",
    max = "vmax{q}_{t}($a, $b)",
    min = "vmin{q}_{t}($a, $b)",
    pair_max = "vpmax{q}_{t}($a, $b)",
    total_max = { "vdup{q}_n_{t}(vmaxv{q}_{t}($a))", cost = 3 },
  })
  if k.lane_bytes < 4 and k.bytes == 16 then lane_pairs(k) end
  if k.widens then simd.spell(k, { reload = "vld1q_{t}($p)", spill = "vst1q_{t}($p, $a)" }) end
  if not (k.widens or k.is_float) then return end
  simd.spell(k, {
    literal = "__extension__({type}){$v}",
    add = "vadd{q}_{t}($a, $b)",
    pair_add = "vpadd{q}_{t}($a, $b)",
    total_add = { "vdup{q}_n_{t}(vaddv{q}_{t}($a))", cost = 3 },
    mul = "vmul{q}_{t}($a, $b)",
  })
  if k.is_float then return floats(k) end
  integer_sums(k)
  if k.element_bytes == 2 then return end
  -- Bundles take the rest.
  k.need = "known(inner) && inner < 32 || !known(inner) && known(taps) && taps <= 27"
    .. " || rounding != tflite || requantises || indices != none"
end

local few_channels = ("(%s) && (!known(inner) || inner > 1)"):format(simd.narrow_need)
local many_channels = "!known(inner) || inner >= lanes"
local registers = {
  { bytes = 16, q = "q", table = "qtbl1q", need = simd.wide_need, compares_halves = true },
  {
    bytes = 8,
    q = "",
    table = "tbl1",
    only = { f32 = true, i8 = true, u8 = true },
    need = few_channels,
  },
  { bytes = 32, only = { i16 = true }, need = many_channels },
  { bytes = 64, only = { i32 = true }, need = many_channels },
}

return target {
  version = 1,
  name = "neon",
  summary = "AArch64 with NEON",
  verified = "run under QEMU, not on hardware",
  note = "For little-endian AArch64, with gcc or clang. It needs no flag.",
  prelude = [[
#ifndef __aarch64__
#error "this file needs a compiler for AArch64"
#endif
#include <arm_neon.h>]],
  buffer_attribute = "__attribute__((aligned(16)))",
  cpu = require("targets.lib.cpus").neon,
  limits = { code_bytes = 8192, stack_bytes = 16384, cache_bytes = 32768, registers = 32 },
  -- Those of a Cortex-A76.
  machine = { loads = 2, stores = 1, operations = 2, instructions = 4, instruction_bytes = 4 },
  vectors = simd.vectors(registers, helpers, describe),
  helpers = helpers,
}
