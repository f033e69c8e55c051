-- Arm's Scalable Vector Extension, first version. Predicates end every loop. It also has NEON's
-- vectors, whose shuffles and offsets suit rows and pixels too short to gain from a longer one.
local acle = require "targets.lib.acle"
local neon = require "targets.neon"
local rolled_loops = require "targets.lib.rolled_loops"
local spell = require "targets.lib.spell"

local ANY_OFFSET = 0x7fffffff -- The default reach, which this machine's would override.
local IS_SHORT = {
  id = "width",
  need = "known(inner) && (inner > 1 && inner * element_bytes <= 32"
    .. " || inner == 1 && known(h * w) && w * element_bytes <= 64"
    .. " && (!whole || taps * element_bytes <= 64))",
  why = "a scalable vector suits this pool",
}

local vectors, helpers = {}, spell.merge({}, neon.helpers)
local counters = { [8] = "svcntb()", [16] = "svcnth()", [32] = "svcntw()" }

helpers.divide_i32 = [[
/* Rounds ties away from zero. */
static inline svint32_t @divide_i32(svint32_t sum, svint32_t divisor) {
  const svbool_t all = svptrue_b8();
  const svint32_t half = svasr_n_s32_x(all, divisor, 1);
  const svint32_t bias = svneg_s32_m(half, svcmplt_n_s32(all, sum, 0), half);
  return svdiv_s32_x(all, svadd_s32_x(all, sum, bias), divisor);
}]]

helpers.divide_i16 = [[
static inline svint16_t @divide_i16(svint16_t sum, svint16_t divisor) {
  const svint32_t low = @divide_i32(svunpklo_s32(sum), svunpklo_s32(divisor));
  const svint32_t high = @divide_i32(svunpkhi_s32(sum), svunpkhi_s32(divisor));
  return svuzp1_s16(svreinterpret_s16_s32(low), svreinterpret_s16_s32(high));
}]]

helpers.mul_round_high = [[
/* floor(a * b / 2^n + 1/2), for n above 16. */
static inline svint16_t @mul_round_high(svint16_t a, svint16_t b, int n) {
  const svbool_t all = svptrue_b8();
  const svint16_t biased = svadd_n_s16_x(all, svmulh_s16_x(all, a, b), (int16_t)(1 << (n - 17)));
  return svasr_n_s16_x(all, biased, (uint16_t)(n - 16));
}]]

helpers.mul_round_16 = [[
/* floor(a * b / 2^16 + 1/2). */
static inline svint16_t @mul_round_16(svint16_t a, svint16_t b) {
  const svbool_t all = svptrue_b8();
  return svsub_s16_x(all, svmulh_s16_x(all, a, b), svasr_n_s16_x(all, svmul_s16_x(all, a, b), 15));
}]]

helpers.mul_round_31 = [[
/* floor(a * b / 2^31 + 1/2). */
static inline svint32_t @mul_round_31(svint32_t a, svint32_t b) {
  const svbool_t all = svptrue_b8();
  const svint32_t high = svmulh_s32_x(all, a, b);
  const svuint32_t top = svlsr_n_u32_x(all, svreinterpret_u32(svmul_s32_x(all, a, b)), 30);
  const svuint32_t carry = svlsr_n_u32_x(all, svadd_n_u32_x(all, top, 1), 1);
  return svmla_n_s32_x(all, svreinterpret_s32(carry), high, 2);
}]]

helpers.unfused = [[
static inline svfloat32_t @unfused(svfloat32_t a) {
  __asm__("" : "+w"(a)); /* No compiler can fuse or reorder operations across this. */
  return a;
}]]

helpers.bf16_of_floats_xn = [[
static inline svuint32_t @bf16_of_floats_xn(svfloat32_t a) {
  const svbool_t all = svptrue_b8();
  const svuint32_t bits = svreinterpret_u32(svmax_f32_x(all, a, a)); /* Any NaN is now quiet. */
  const svuint32_t odd = svand_n_u32_x(all, svlsr_n_u32_x(all, bits, 16), 1);
  const svuint32_t bias = svadd_n_u32_x(all, odd, 0x7fff);
  return svlsr_n_u32_x(all, svadd_u32_m(svcmpeq_f32(all, a, a), bits, bias), 16);
}]]

