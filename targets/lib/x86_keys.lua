-- The maximum of f16 or bf16 without widening. In a register, each is an i16 key that sorts as its
-- value does, with every NaN above infinity: a signed magnitude, less enough to wrap -NaN round.
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

-- stylua: ignore
local KEPT = {
  "max", "min", "first", "slide", "even", "odd", "pair_max", "fold_low", "fold_high",
  "order", "permute", "permute_two", "even_groups", "odd_groups", "zip_blocks",
}

---@param k Kind
---@return string to_keys
---@return string to_bits
local function conversions(k)
  local names = { wrap = k.storage == "f16" and "0x400" or "0x80" }
  names.signed = "{mm}sign_epi16({mm}and_{si}(a, {mm}set1_epi16(0x7fff)), a)"
  names.bits = "{mm}or_{si}({mm}abs_epi16(a), {mm}and_{si}(a, {mm}set1_epi16(-0x8000)))"
  if k.bits == 512 then
    names.signed = "{mm}mask_sub_epi16(a, {mm}movepi16_mask(a), {mm}set1_epi16(-0x8000), a)"
    names.bits = names.signed
  end
  names.signed, names.bits = fill(names.signed, k), fill(names.bits, k)
  local to_keys = simd.helper(k, "keys_of_{tag}", names) [[
static inline {int} {self}({int} a) {
  a = {signed};
  return {mm}sub_epi16(a, {mm}set1_epi16({wrap}));
}]]
  local to_bits = simd.helper(k, "bits_of_{tag}", names) [[
static inline {int} {self}({int} a) {
  a = {mm}add_epi16(a, {mm}set1_epi16({wrap}));
  return {bits};
}]]
  return to_keys, to_bits
end

---Returns `spelling`, or a choice of them, with each pattern changed and made dearer.
---@param spelling any
---@param change fun(pattern: string): string
---@param cost number
---@return any
local function changed(spelling, change, cost)
  if type(spelling) == "string" then return { change(spelling), cost = cost } end
  if spelling[1] then return { change(spelling[1]), cost = spelling.cost + cost } end
  local by_count = {}
  for n, one in pairs(spelling.n) do
    by_count[n] = changed(one, change, cost)
  end
  return { any = changed(spelling.any, change, cost), n = by_count }
end

---@param k Kind
---@param describe fun(k: Kind)
return function(k, describe)
  local words = spell.merge({}, k)
  words.storage, words.compute, words.ops = "i16", "i16", {}
  words.tag = "i16x" .. k.lanes
  describe(words)
  k.type, k.order_type = words.type, words.order_type
  for _, operation in ipairs(KEPT) do
    k.ops[operation] = words.ops[operation]
  end
  k.ops.max_propagate = k.ops.max

  local to_keys, to_bits = conversions(k)
  local function loading(pattern) return to_keys .. "(" .. pattern .. ")" end
  local function storing(pattern) return spell.applied(pattern, { a = to_bits .. "($a)" }) end
  for _, part in ipairs { "", "_part" } do
    k.ops["load" .. part] = changed(words.ops["load" .. part], loading, 3)
    k.ops["store" .. part] = changed(words.ops["store" .. part], storing, 4)
  end
  k.ops.splat = loading(fill("{mm}set1_epi16((short)@{storage}_of_float($v))", k))
end
