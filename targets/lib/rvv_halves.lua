-- f16 and bf16 on RVV, which has no instructions for them without further extensions. They are
-- loaded as integers. A maximum stays so, and anything else converts them to f32.

-- Floats are in the order of their bits as integers, but in reverse where both are negative.
local extreme = [[
static inline {type} @{operation}_halves_{m}({type} a, {type} b, size_t n) {
  const {type} high = __riscv_vmax(a, b, n), low = __riscv_vmin(a, b, n);
  return __riscv_vmerge({choices}, __riscv_vmslt(high, 0, n), n);
}]]

local total = [[
static inline {type} @total_halves_{m}({type} a, size_t n) {
  const {type} low = __riscv_vnot(@total_max_{t}(__riscv_vnot(a, n), n), 1);
  return @max_halves_{m}(@total_max_{t}(a, n), low, 1);
}]]

local widen, narrow = {}, {}

widen.f16 = [[
static inline {type} @floats_of_f16_{m}(vint16{half}_t a, size_t n) {
  const vint32{m}_t moved = __riscv_vand(__riscv_vwmul(a, 1 << 13, n), ~0x70000000, n);
  const {type} scaled = __riscv_vfmul(__riscv_vreinterpret_{t}(moved), 5.192296858534828e33f, n);
  const vint32{m}_t finite = __riscv_vreinterpret_i32{m}(scaled); /* The factor was 2^112. */
  const vbool{per_bit}_t is_special = __riscv_vmseq(__riscv_vand(a, 0x7c00, n), 0x7c00, n);
  return __riscv_vreinterpret_{t}(__riscv_vor_mu(is_special, finite, finite, 0x7f800000, n));
}]]

narrow.f16 = [[
static inline vint16{half}_t @f16_of_floats_{m}({type} a, size_t n) {
  const {type} size = __riscv_vfmin(__riscv_vfabs(a, n), 65536.0f, n);
  const vint32{m}_t exponent = __riscv_vand(__riscv_vreinterpret_i32{m}(size), 0x7f800000, n);
  /* Adding 2^13 times the leading bit rounds, and leaves the fraction at the bottom. */
  const vint32{m}_t large = __riscv_vadd(__riscv_vmax(exponent, 0x38800000, n), 13 << 23, n);
  const vint32{m}_t sum =
      __riscv_vreinterpret_i32{m}(__riscv_vfadd(size, __riscv_vreinterpret_{t}(large), n));
  const vint16{half}_t power = __riscv_vnsra(__riscv_vsub(large, 0x3f000000, n), 13, n);
  vint16{half}_t half = __riscv_vadd(__riscv_vncvt_x(sum, n), power, n);
  half = __riscv_vmerge(half, 0x7e00, __riscv_vmfne(a, a, n), n);
  const vint16{half}_t top = __riscv_vnsra(__riscv_vreinterpret_i32{m}(a), 16, n);
  return __riscv_vor(half, __riscv_vand(top, INT16_MIN, n), n);
}]]

widen.bf16 = [[
static inline {type} @floats_of_bf16_{m}(vint16{half}_t a, size_t n) {
  return __riscv_vreinterpret_{t}(__riscv_vsll(__riscv_vsext_vf2(a, n), 16, n));
}]]

narrow.bf16 = [[
static inline vint16{half}_t @bf16_of_floats_{m}({type} a, size_t n) {
  const vuint32{m}_t bits = __riscv_vreinterpret_u32{m}(a);
  const vuint16{half}_t half = __riscv_vnclipu(bits, 16, __RISCV_VXRM_RNE, n);
  return __riscv_vmerge(__riscv_vreinterpret_i16{half}(half), 0x7fc0, __riscv_vmfne(a, a, n), n);
}]]

local costs = { f16 = { widen = 5, narrow = 12 }, bf16 = { widen = 2, narrow = 3 } }

---@param ops Spellings Those of the lanes, to add to and replace.
---@param op Speller
---@param names table
---@param helpers table<string, string>
return function(ops, op, names, helpers)
  local storage, m = names.storage, names.m
  if names.bits == 16 then
    for operation, choices in pairs { max = "high, low", min = "low, high" } do
      helpers[operation .. "_halves_" .. m] =
        fill(extreme, names, { operation = operation, choices = choices })
      ops[operation] = op("@" .. operation .. "_halves_{m}($a, $b, (size_t)$l)", 4)
    end
    helpers["total_halves_" .. m] = fill(total, names)
    ops.total_max = op("@total_halves_{m}($a, (size_t)$l)", 12)
    ops.splat = op "__riscv_vmv_v_x_{t}((int16_t)@{storage}_of_float($v), (size_t)$l)"
    return
  end
  local more = { per_bit = m == "m4" and 8 or 16 }
  helpers["floats_of_" .. storage .. "_" .. m] = fill(widen[storage], names, more)
  helpers[storage .. "_of_floats_" .. m] = fill(narrow[storage], names)
  ops.widen = op("@floats_of_{storage}_{m}($a, (size_t)$l)", costs[storage].widen)
  for suffix, count in pairs { [""] = "(size_t)$l", _part = "(size_t)$n" } do
    local store = "__riscv_vse16({to}, @{storage}_of_floats_{m}($a, {n}), {n})"
    ops["store" .. suffix] = op(store, costs[storage].narrow, { n = count })
  end
end
