-- Finishing a vector of a row's outputs, when the row's end is not known in advance.
local axis = require "templates.lib.axis"

local MOST_TRIED_CUTS = 2 -- Beyond, one division costs less than a product for each.

---Outputs along a row.
---@class Stretch
---@field output Index The first.
---@field pad integer How far the window of the first starts before the row.
---@field is_inside boolean Whether all their windows are sure to end inside the row.

---Returns what finishes vector `j` of the stretch, in a row whose windows have the weight `down`.
---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param stretch Stretch
---@return fun(j: integer, value: Value, down: Index, store: fun(result: Value))
return function(b, p, v, reduction, stretch)
  local x = p.x
  local is_counted = reduction.is_sum and (p.divisor == "valid" or p.divisor == "padded")
  if not is_counted then
    local divisor = axis.divisor(p, p.y.size, x.size)
    return function(_, value, _, store) store(reduction.finish(value, divisor)) end
  end

  -- The divisor leaves out up to `cuts` of a window's last taps, which lie from `limit` on.
  local limit, past = x.input, select(2, axis.overhang(p, x))
  if p.divisor == "padded" then
    limit, past = limit + x.pad_after, math.min(past, p.ceil and x.stride - 1 or 0)
  end
  local cuts = stretch.is_inside and 0 or axis.count(past, x.dilation)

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
      local skipped = p.divisor == "valid" and axis.count(math.max(outside, 0), x.dilation) or 0
      list[lane] = math.max(x.size - skipped - cut, 1)
    end
    return list
  end

  ---Takes each lane from the value for its own cut.
  local function by_cut(j, value_of)
    local value = value_of(cuts)
    for cut = cuts - 1, 0, -1 do
      local count = b:let("lanes", min(max(uncut[cut] - j * v.lanes, 0), v.lanes))
      value = v:first(value_of(cut), value, count, "merged")
    end
    return value
  end

  local function by_constants(j, value, down)
    return by_cut(j, function(cut)
      local divisors = weights(j, cut)
      for lane, weight in ipairs(divisors) do
        divisors[lane] = axis.divisor(p, down, weight)
      end
      return reduction.finish(value, divisors)
    end)
  end

  local function by_division(j, value, down)
    if cuts == 0 and weights(j, 0)[1] == x.size then
      return reduction.finish(value, axis.divisor(p, down, x.size))
    end
    local across = by_cut(j, function(cut) return v:splat(weights(j, cut), "across") end)
    return reduction.finish(value, v:mul(across, v:splat(down, "down"), "divisor"))
  end

  return function(j, value, down, store)
    local usual = known(down) or p.y.size
    b:when(
      cuts <= MOST_TRIED_CUTS and equal(down, usual),
      function() store(by_constants(j, value, usual)) end,
      function() store(by_division(j, value, down)) end
    )
  end
end
