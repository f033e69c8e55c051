local clamp = require "templates.lib.clamp"
local reduction = require "templates.lib.reduction"

return reducer {
  rules = {
    {
      id = "type",
      need = "narrower_capacity < 0",
      why = "a maximum needs only the narrowest lanes",
    },
  },
  bind = function(p, v)
    return reduction(v, {
      is_sum = false,
      identity = function(of)
        return (of or v):splat(p.codes and p.codes.low or -math.huge, "lowest")
      end,
      combine = function(a, b) return v:max(a, b) end,
      finish = clamp(v, p.clamp),
    })
  end,
}
