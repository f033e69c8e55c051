-- Helium, the M-profile Vector Extension. It predicates and gathers, but hardly shuffles.
local cortex_m = require "targets.lib.cortex_m"
local spell = require "targets.lib.spell"

local vectors, helpers = {}, {}
local suffixes = { f32 = "f32", i8 = "s8", u8 = "u8", i16 = "s16", i32 = "s32" }

local functions = {}

functions.shift_in = [[
static inline {type} @shift_in_{t}({type} a, {type} filler, ptrdiff_t n) {
  {lane} lanes[2 * {lanes}];
  vst1q_{t}(lanes, filler);
  vst1q_{t}(lanes + n, a);
  return vld1q_{t}(lanes);
}]]

functions.store_part = [[
static inline void @store_part_{t}({target} *p, {type} a, ptrdiff_t n) {
  __asm__("" ::: "memory"); /* Else gcc 12 drops earlier stores to the lanes that this one skips. */
  vstr{size}q_p_{t}(p, a, vctp{bits}q((uint32_t)n));
}]]

functions.offsets = [[
/* Not vidupq, whose write-back makes gcc 12 mix up the constants in registers. */
static inline uint{bits}x{lanes}_t @offsets_{t}(uint{bits}_t stride) {
  const uint{bits}x{lanes}_t numbers = { {numbers} };
  return numbers * stride;
}]]

functions.now = [[
/* Else gcc does all loads first, and runs out of registers. */
static inline {type} @now_{t}({type} a) {
  __asm__ volatile("" : "+w"(a));
  return a;
}]]

functions.divide = [[
static inline {type} @divide_{t}({type} sum, {type} divisor) {
  {lane} a[{lanes}], b[{lanes}];
  vst1q_{t}(a, sum);
  vst1q_{t}(b, divisor);
#pragma GCC unroll 1
  for (int i = 0; i < {lanes}; i++) a[i] = {quotient};
  return vld1q_{t}(a);
}]]

helpers.total_add_f32 = [[
static inline float32x4_t @total_add_f32(float32x4_t a) {
  return vdupq_n_f32((a[0] + a[1]) + (a[2] + a[3]));
}]]

---@param storage string
---@param compute string
---@param bits integer Of a lane, which may be wider than `compute` needs.
local function add(storage, compute, bits)
  local is_float, lanes = compute == "f32", 128 // bits
  local holder = (is_float or bits == 8) and compute or "i" .. bits
  local lane = spell.types[holder].c_name
  local is_zero_extended = storage == "u8" and bits > 8
  local names = {
    t = suffixes[holder],
    s = suffixes[storage],
    loaded = is_float and "f32" or suffixes[storage]:sub(1, 1) .. bits,
    size = is_float and "w" or "b",
    bits = bits,
    lanes = lanes,
    lane = lane,
    type = is_float and "float32x4_t" or ("%sx%d_t"):format(lane:sub(1, -3), lanes),
    to = is_zero_extended and "(int8_t *)$p" or "$p",
    target = is_zero_extended and "int8_t" or spell.types[storage].c_name,
    nm = is_float and "nm" or "",
    shifted = is_float and "shifted_" or "",
    part = ("vctp%dq((uint32_t)$n)"):format(bits),
    numbers = table.concat(spell.each(1, lanes, function(i) return tostring(i - 1) end), ", "),
    quotient = is_float and "a[i] / b[i]"
      or ("(%s)((a[i] + (a[i] < 0 ? -b[i] : b[i]) / 2) / b[i])"):format(lane),
  }
  ---@param pattern string
  ---@param cost? number
  ---@return Spelling
  local function op(pattern, cost) return { fill(pattern, names), cost = cost } end
  ---@param pattern string
  ---@param cost number
  ---@return Spelling
  local function load(pattern, cost)
    return op(is_zero_extended and "vreinterpretq_{t}_{loaded}(" .. pattern .. ")" or pattern, cost)
  end
  for name, text in pairs(functions) do
    helpers[name .. "_" .. names.t] = fill(text, names)
  end

  local gather =
    load("vldr{size}q_gather_{shifted}offset_z_{loaded}($p, @offsets_{t}($k), {part})", 2)
  local ops = {
    load = load("vldr{size}q_{loaded}($p)", 0),
    load_part = load("vldr{size}q_z_{loaded}($p, {part})", 2),
    gather = bits > 8 and gather or { n = spell.each(2, 17, function() return gather end) },
    store = op "vstr{size}q_{t}({to}, $a)",
    store_part = op("@store_part_{t}({to}, $a, $n)", 2),
    splat = op "vdupq_n_{t}($v)",
    max = op "@now_{t}(vmax{nm}q_{t}($a, $b))",
    min = op "vmin{nm}q_{t}($a, $b)",
    first = op("vpselq_{t}($a, $b, {part})", 2),
    shift_in = op("@shift_in_{t}($a, $b, $n)", 4),
    total_max = op("vdupq_n_{t}(vmax{nm}vq_{t}($a[0], $a))", 4),
  }
  if bits == 16 then
    local pairs_of = "vldrbq_z_{s}($p, vctp8q((uint32_t)(2 * $n)))"
    local member = ("($j ? vmovltq_{s}(%s) : vmovlbq_{s}(%s))"):format(pairs_of, pairs_of)
    ops.unzip = { n = { [2] = load(member, 1.5) } }
  end
  if is_float or storage ~= compute then
    ops.add, ops.mul = op "@now_{t}(vaddq_{t}($a, $b))", op "vmulq_{t}($a, $b)"
    ops.div = op("@divide_{t}($a, $b)", 24)
    ops.total_add =
      op(is_float and "@total_add_f32($a)" or "vdupq_n_{t}(({lane})vaddvq_{t}($a))", 3)
  end
  if storage ~= compute then
    ops.reload, ops.spill = op "vld1q_{t}($p)", op "vst1q_{t}($p, $a)"
  end
  if compute == "i16" then
    local high = op("vrshrq_n_s16(vmulhq_s16($a, $b), $n - 16)", 2)
    ops.mul_round = { n = spell.each(17, 30, function() return high end) }
    ops.mul_round.n[15] = "vqrdmulhq_s16($a, $b)"
  end

  vectors[#vectors + 1] = {
    name = ("%s%sx%d"):format(storage ~= compute and storage or "", compute, lanes),
    storage = storage,
    compute = compute,
    lanes = lanes,
    tail = "mask",
    c_type = names.type,
    ops = ops,
  }
end

add("f32", "f32", 32)
for _, storage in ipairs { "i8", "u8" } do
  add(storage, storage, 8)
  add(storage, storage, 16)
  add(storage, "i16", 16)
  add(storage, "i32", 32)
end

return cortex_m {
  name = "cortex-m55",
  summary = "Arm Cortex-M with Helium: M52, M55, M85",
  note = "Build with -mcpu=cortex-m55 -mfloat-abi=hard, or the like. Helium takes denormal"
    .. " floats as zero.",
  prelude = "#include <arm_mve.h>",
  -- At other alignments, clang 19 may fail to address a buffer.
  buffer_attribute = "__attribute__((aligned(16)))",
  registers = 8,
  offset_reach = 127,
  vectors = vectors,
  helpers = helpers,
}
