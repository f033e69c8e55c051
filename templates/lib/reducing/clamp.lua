---Returns a function that limits a value to `range`, if there is one. Call this outside any loop.
---@param v Vector
---@param range? {low: number|Index, high: number|Index}
---@param passes_nan? boolean
---@return fun(value: Value): Value
return function(v, range, passes_nan)
  if not range then
    return function(value) return value end
  end
  local low, high = v:splat(range.low, "low"), v:splat(range.high, "high")
  if passes_nan then
    return function(value) return v:at_most(v:at_least(value, low, "raised"), high, "clamped") end
  end
  return function(value) return v:min(high, v:max(low, value, "raised"), "clamped") end
end
