-- Finds a maximum and its index in windows that are each one run of memory. Every lane searches its
-- share in order; of the lanes that end with the maximum, the earliest place wins.
local axis = require "templates.lib.axis"
local in_order = require "templates.lib.in_order"
local in_parts = require "templates.lib.parts"

local BEYOND = 1 << 24 -- No offset is as large.

---@type Emit
return function(b, p, v, reduction)
  local order, area = in_order(b, p, v, reduction), p.taps
  b:assume("whole-vector", at_most(v.lanes, area), "it needs at least one whole vector")
  local numbers = {}
  for lane = 1, v.lanes do
    numbers[lane] = lane - 1
  end

  ---Leaves all lanes combined in each.
  local function across(value, combine)
    local by = v.lanes // 2
    while by > 0 do
      value, by = combine(value, v:slide(value, value, by, "turned")), by // 2
    end
    return value
  end

  ---@param best Value
  ---@param largest Value
  ---@param places Value
  local function winner(best, largest, places)
    local rivals = v:if_greater(largest, best, v:splat(BEYOND, "beyond"), places, "rivals")
    local first = across(rivals, function(x, y) return v:min(x, y, "first") end)
    if p.nan ~= "propagate" then return first end
    local none = v:splat(-1, "none")
    local nans = v:if_greater_or_nan(best, v:splat(math.huge, "highest"), places, none, "nans")
    local last = across(nans, function(x, y) return v:max(x, y, "last") end)
    return v:if_greater(last, none, last, first, "winner")
  end

  axis.steps(b, p, in_parts.direction(p), "plane", p.planes * p.y.output, 1, function(window)
    local from = b:slice("from", b.input, window * area, area)
    local start = order.start(reduction.load(from, 0), order.offset(0))
    local total = {
      value = b:accumulator("total", start.value),
      offset = b:accumulator("found", start.offset),
    }
    local function take(at)
      local running = order.take(total, reduction.load(from, at), at)
      b:assign(total.offset, running.offset)
      b:assign(total.value, running.value)
    end
    b:loop("i", v.lanes, area - v.lanes, v.lanes, take)
    take(area - v.lanes)

    local largest = across(total.value, reduction.combine)
    local places = v:add(total.offset, v:splat(numbers, "lane"), "places")
    local base = (p.indices == "plane" and window % p.y.output or window) * area
    v:store(b.output, window, reduction.finish(largest, 1), 1)
    v:store_indices(b.indices, window, winner(total.value, largest, places), 1, base, 0)
  end)
  return "whole planes as runs of vectors, which each lane searches in order"
end
