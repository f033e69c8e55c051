---What a reducer states; the rest of a Reduction follows from it.
---@class Steps
---@field is_sum boolean
---@field prepare? fun(tap: Value): Value Applied to each element of the input.
---@field identity fun(of?: Vector): Value
---@field combine fun(a: Value, b: Value): Value
---@field finish fun(value: Value, divisor: Divisor): Value

---@param v Vector
---@param steps Steps
---@return Reduction
return function(v, steps)
  local prepare = steps.prepare or function(tap) return tap end
  return {
    is_sum = steps.is_sum,
    narrow = steps.is_sum and not steps.prepare and v.narrow or nil,
    load = function(...) return prepare(v:load(...)) end,
    load_every = function(...) return prepare(v:load_every(...)) end,
    identity = steps.identity,
    combine = steps.combine,
    finish = steps.finish,
  }
end