helpers.store_indices_xn = [[
static inline void @store_indices_xn(int64_t *p, svint32_t a, int64_t n, int64_t base,
                                     int64_t step) {
  const int64_t half = (int64_t)svcntd();
  const svbool_t low = svwhilelt_b64_s64(0, n), high = svwhilelt_b64_s64(half, n);
  const svint64_t first = svindex_s64(base, step), next = svindex_s64(base + half * step, step);
  svst1_s64(low, p, svadd_s64_x(low, svunpklo_s64(a), first));
  svst1_vnum_s64(high, p, 1, svadd_s64_x(high, svunpkhi_s64(a), next));
}]]

-- Only 32-bit lanes can be gathered, so narrower ones are packed from two halves.
local gather_words = [[
static inline {raw} @gather_{storage}_32(const {element} *p, int64_t i, int64_t n, int32_t k) {
  const svint32_t places = svindex_s32((int32_t)i * k, k);
  return svld1{extend}_gather_s32{unit}_{r}(svwhilelt_b32_s64(i, n), p, places);
}]]
local gather_halves = [[
static inline {raw} @gather_{storage}_{bits}(const {element} *p, int64_t i, int64_t n, int32_t k) {
  const int64_t middle = i + (int64_t){counter} / 2;
  return svuzp1_{r}(svreinterpret_{r}(@gather_{storage}_{twice}(p, i, n, k)),
                    svreinterpret_{r}(@gather_{storage}_{twice}(p, middle, n, k)));
}]]
local every_other = [[
/* Unlike svld2, this reads nothing past its last lane. */
static inline {raw} @every_other_{name}(const {element} *p, int64_t n) {
  const svbool_t high = svwhilelt_b{bits}_s64((int64_t){counter}, 2 * n - 1);
  return svuzp1_{r}(svld1{extend}_{r}(svwhilelt_b{bits}_s64(0, 2 * n - 1), p),
                    svld1{extend}_vnum_{r}(high, p, 1));
}]]

-- Floats of 16 bits move as integers.
local conversions = {
  f16xn = spell.conversion("svreinterpret_f16(%s)", 0, "svreinterpret_u16($a)", 0),
  f16f32xn = spell.conversion(
    "svcvt_f32_f16_x(svptrue_b8(), svreinterpret_f16(%s))",
    1,
    "svreinterpret_u32(svcvt_f16_f32_x(svptrue_b8(), $a))",
    1
  ),
  bf16f32xn = spell.conversion(
    "svreinterpret_f32(svlsl_n_u32_x(svptrue_b8(), %s, 16))",
    1,
    "@bf16_of_floats_xn($a)",
    7
  ),
}

