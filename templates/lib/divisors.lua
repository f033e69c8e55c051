-- What `reduction.finish` divides by. A window's divisor follows from its weight down and its
-- weight across, which lib/axis.lua gives.
local divisors = {}

---Includes the weight of the layers, where a template runs for one layer of the output.
---@param p Pool
---@param down Index
---@param across Index
---@return Index
function divisors.of(p, down, across)
  local taps, number = (p.layer and p.layer.weight or 1) * down * across, p.divisor_number
  return number == 0 and taps or number + (1 - min(number, 1)) * taps
end

---That of a window that lies inside the input.
---@param p Pool
---@return Index
function divisors.whole(p) return divisors.of(p, p.y.size, p.x.size) end

---One for each lane, from weights that are known.
---@param p Pool
---@param reduction Reduction
---@param weights_of fun(lane: integer): Index, Index Down and across, for lanes from 0.
---@return integer[]
function divisors.listed(p, reduction, weights_of)
  local list = {}
  for lane = 1, reduction.is_sum and reduction.vector.lanes or 0 do
    list[lane] = divisors.of(p, weights_of(lane - 1))
  end
  return list
end

---One for each lane, from weights that the kernel computes. The pool's divisor must be no number.
---@param p Pool
---@param v Vector
---@param down Index
---@param across Value
---@return Value
function divisors.computed(p, v, down, across)
  assert(p.divisor_number == 0)
  return v:mul(across, v:splat(divisors.of(p, down, 1), "down"), "divisor")
end

return divisors
