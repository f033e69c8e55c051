-- The RISC-V vector extension, version 1.0. Every operation states how many lanes it works on, and
-- a vector is a group of one, two or four registers.
local halves = require "targets.lib.rvv_halves"
local rolled_loops = require "targets.lib.rolled_loops"
local spell = require "targets.lib.spell"

local vectors, helpers = {}, {}
local groups = { [0.25] = "mf4", [0.5] = "mf2", "m1", "m2", [4] = "m4", [8] = "m8" }
local families = { f = "vfloat", i = "vint", u = "vuint" }

local divide = [[
/* Rounds ties away from zero. */
static inline {type} @divide_{t}({type} sum, {type} divisor, size_t n) {
  const {type} sign = __riscv_vsra_vx_{t}(sum, {bits} - 1, n);
  const {type} half = __riscv_vxor_vv_{t}(__riscv_vsra_vx_{t}(divisor, 1, n), sign, n);
  const {type} biased = __riscv_vadd_vv_{t}(sum, __riscv_vsub_vv_{t}(half, sign, n), n);
  return __riscv_vdiv_vv_{t}(biased, divisor, n);
}]]

local total = [[
static inline {type} @{operation}_{t}({type} a, size_t n) {
  const {one} start = {start};
  return {grow}(__riscv_v{f}red{reduction}_vs_{t}_{compute}m1(a, start, n));
}]]

local interleave = [[
static inline vint{bits}{m}_t @interleave_{bits}{m}({pairs} a, {pairs} b, size_t n) {
  a = __riscv_vand(a, (1 << {bits}) - 1, n / 2);
  return __riscv_vreinterpret_i{bits}{m}(__riscv_vor(a, __riscv_vsll(b, {bits}, n / 2), n / 2));
}]]

local unfused = [[
static inline {type} @unfused_{t}({type} a) {
  __asm__("" : "+vr"(a)); /* No compiler can fuse operations across this. */
  return a;
}]]

local store_indices = [[
static inline void @store_indices_{m}(int64_t *p, vint32{m}_t a, size_t n, int64_t base,
                                     int64_t step) {
  vint64{m2}_t starts = __riscv_vmv_v_x_i64{m2}(base, n);
  const vint64{m2}_t lane = __riscv_vreinterpret_i64{m2}(__riscv_vid_v_u64{m2}(n));
  if (step) starts = __riscv_vmacc(starts, step, lane, n);
  __riscv_vse64(p, __riscv_vwadd_wv(starts, a, n), n);
}]]

---Every other element, by narrowing pairs of them. Some cores load segments an element at a time.
---@param op Speller
---@param names table
---@return Spelling
local function alternate(op, names)
  local sign = names.compute == "u8" and "u" or "i"
  local loaded = "__riscv_vle{bits}_v_{compute}{m2}({from}, 2 * (size_t)$n)"
  if names.compute == "f32" then loaded = "__riscv_vreinterpret_i32{m2}(" .. loaded .. ")" end
  local picked = "__riscv_vnsr{a}(__riscv_vreinterpret_{pairs}{m2}("
    .. loaded
    .. "), $j * {bits}, (size_t)$n)"
  if names.compute == "f32" then picked = "__riscv_vreinterpret_{t}(" .. picked .. ")" end
  return op(picked, 1, { pairs = sign .. 2 * names.bits, a = sign == "u" and "l" or "a" })
end

