-- The RISC-V vector extension, version 1.0. Every operation states how many lanes it works on, and
-- a vector is a group of one, two or four registers.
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

---@alias RvvSpeller fun(pattern: string, operations?: number, more?: table): Spelling

---@param ops Spellings
---@param op RvvSpeller
---@param group number
local function memory(ops, op, group)
  for suffix, count in pairs { [""] = "$l", _part = "$n" } do
    ops["load" .. suffix] = op("__riscv_vle{bits}_v_{t}($p, (size_t)" .. count .. ")", 0)
    ops["store" .. suffix] = op("__riscv_vse{bits}_v_{t}($p, $a, (size_t)" .. count .. ")", 0)
  end
  ops.gather = op("__riscv_vlse{bits}_v_{t}($p, $k * {bits} / 8, (size_t)$n)", 0)
  local segment = "__riscv_vlseg{k}e{bits}_v_{t}x{k}($p, (size_t)$n)"
  local function member(k)
    return op("__riscv_vget_v_{t}x{k}_{t}(" .. segment .. ", $j)", 0, { k = k })
  end
  ops.unzip = { n = spell.each(2, 8 // math.ceil(group), member) }
end

---Loads are those of the bytes, which are then extended.
---@param ops Spellings
---@param op RvvSpeller
---@param names table
local function widening(ops, op, names)
  local is_signed, is_short = names.storage == "i8", names.bits == 16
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
      op(("__riscv_vse8($p, %s, %s)"):format(packed, count), is_short and 1 or 2)
  end
  helpers["divide_" .. names.t] = fill(divide, names)
  ops.div = op("@divide_{t}($a, $b, (size_t)$l)", 20)
  if not is_short then return end
  local rounded = ", __RISCV_VXRM_RNU, (size_t)$l)"
  local high =
    op("__riscv_vssra_vx_{t}(__riscv_vmulh_vv_{t}($a, $b, (size_t)$l), $n - 16" .. rounded, 2)
  ops.mul_round = { n = spell.each(17, 30, function() return high end) }
  ops.mul_round.n[15] = op("__riscv_vsmul_vv_{t}($a, $b" .. rounded)
end

---@param storage string
---@param compute string
---@param group number Of registers.
---@param need string When the size is worth trying.
local function add(storage, compute, group, need)
  local bytes, is_float = spell.types[compute].bytes, compute == "f32"
  local family = families[compute:sub(1, 1)] .. 8 * bytes
  local names = {
    storage = storage,
    compute = compute,
    t = compute .. groups[group],
    wide = storage:sub(1, 1) .. 8 * bytes .. groups[group],
    bits = 8 * bytes,
    ratio = bytes,
    type = family .. groups[group] .. "_t",
    one = family .. "m1_t",
    f = is_float and "f" or "",
    x = is_float and "f" or "x",
    u = storage == "u8" and "u" or "",
    unsigned = compute == "u8" and "u" or "",
    extend = storage == "u8" and "z" or "s",
  }
  ---A larger group takes longer, but shares the work of issuing.
  ---@type RvvSpeller
  local function op(pattern, operations, more)
    return { fill(pattern, names, more), cost = (operations or 1) * (3 + math.max(1, group)) / 4 }
  end

  local ops = {
    splat = op "__riscv_v{f}mv_v_{x}_{t}($v, (size_t)$l)",
    max = op "__riscv_v{f}max{unsigned}_vv_{t}($a, $b, (size_t)$l)",
    min = op "__riscv_v{f}min{unsigned}_vv_{t}($a, $b, (size_t)$l)",
    first = op "__riscv_vmv_v_v_{t}_tu($b, $a, (size_t)$n)",
    shift_in = op("__riscv_vslideup_vx_{t}($b, $a, (size_t)$n, (size_t)$l)", 2),
  }
  local totals = { total_max = fill("max{unsigned}", names) }
  if bytes > 1 then
    ops.add = op "__riscv_v{f}add_vv_{t}($a, $b, (size_t)$l)"
    ops.mul = op "__riscv_v{f}mul_vv_{t}($a, $b, (size_t)$l)"
    totals.total_add = is_float and "usum" or "sum"
  end
  for operation, reduction in pairs(group >= 1 and totals or {}) do
    local start = group == 1 and "a" or "__riscv_vlmul_trunc_{compute}m1(a)"
    helpers[operation .. "_" .. names.t] = fill(total, names, {
      operation = operation,
      reduction = reduction,
      start = fill(
        operation == "total_max" and start or "__riscv_v{f}mv_s_{x}_{compute}m1(0, n)",
        names
      ),
      grow = group == 1 and "" or "__riscv_vlmul_ext_" .. names.t,
    })
    ops[operation] = op("@" .. operation .. "_{t}($a, (size_t)$l)", 4)
  end
  if is_float then ops.div = op("__riscv_vfdiv_vv_{t}($a, $b, (size_t)$l)", 10) end
  if storage == compute then
    memory(ops, op, group)
  else
    widening(ops, op, names)
  end

  vectors[#vectors + 1] = {
    name = (storage == compute and "" or storage) .. names.t,
    storage = storage,
    compute = compute,
    lanes = math.floor(16 * group) // bytes,
    scalable = fill("__riscv_vsetvlmax_e{bits}", names) .. groups[group] .. "()",
    registers = math.ceil(group),
    c_type = names.type,
    bytes = storage ~= compute and storage .. groups[group / bytes] or nil,
    rules = { { id = "width", need = need, why = "another group of registers suits this pool" } },
    ops = ops,
  }
end

-- A group is tried if half of it is too small, and a small one only where larger ones may not do.
local run = "(inner + (inner == 1) * (whole * max(taps, planes * (taps <= 64)) + !whole * ow - 1))"
local fills = ("!known(%s) || %s > lanes / 2"):format(run, run)
local needs = {
  [4] = fills,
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

return target {
  version = 1,
  name = "rvv",
  summary = "64-bit RISC-V with the V extension, at any vector length",
  verified = "run under QEMU, at several vector lengths",
  note = "The CPU must have V 1.0. The file needs version 1.0 of its intrinsics, as in clang 19."
    .. " Estimates assume registers of 128 bits.",
  cpu = require("targets.lib.cpus").rvv,
  prelude = "#include <riscv_vector.h>\n" .. rolled_loops.prelude,
  loop_pragma = rolled_loops.pragma,
  attribute = '__attribute__((target("arch=+v")))',
  limits = { code_bytes = 8192, stack_bytes = 1024, cache_bytes = 32768, registers = 31 },
  machine = {
    loads = 1,
    stores = 1,
    operations = 1,
    instructions = 1,
    instruction_bytes = 4,
    port_bytes = 64,
    offset_reach = 0,
  },
  vectors = vectors,
  helpers = helpers,
}
