-- Combining values by the pool's reduction.
local combine = {}

local LONGEST_CHAIN = 12

---One value, or one for each vector of a group. A group goes through every step together, so that
---it uses up a cache line before rows or pixels a power of two apart can evict that.
---@alias Values any

---@param reduction Reduction
---@param a Values
---@param b Values
---@return Values
function combine.two(reduction, a, b)
  if type(a) ~= "table" then return reduction.combine(a, b) end
  local results = {}
  for i = 1, #a do
    results[i] = reduction.combine(a[i], b[i])
  end
  return results
end

---Combines `first` to `last` as a balanced tree, which keeps dependency chains short; or one after
---another, where an addition can widen its own operand or the reduction is serial. Taps stay in
---pairs if those widen together.
---@param reduction Reduction
---@param first integer
---@param last integer
---@param tap fun(i: integer): Value
---@param total? Value To be included.
---@return Value
function combine.all(reduction, first, last, tap, total)
  if reduction.is_sum and reduction.vector:has "add_wide" then
    for i = first, last do
      total = total and reduction.combine(total, tap(i)) or tap(i)
    end
    return assert(total)
  end
  local in_pairs = reduction.vector:has "widen_sum"
  local function tree(from, to)
    if from == to then return tap(from) end
    local middle = (from + to) // 2
    if in_pairs and to - from > 1 and (middle - from) % 2 == 0 then middle = middle + 1 end
    if reduction.is_serial and to - from < LONGEST_CHAIN then middle = to - 1 end
    local left = tree(from, middle)
    return reduction.combine(left, tree(middle + 1, to))
  end
  local result = tree(first, last)
  return total and reduction.combine(total, result) or result
end

return combine