---@param op Speller
---@param names table
---@return Spellings
local function memory(op, names)
  local c = conversions[names.name] or spell.conversion("%s", 0, "$a", 0)
  local function load(text, cost, more)
    local pattern = c.widen:format(text)
    return op(pattern, c.widen_cost + cost, more)
  end
  local ops = {
    load = load("svld1{extend}_{r}(svptrue_b8(), $p)", 0),
    load_part = load("svld1{extend}_{r}({part}, $p)", 0),
    store = op("svst1{truncate}_{r}(svptrue_b8(), {to}, " .. c.narrow .. ")", c.narrow_cost),
    store_part = op("svst1{truncate}_{r}({part}, {to}, " .. c.narrow .. ")", c.narrow_cost),
    gather = { n = { [2] = load("@every_other_{name}($p, $n)", 2) } },
  }
  helpers["every_other_" .. names.name] = fill(every_other, names)
  if names.storage == "f32" then
    ops.gather.any = op("svld1_gather_s32index_f32({part}, $p, svindex_s32(0, $k))", 0)
  else
    helpers[fill("gather_{storage}_{bits}", names)] =
      fill(names.bits == 32 and gather_words or gather_halves, names)
    ops.gather.any = load("@gather_{storage}_{bits}($p, 0, $n, $k)", 96 // names.bits - 2)
  end
  if names.bits > 2 * names.stored_bits then return ops end
  local member = "svget{k}(svld{k}(svwhilelt_b{stored_bits}_s64(0, $n), $p), $j)"
  local widens = names.bits > names.stored_bits
  if widens then member = "svunpklo(" .. member .. ")" end
  if widens and names.storage == "u8" then member = "svreinterpret_s16(" .. member .. ")" end
  ops.unzip =
    { n = spell.each(2, 4, function(k) return load(member, widens and 1 or 0, { k = k }) end) }
  return ops
end

---@param ops Spellings
---@param op Speller
---@param names table
local function floats(ops, op, names)
  local greater = "svcmpgt_{t}(svptrue_b8(), $a, $b)"
  ops.max_propagate, ops.at_least, ops.at_most = ops.max, ops.max, ops.min
  ops.max_skip = op("svsel_{t}(" .. greater .. ", $a, $b)", 2)
  if names.bits == 16 then return end
  local either = "svorr_b_z(svptrue_b8(), " .. greater .. ", svcmpuo_f32(svptrue_b8(), $a, $a))"
  ops.if_greater_or_nan = op("svsel_f32(" .. either .. ", $c, $d)", 4)
  ops.store_indices = op("@store_indices_xn($p, svcvt_s32_f32_x(svptrue_b8(), $a), $n, $v, $t)", 10)
  ops.mul_unfused = "@unfused(svmul_f32_x(svptrue_b8(), $a, $b))"
  ops.add_strict = "@unfused(svadd_f32_x(svptrue_b8(), $a, $b))"
  ops.div = op("svdiv_f32_x(svptrue_b8(), $a, $b)", 10)
  ops.sqrt = op("svsqrt_f32_x(svptrue_b8(), $a)", 10)
end

---@param ops Spellings
---@param op Speller
---@param names table
local function narrow_integers(ops, op, names)
  local more = { w = (names.t == "u8" and "u" or "s") .. names.twice }
  more.shift, more.size = names.t == "u8" and "lsr" or "asr", names.bits == 8 and "b" or "h"
  local function wide(pattern)
    return op(names.t == "u8" and "svreinterpret_s16(" .. pattern .. ")" or pattern, 1, more)
  end
  ops.wide_even = wide "svext{size}_{w}_x(svptrue_b8(), svreinterpret_{w}($a))"
  ops.wide_odd = wide "sv{shift}_n_{w}_x(svptrue_b8(), svreinterpret_{w}($a), {bits})"
  ops.interleave = op "svtrn1_{t}(svreinterpret_{t}($a), svreinterpret_{t}($b))"
  if names.bits == names.stored_bits then return end
  local high = op("@mul_round_high($a, $b, $n)", 4)
  ops.mul_round = { n = spell.alike(17, 30, high) }
  ops.mul_round.n[16] = op("@mul_round_16($a, $b)", 6)
  ops.div = op("@divide_i16($a, $b)", 40)
end

---@param ops Spellings
---@param op Speller
---@param names table
local function words(ops, op, names)
  ops.div = op("@divide_i32($a, $b)", 20)
  ops.mul_round = { n = { [31] = op("@mul_round_31($a, $b)", 8) } }
  ops.to_float = "svcvt_f32_s32_x(svptrue_b8(), $a)"
  ops.round = op("svcvt_s32_f32_x(svptrue_b8(), svrintn_f32_x(svptrue_b8(), $a))", 2)
  ops.store_indices = op("@store_indices_xn($p, $a, $n, $v, $t)", 9)
  if names.storage == "i16" then return end
  local dot = "svdot_n_{w}(svdup_n_{w}(0), $a, 1)"
  if names.storage == "u8" then dot = "svreinterpret_s32_u32(" .. dot .. ")" end
  ops.add_groups = op(dot, 2, { w = names.storage == "u8" and "u32" or "s32" })
end

---@param storage string
---@param compute string
local function add(storage, compute)
  local stored, lane = spell.types[storage], spell.types[compute]
  local widens, bits = storage ~= compute, 8 * lane.bytes
  local is_half, size = stored.is_float and stored.bytes == 2, stored.bytes == 1 and "b" or "h"
  local t, r = acle.suffixes[compute], is_half and "u" .. bits or acle.suffixes[compute]
  local names = {
    name = (widens and storage or "") .. compute .. "xn",
    storage = storage,
    t = t,
    r = r,
    bits = bits,
    twice = 2 * bits,
    stored_bits = 8 * stored.bytes,
    counter = counters[bits],
    element = stored.c_name,
    lane = lane.c_name,
    raw = "sv" .. acle.families[r:sub(1, 1)] .. bits .. "_t",
    extend = widens and (storage:sub(1, 1) == "i" and "s" or "u") .. size or "",
    truncate = widens and size or "",
    unit = stored.bytes == 1 and "offset" or "index",
    to = widens and storage == "u8" and "(int8_t *)$p" or "$p",
    part = ("svwhilelt_b%d_s64(0, $n)"):format(bits),
  }
  local op = spell.speller(names)

  local ops = memory(op, names)
  ops.splat = op(compute == "f16" and "svdup_n_f16((float16_t)$v)" or "svdup_n_{t}($v)")
  if widens then
    local own = ("svwhilelt_b%d_s64(0, (int64_t)$l)"):format(bits)
    ops.reload = op("svld1_{t}(" .. own .. ", $p)", 0)
    ops.spill = op("svst1_{t}(" .. own .. ", $p, $a)", 0)
  end
  ops.first = op "svsel_{t}({part}, $a, $b)"
  ops.shift_in = op("svsplice_{t}({part}, $b, $a)", 2)
  ops.total_max = op("svdup_n_{t}(svmaxv_{t}(svptrue_b8(), $a))", 5)
  local sums = widens or bits == 32
  for _, name in ipairs(sums and { "max", "min", "add", "mul" } or { "max", "min" }) do
    ops[name] = op("sv" .. name .. "_{t}_x(svptrue_b8(), $a, $b)")
  end
  if sums then ops.total_add = op("svdup_n_{t}(({lane})svaddv_{t}(svptrue_b8(), $a))", 5) end
  if bits == 32 then
    ops.if_greater = op("svsel_{t}(svcmpgt_{t}(svptrue_b8(), $a, $b), $c, $d)", 2)
    local numbers = lane.is_float and "svcvt_f32_s32_x(svptrue_b8(), %s)" or "%s"
    ops.add_numbers =
      op("svadd_{t}_x(svptrue_b8(), $a, " .. numbers:format "svindex_s32(0, 1)" .. ")")
    ops.spread = op "svdup_lane_{t}($a, 0)"
  end
  local rest = lane.is_float and floats or bits == 32 and words or narrow_integers
  rest(ops, op, names)

  vectors[#vectors + 1] = {
    name = names.name,
    storage = storage,
    compute = compute,
    lanes = 128 // bits,
    scalable = names.counter,
    c_type = "sv" .. acle.families[t:sub(1, 1)] .. bits .. "_t",
    narrow = ops.add_groups and storage .. "xn",
    wide = ops.interleave and storage .. "i" .. 2 * bits .. "xn",
    floats = ops.to_float and "f32xn",
    ops = ops,
  }
end

add("f32", "f32")
add("f16", "f16")
add("f16", "f32")
add("bf16", "f32")
for _, storage in ipairs { "i8", "u8", "i16" } do
  if storage ~= "i16" then add(storage, storage) end
  add(storage, "i16")
  add(storage, "i32")
end

for _, vector in ipairs(neon.vectors) do
  vector.offset_reach, vectors[#vectors + 1] = ANY_OFFSET, vector
  table.insert(vector.rules, IS_SHORT)
end

return target {
  version = 1,
  name = "sve",
  summary = "AArch64 with SVE, at any vector length",
  verified = "run under QEMU, at several vector lengths",
  note = "The CPU must have SVE. Estimates assume vectors of 128 bits.",
  cpu = require("targets.lib.cpus").sve,
  wrappers = { "onnxruntime" },
  prelude = "#include <arm_neon.h>\n#include <arm_sve.h>\n" .. rolled_loops.prelude,
  loop_pragma = rolled_loops.pragma,
  buffer_attribute = neon.buffer_attribute,
  attribute = '__attribute__((target("+sve")))',
  limits = { code_bytes = 8192, stack_bytes = 16384, cache_bytes = 65536, registers = 32 },
  -- These, and the costs of its operations, follow llvm-mca's Neoverse N2.
  machine = {
    loads = 3,
    stores = 2,
    operations = 2,
    instructions = 4,
    instruction_bytes = 4,
    offset_reach = 0,
  },
  costs = require "targets.lib.zen3_costs"(), -- llvm-mca has no model of memory.
  vectors = vectors,
  helpers = helpers,
}