---@param ops Spellings
---@param op Speller
---@param names table
---@param group number
local function memory(ops, op, names, group)
  for suffix, count in pairs { [""] = "$l", _part = "$n" } do
    ops["load" .. suffix] = op("__riscv_vle{bits}_v_{t}({from}, (size_t)" .. count .. ")", 0)
    ops["store" .. suffix] = op("__riscv_vse{bits}_v_{t}({to}, $a, (size_t)" .. count .. ")", 0)
  end
  ops.gather = op("__riscv_vlse{bits}_v_{t}({from}, $k * {bits} / 8, (size_t)$n)", 0)
  local segment = "__riscv_vlseg{k}e{bits}_v_{t}x{k}({from}, (size_t)$n)"
  local function member(k)
    return op("__riscv_vget_v_{t}x{k}_{t}(" .. segment .. ", $j)", 0, { k = k })
  end
  ops.unzip = { n = spell.each(2, 8 // math.ceil(group), member) }
  ops.unzip.n[2] = alternate(op, names)
end

---Loads are those of the elements, which are then extended.
---@param ops Spellings
---@param op Speller
---@param names table
local function widening(ops, op, names)
  local is_signed, is_short = names.storage ~= "u8", names.ratio == 2
  local function signed(pattern)
    return is_signed and pattern or "__riscv_vreinterpret_{t}(" .. pattern .. ")"
  end
  local a = is_signed and "$a" or "__riscv_vreinterpret_{wide}($a)"
  ops.widen = op(signed "__riscv_v{extend}ext_vf{ratio}_{wide}($a, (size_t)$l)")
  if is_short then
    ops.add_wide = op(signed("__riscv_vwadd{u}_wv_{wide}(" .. a .. ", $b, (size_t)$l)"))
  end
  for suffix, count in pairs { [""] = "(size_t)$l", _part = "(size_t)$n" } do
    local packed = ("__riscv_vncvt_x(%s, %s)"):format(a, count)
    if not is_short then packed = ("__riscv_vncvt_x(%s, %s)"):format(packed, count) end
    ops["store" .. suffix] =
      op(("__riscv_vse{stored_bits}($p, %s, %s)"):format(packed, count), is_short and 1 or 2)
  end
  helpers["divide_" .. names.t] = fill(divide, names)
  ops.div = op("@divide_{t}($a, $b, (size_t)$l)", 20)
  local rounded = ", __RISCV_VXRM_RNU, (size_t)$l)"
  if names.bits == 16 then
    local high =
      op("__riscv_vssra_vx_{t}(__riscv_vmulh_vv_{t}($a, $b, (size_t)$l), $n - 16" .. rounded, 2)
    ops.mul_round = { n = spell.alike(17, 30, high) }
  else
    ops.mul_round = { n = {} }
    ops.to_float = op "__riscv_vfcvt_f_x_v_f32{m}($a, (size_t)$l)"
    ops.round = op "__riscv_vfcvt_x_f_v_{t}($a, (size_t)$l)"
    ops.store_indices = op("@store_indices_{m}($p, $a, (size_t)$n, $v, $t)", 6)
  end
  ops.mul_round.n[names.bits - 1] = op("__riscv_vsmul_vv_{t}($a, $b" .. rounded)
end

---To and from lanes twice as wide, in the same registers.
---@param ops Spellings
---@param op Speller
---@param names table
local function lane_pairs(ops, op, names)
  local sign = names.t:sub(1, 1)
  local more = { w = sign .. 2 * names.bits .. names.m, shift = sign == "u" and "srl" or "sra" }
  more.pairs = ("vint%d%s_t"):format(2 * names.bits, names.m)
  local function high_halves(of, operations)
    local pattern = "__riscv_v{shift}(" .. of .. ", {bits}, (size_t)$l / 2)"
    if sign == "u" then pattern = "__riscv_vreinterpret_i16{m}(" .. pattern .. ")" end
    return op(pattern, operations, more)
  end
  ops.wide_odd = high_halves("__riscv_vreinterpret_{w}($a)", 1)
  ops.wide_even =
    high_halves("__riscv_vsll(__riscv_vreinterpret_{w}($a), {bits}, (size_t)$l / 2)", 2)
  helpers["interleave_" .. names.bits .. names.m] = fill(interleave, names, more)
  local joined = "@interleave_{bits}{m}($a, $b, (size_t)$l)"
  ops.interleave = op(sign == "u" and "__riscv_vreinterpret_{t}(" .. joined .. ")" or joined, 3)
end

---@param ops Spellings
---@param op Speller
---@param names table
local function floats(ops, op, names)
  local function merge(condition, chosen, other, operations)
    local pattern = "__riscv_vmerge(%s, %s, %s, (size_t)$l)"
    return op(pattern:format(other, chosen, condition), operations)
  end
  local greater = "__riscv_vmfgt($a, $b, (size_t)$l)"
  local or_nan = "__riscv_vmor(" .. greater .. ", __riscv_vmfne($a, $a, (size_t)$l), (size_t)$l)"
  ops.max_skip = ops.max
  ops.max_propagate = merge(or_nan, "$a", "$b", 3.5)
  ops.at_least = merge("__riscv_vmflt($a, $b, (size_t)$l)", "$b", "$a", 2)
  ops.at_most = merge(greater, "$b", "$a", 2)
  ops.if_greater = merge(greater, "$c", "$d", 2)
  ops.if_greater_or_nan = merge(or_nan, "$c", "$d", 3.5)
  ops.store_indices =
    op("@store_indices_{m}($p, __riscv_vfcvt_x($a, (size_t)$n), (size_t)$n, $v, $t)", 7)
  helpers["unfused_" .. names.t] = fill(unfused, names)
  ops.mul_unfused = op "@unfused_{t}(__riscv_vfmul_vv_{t}($a, $b, (size_t)$l))"
  ops.div = op("__riscv_vfdiv_vv_{t}($a, $b, (size_t)$l)", 10)
  ops.sqrt = op("__riscv_vfsqrt_v_{t}($a, (size_t)$l)", 10)
end

---@param ops Spellings
---@param op Speller
---@param names table
---@param reductions table<string, string> By operation.
local function totals(ops, op, names, reductions)
  for operation, reduction in pairs(reductions) do
    local start = names.m == "m1" and "a" or "__riscv_vlmul_trunc_{compute}m1(a)"
    if operation == "total_add" then start = "__riscv_v{f}mv_s_{x}_{compute}m1(0, n)" end
    helpers[operation .. "_" .. names.t] = fill(total, names, {
      operation = operation,
      reduction = reduction,
      start = fill(start, names),
      grow = names.m == "m1" and "" or "__riscv_vlmul_ext_" .. names.t,
    })
    ops[operation] = op("@" .. operation .. "_{t}($a, (size_t)$l)", 4)
  end
end

---@param storage string
---@param compute string
---@param group number Of registers.
---@param need string When the size is worth trying.
local function add(storage, compute, group, need)
  local stored, bytes = spell.types[storage], spell.types[compute].bytes
  local is_float, is_half = compute == "f32", stored.is_float and stored.bytes == 2
  local holder = is_half and not is_float and "i16" or compute
  local family = families[holder:sub(1, 1)] .. 8 * bytes
  local names = {
    storage = storage,
    compute = holder,
    t = holder .. groups[group],
    m = groups[group],
    m2 = groups[2 * group],
    half = groups[group / 2],
    wide = storage:sub(1, 1) .. 8 * bytes .. groups[group],
    bits = 8 * bytes,
    stored_bits = 8 * stored.bytes,
    ratio = bytes // stored.bytes,
    type = family .. groups[group] .. "_t",
    one = family .. "m1_t",
    from = is_half and "(const int16_t *)$p" or "$p",
    to = is_half and "(int16_t *)$p" or "$p",
    f = is_float and "f" or "",
    x = is_float and "f" or "x",
    u = storage == "u8" and "u" or "",
    unsigned = compute == "u8" and "u" or "",
    extend = storage == "u8" and "z" or "s",
  }
  -- A larger group takes longer, but shares the work of issuing.
  local op = spell.speller(names, (3 + math.max(1, group)) / 4)

  local ops = {
    splat = op "__riscv_v{f}mv_v_{x}_{t}($v, (size_t)$l)",
    max = op "__riscv_v{f}max{unsigned}_vv_{t}($a, $b, (size_t)$l)",
    min = op "__riscv_v{f}min{unsigned}_vv_{t}($a, $b, (size_t)$l)",
    first = op "__riscv_vmv_v_v_{t}_tu($b, $a, (size_t)$n)",
    shift_in = op("__riscv_vslideup_vx_{t}($b, $a, (size_t)$n, (size_t)$l)", 2),
  }
  local reductions = { total_max = "max" .. names.unsigned }
  if is_float or storage ~= compute then
    ops.add = op "__riscv_v{f}add_vv_{t}($a, $b, (size_t)$l)"
    ops.mul = op "__riscv_v{f}mul_vv_{t}($a, $b, (size_t)$l)"
    reductions.total_add = is_float and "usum" or "sum"
  end
  if group >= 1 then totals(ops, op, names, reductions) end
  if compute == "i32" then
    ops.if_greater = op("__riscv_vmerge($d, $c, __riscv_vmsgt($a, $b, (size_t)$l), (size_t)$l)", 2)
  end
  if bytes == 4 then
    helpers["store_indices_" .. names.m] = fill(store_indices, names)
    local numbers = is_float and "__riscv_vfcvt_f(%s, (size_t)$l)" or "__riscv_vreinterpret_{t}(%s)"
    numbers = numbers:format "__riscv_vid_v_u32{m}((size_t)$l)"
    ops.add_numbers = op("__riscv_v{f}add_vv_{t}($a, " .. numbers .. ", (size_t)$l)", 2)
    ops.spread = op "__riscv_vrgather_vx_{t}($a, 0, (size_t)$l)"
  end
  if is_float then floats(ops, op, names) end
  if storage == compute then
    memory(ops, op, names, group)
  else
    ops.reload = op("__riscv_vle{bits}_v_{t}($p, (size_t)$l)", 0)
    ops.spill = op("__riscv_vse{bits}_v_{t}($p, $a, (size_t)$l)", 0)
  end
  if is_half then
    halves(ops, op, names, helpers)
  elseif storage ~= compute then
    widening(ops, op, names)
  end
  if group == 4 and bytes < 4 and not is_half then lane_pairs(ops, op, names) end

  vectors[#vectors + 1] = {
    name = (storage == compute and "" or storage) .. compute .. names.m,
    storage = storage,
    compute = compute,
    lanes = math.floor(16 * group) // bytes,
    scalable = fill("__riscv_vsetvlmax_e{bits}{m}()", names),
    registers = math.ceil(group),
    c_type = names.type,
    loader = storage ~= compute and storage .. groups[group / names.ratio] or nil,
    wide = ops.interleave and storage .. "i" .. 16 * bytes .. names.m,
    floats = ops.to_float and "f32" .. names.m,
    rules = { { id = "width", need = need, why = "another group of registers suits this pool" } },
    ops = ops,
  }
end

-- A group is tried if half of it is too small, and a small one only where larger ones may not do.
local run = "(inner + (inner == 1) * (whole * max(taps, planes * (taps <= 64)) + !whole * ow - 1))"
local fills = ("!known(%s) || %s > lanes / 2 || known(kw) && kw > 6 * sw"):format(run, run)
local needs = {
  [4] = fills .. " || requantises || rounding != tflite", -- Only these lanes widen to rescale.
  [2] = fills,
  [1] = ("known(%s) && %s <= lanes || inner == 1 && sw > 4"):format(run, run),
}
for _, group in ipairs { 4, 2, 1 } do
  add("f32", "f32", group, needs[group])
end
for _, storage in ipairs { "i8", "u8" } do
  for _, group in ipairs { 4, 2, 1, 0.5 } do
    add(storage, storage, group, needs[group] or "0")
  end
  for _, group in ipairs { 4, 2, 1 } do
    add(storage, "i16", group, needs[group])
  end
  add(storage, "i32", 4, "1")
end
for _, storage in ipairs { "f16", "bf16", "i16" } do
  for _, group in ipairs { 4, 2, 1 } do
    add(storage, storage, group, needs[group])
  end
  add(storage, storage == "i16" and "i32" or "f32", 4, fills)
  add(storage, storage == "i16" and "i32" or "f32", 2, "1")
end

return target {
  version = 1,
  name = "rvv",
  summary = "64-bit RISC-V with the V extension, at any vector length",
  verified = "run under QEMU, at several vector lengths",
  note = "The CPU must have V 1.0. The file needs version 1.0 of its intrinsics, as in clang 19."
    .. " Estimates assume registers of 128 bits.",
  cpu = require("targets.lib.cpus").rvv,
  wrappers = { "onnxruntime" },
  prelude = "#include <riscv_vector.h>\n" .. rolled_loops.prelude,
  loop_pragma = rolled_loops.pragma,
  attribute = '__attribute__((target("arch=+v")))',
  limits = { code_bytes = 8192, stack_bytes = 16384, cache_bytes = 32768, registers = 31 },
  machine = {
    loads = 1,
    stores = 1,
    operations = 1,
    instructions = 1,
    instruction_bytes = 4,
    port_bytes = 64,
    offset_reach = 0,
  },
  -- llvm-mca's SiFive X280 gathers eight lanes in the time of an operation on four registers. The
  -- other weights are a Zen 3's, for want of timings.
  costs = require "targets.lib.zen3_costs" { gathered_lane = 0.22 },
  vectors = vectors,
  helpers = helpers,
}
