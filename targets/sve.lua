-- Arm's Scalable Vector Extension, first version. Predicates end every loop.
local rolled_loops = require "targets.lib.rolled_loops"
local spell = require "targets.lib.spell"

local vectors, helpers = {}, {}
local suffixes = { f32 = "f32", i8 = "s8", u8 = "u8", i16 = "s16", i32 = "s32" }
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

-- Only 32-bit lanes can be gathered, so narrower ones are packed from two halves.
local gather_words = [[
static inline svint32_t @gather_{storage}_32(const {element} *p, int64_t i, int64_t n, int32_t k) {
  return {gather}(svwhilelt_b32_s64(i, n), p, svindex_s32((int32_t)i * k, k));
}]]
local gather_halves = [[
static inline {type} @gather_{storage}_{bits}(const {element} *p, int64_t i, int64_t n, int32_t k) {
  const int64_t middle = i + (int64_t){counter} / 2;
  return svuzp1_{t}(svreinterpret_{t}(@gather_{storage}_{twice}(p, i, n, k)),
                    svreinterpret_{t}(@gather_{storage}_{twice}(p, middle, n, k)));
}]]
local every_other = [[
/* Unlike svld2, this reads nothing past its last lane. */
static inline {type} @every_other_{name}(const {element} *p, int64_t n) {
  const svbool_t high = svwhilelt_b{bits}_s64((int64_t){counter}, 2 * n - 1);
  return svuzp1_{t}(svld1{extend}_{t}(svwhilelt_b{bits}_s64(0, 2 * n - 1), p),
                    svld1{extend}_vnum_{t}(high, p, 1));
}]]

---@param storage string
---@param compute string
local function add(storage, compute)
  local widens, bits = storage ~= compute, 8 * spell.types[compute].bytes
  local names = {
    name = (widens and storage or "") .. compute .. "xn",
    storage = storage,
    t = suffixes[compute],
    s = suffixes[storage],
    bits = bits,
    twice = 2 * bits,
    counter = counters[bits],
    element = spell.types[storage].c_name,
    lane = spell.types[compute].c_name,
    type = compute == "f32" and "svfloat32_t" or "sv" .. spell.types[compute].c_name,
    extend = not widens and "" or storage == "i8" and "sb" or "ub",
    truncate = widens and "b" or "",
    to = widens and storage == "u8" and "(int8_t *)$p" or "$p",
    part = ("svwhilelt_b%d_s64(0, $n)"):format(bits),
  }
  ---@param pattern string
  ---@param cost? number
  ---@param more? table
  ---@return Spelling
  local function op(pattern, cost, more) return { fill(pattern, names, more), cost = cost } end

  local ops = {
    load = op "svld1{extend}_{t}(svptrue_b8(), $p)",
    load_part = op "svld1{extend}_{t}({part}, $p)",
    store = op "svst1{truncate}_{t}(svptrue_b8(), {to}, $a)",
    store_part = op "svst1{truncate}_{t}({part}, {to}, $a)",
    gather = { n = { [2] = op("@every_other_{name}($p, $n)", 2) } },
    splat = op "svdup_n_{t}($v)",
    first = op "svsel_{t}({part}, $a, $b)",
    shift_in = op "svsplice_{t}({part}, $b, $a)",
    total_max = op("svdup_n_{t}(svmaxv_{t}(svptrue_b8(), $a))", 4),
  }
  for _, name in ipairs(bits == 8 and { "max", "min" } or { "max", "min", "add", "mul" }) do
    ops[name] = op("sv" .. name .. "_{t}_x(svptrue_b8(), $a, $b)")
  end
  if bits > 8 then
    ops.total_add = op("svdup_n_{t}(({lane})svaddv_{t}(svptrue_b8(), $a))", 4)
    ops.div = widens and op("@divide_" .. compute .. "($a, $b)", 640 // bits)
      or op("svdiv_f32_x(svptrue_b8(), $a, $b)", 10)
  end

  helpers["every_other_" .. names.name] = fill(every_other, names)
  local gather = widens and fill("svld1{extend}_gather_s32offset_s32", names)
  if compute == "f32" then
    ops.gather.any = op "svld1_gather_s32index_f32({part}, $p, svindex_s32(0, $k))"
  else
    helpers[fill("gather_{storage}_{bits}", names)] =
      fill(bits == 32 and gather_words or gather_halves, names, { gather = gather or "" })
    ops.gather.any = op("@gather_{storage}_{bits}($p, 0, $n, $k)", 96 // bits - 2)
  end
  if compute ~= "i32" then
    local member = widens and "svld{k}_{s}(svwhilelt_b8_s64(0, $n), $p)"
      or "svld{k}_{s}({part}, $p)"
    member = "svget{k}_{s}(" .. member .. ", $j)"
    if widens then member = "svunpklo(" .. member .. ")" end
    if widens and storage == "u8" then member = "svreinterpret_s16_u16(" .. member .. ")" end
    ops.unzip =
      { n = spell.each(2, 4, function(k) return op(member, widens and 1 or 0, { k = k }) end) }
  end

  if compute == "i16" then
    local high = op("@mul_round_high($a, $b, $n)", 3)
    ops.mul_round = { n = spell.each(17, 30, function() return high end) }
    ops.mul_round.n[16] = op("@mul_round_16($a, $b)", 4)
  elseif compute == "i32" then
    local dot = "svdot_n_{w}(svdup_n_{w}(0), $a, 1)"
    if storage == "u8" then dot = "svreinterpret_s32_u32(" .. dot .. ")" end
    ops.add_groups = op(dot, 2, { w = storage == "u8" and "u32" or "s32" })
  end

  vectors[#vectors + 1] = {
    name = names.name,
    storage = storage,
    compute = compute,
    lanes = 128 // bits,
    scalable = names.counter,
    c_type = names.type,
    narrow = ops.add_groups and storage .. "xn",
    ops = ops,
  }
end

add("f32", "f32")
for _, storage in ipairs { "i8", "u8" } do
  for _, compute in ipairs { storage, "i16", "i32" } do
    add(storage, compute)
  end
end

return target {
  version = 1,
  name = "sve",
  summary = "AArch64 with SVE, at any vector length",
  verified = "run under QEMU, at several vector lengths",
  note = "The CPU must have SVE. Estimates assume vectors of 128 bits.",
  cpu = require("targets.lib.cpus").sve,
  prelude = "#include <arm_sve.h>\n" .. rolled_loops.prelude,
  loop_pragma = rolled_loops.pragma,
  attribute = '__attribute__((target("+sve")))',
  limits = { code_bytes = 8192, stack_bytes = 1024, cache_bytes = 65536, registers = 32 },
  machine = {
    loads = 2,
    stores = 1,
    operations = 2,
    instructions = 4,
    instruction_bytes = 4,
    offset_reach = 0,
  },
  vectors = vectors,
  helpers = helpers,
}
