-- Finishing vectors of a row's outputs, when the row's end is not known in advance.
local axis = require "templates.lib.axis"
local ceil_div = require "templates.lib.ceil_div"
local divisors = require "templates.lib.divisors"

local MOST_TRIED_CUTS = 2 -- Beyond, one division costs less than a product for each.

---Outputs along a row.
---@class Stretch
---@field output Index The first.
---@field pad integer How far the window of the first starts before the row.
---@field real integer How many elements from that start on, or from the row's, surely lie in it.

---Returns what finishes the stretch's vectors, in a row whose windows have the weight `down`.
---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param stretch Stretch
---@param is_rare? boolean If so, the code is to be small rather than fast.
---@return fun(values: Value[], down: Index, store: fun(j: integer, result: Value))
return function(b, p, v, reduction, stretch, is_rare)
  local x = p.x
  local function each(finish, values, down, store)
    for j = 0, #values - 1 do
      store(j, finish(j, values[j + 1], down))
    end
  end

  local is_counted = reduction.is_sum and (p.divisor == "valid" or p.divisor == "padded")
  if not is_counted then
    local divisor = divisors.whole(p)
    return function(...)
      each(function(_, value) return reduction.finish(value, divisor) end, ...)
    end
  end

  -- The divisor leaves out up to `cuts` of a window's last taps, which lie from `limit` on.
  local limit, past = x.input, select(2, axis.overhang(p, x))
  if p.divisor == "padded" then
    limit, past = limit + x.pad_after, math.min(past, p.ceil and x.stride - 1 or 0)
  end
  local cuts = ceil_div(past, x.dilation)
  local function cuts_of(j)
    local reach = ((j + 1) * v.lanes - 1) * x.stride - stretch.pad + x.extent
    return reach <= stretch.real and 0 or cuts
  end

  local uncut = {}
  for cut = 0, cuts - 1 do
    local room = limit + x.pad_before - (x.size - 1 - cut) * x.dilation
    uncut[cut] = b:let("uncut", (max(room, 0) + (x.stride - 1)) // x.stride - stretch.output)
  end

  ---The weight of each lane, if its window loses `cut` taps at the end.
  local function weights(j, cut)
    local list = {}
    for lane = 1, v.lanes do
      local outside = stretch.pad - (j * v.lanes + lane - 1) * x.stride
      local skipped = p.divisor == "valid" and ceil_div(math.max(outside, 0), x.dilation) or 0
      list[lane] = max(x.size - skipped - cut, 1)
    end
    return list
  end

  ---Takes each lane from the value for its own cut.
  local function by_cut(j, value_of)
    local value = value_of(cuts_of(j))
    for cut = cuts_of(j) - 1, 0, -1 do
      local count = b:let("lanes", min(max(uncut[cut] - j * v.lanes, 0), v.lanes))
      value = v:first(value_of(cut), value, count, "merged")
    end
    return value
  end

  local function by_constants(j, value, down)
    return by_cut(j, function(cut)
      local across = weights(j, cut)
      local function weights_of(lane) return down, across[lane + 1] end
      return reduction.finish(value, divisors.listed(p, reduction, weights_of))
    end)
  end

  local function by_division(j, value, down)
    if cuts_of(j) == 0 and weights(j, 0)[1] == x.size then
      return reduction.finish(value, divisors.of(p, down, x.size))
    end
    local across = by_cut(j, function(cut) return v:splat(weights(j, cut), "across") end)
    return reduction.finish(value, divisors.computed(p, v, down, across))
  end

  return function(values, down, store)
    local usual = known(down) or p.y.size
    b:when(
      cuts_of(#values - 1) <= MOST_TRIED_CUTS
        and (known(down) or not is_rare)
        and equal(down, usual),
      function() each(by_constants, values, usual, store) end,
      function() each(by_division, values, down, store) end
    )
  end
end
