local clamp = require "templates.lib.clamp"
local reduction = require "templates.lib.reduction"

return reducer {
  rules = {
    {
      id = "accumulator",
      need = "max(taps, divisor_number) <= sum_capacity",
      why = "the sum of a window must fit a lane",
    },
    {
      id = "type",
      need = "!known(taps) || max(taps, divisor_number) > narrower_capacity",
      why = "narrower lanes hold the sum",
    },
  },
  bind = function(p, v)
    -- Only a divisor below the number of taps can carry a mean out of the type's range.
    local may_overflow = p.divisor == "number" and less(p.divisor_number, p.taps)
    local limit = clamp(v, p.clamp or may_overflow and p.codes or nil)
    return reduction(v, {
      is_sum = true,
      identity = function(of) return (of or v):splat(0, "zero") end,
      combine = function(a, b) return v:add(a, b, "sum") end,
      finish = function(sum, divisor) return limit(v:divide(sum, divisor)) end,
    })
  end,
}
