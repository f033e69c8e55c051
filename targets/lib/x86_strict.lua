-- Float instructions whose exact behaviour a kernel counts on. Under -ffast-math a compiler takes
-- their intrinsics to meet no NaN, swaps their operands or estimates them, so there they are
-- assembly. Pragmas are no way out: clang's does not reach the intrinsics' headers, and gcc 12's
-- leaves the user's __FAST_MATH__ undefined.
local simd = require "targets.lib.simd"

local strict = {}

local text = [[
static inline {result} {self}({parameters}) {
#if {loose}
  {result} result;
  __asm__("{instruction}" : {operands});
  return result;
#else
  return {intrinsic};
#endif
}]]

---@class Instruction
---@field name string
---@field mnemonic string Without AVX's `v`.
---@field intrinsic string On `a`, and on `b` if it has that.
---@field second? string Its second operand; none for a root.
---@field gives_mask? boolean
---@field is_estimated? boolean Whether clang may replace it under flags that define no macro.

---@param k Kind
---@param i Instruction
---@return string name
local function define(k, i)
  local att, intel = "%1, %0", "%0, %1"
  local class = k.bits == 512 and "v" or "x"
  local operands = ('"=%s"(result) : "%s"(a)'):format(i.gives_mask and "k" or class, class)
  local is_vex = k.has_avx
  if i.second and is_vex then
    att, intel = "%2, %1, %0", "%0, %1, %2"
  elseif i.second then
    att, intel, operands = "%2, %0", "%0, %2", '"=x"(result) : "0"(a)'
  end
  return simd.helper(k, i.name .. (i.gives_mask and "_mask" or "") .. "_f32x" .. k.bits // 32, {
    result = i.gives_mask and (k.bits == 512 and "__mmask16" or "__mmask8") or k.float,
    parameters = fill(i.second == "b" and "{float} a, {float} b" or "{float} a", k),
    loose = i.is_estimated and "defined(__clang__) || !__GCC_IEC_559" or "__FINITE_MATH_ONLY__",
    instruction = ("%s%s {%s|%s}"):format(is_vex and "v" or "", i.mnemonic, att, intel),
    operands = operands .. (i.second and (', "%s"(%s)'):format(class, i.second) or ""),
    intrinsic = fill(i.intrinsic, k),
  })(text)
end

---Returns the helper for `max`, `min`, `div` or `sqrt`. The first two give `b` if either is NaN.
---@param k Kind
---@param operation string
---@return string
function strict.arithmetic(k, operation)
  local is_root = operation == "sqrt"
  return define(k, {
    name = "strict_" .. operation,
    mnemonic = operation .. "ps",
    intrinsic = "{mm}" .. operation .. (is_root and "_ps(a)" or "_ps(a, b)"),
    second = not is_root and "b" or nil,
    is_estimated = is_root or operation == "div",
  })
end

local comparisons = {
  is_nan = { condition = "unord", predicate = "_CMP_UNORD_Q", second = "a" },
  is_number = { condition = "ord", predicate = "_CMP_ORD_Q", second = "a" },
  is_less = { condition = "lt", predicate = "_CMP_LT_OQ", second = "b" },
}

---Returns the helper for a comparison, which gives a mask register's bits or else whole lanes.
---@param k Kind
---@param name "is_nan"|"is_number"|"is_less"
---@param gives_mask boolean
---@return string
function strict.comparison(k, name, gives_mask)
  local c = comparisons[name]
  local intrinsic = ("{mm}cmp_ps%s(a, %s, %s)"):format(
    gives_mask and "_mask" or "",
    c.second,
    c.predicate
  )
  if k.bits == 128 and not gives_mask then
    intrinsic = ("_mm_cmp%s_ps(a, %s)"):format(c.condition, c.second)
  end
  return define(k, {
    name = name,
    mnemonic = "cmp" .. c.condition .. "ps",
    intrinsic = intrinsic,
    second = c.second,
    gives_mask = gives_mask,
  })
end

return strict
