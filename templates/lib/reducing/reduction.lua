-- Makes the Reduction that a template gets.

---What a reducer states; the rest of a Reduction follows from it.
---@class Steps
---@field is_sum boolean
---@field is_serial? boolean
---@field vector? Vector That of prepared taps, if it is another.
---@field prepare? fun(tap: Value): Value Applied to each element of the input.
---@field identity? fun(of?: Vector): Value This and the next two have defaults for a sum.
---@field combine? fun(a: Value, b: Value): Value
---@field total? fun(value: Value): Value
---@field finish fun(value: Value, divisor: Divisor, factors: Weights): Value

---@param v Vector
---@param steps Steps
---@return Reduction
return function(v, steps)
  local prepare, lanes = steps.prepare, steps.vector or v
  local narrow = steps.is_sum and not steps.prepare and v.narrow or nil
  return {
    is_sum = steps.is_sum,
    is_serial = steps.is_serial,
    vector = lanes,
    narrow = narrow,
    paired = narrow and narrow.lanes == 2 * v.lanes and narrow or nil,
    prepare = prepare,
    identity = steps.identity or function(of) return (of or lanes):splat(0, "zero") end,
    combine = steps.combine or function(a, b) return lanes:add(a, b, "sum") end,
    total = steps.total or function(value) return lanes:total_add(value, "all") end,
    finish = steps.finish,
  }
end
