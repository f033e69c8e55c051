-- Finds a maximum and its index in windows whose rows are runs of memory. Every lane searches its
-- share in order; of the lanes that end with the maximum, the earliest place wins.
local axis = require "templates.lib.axis"
local in_order = require "templates.lib.ordered.in_order"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"

local BEYOND = 1 << 24 -- No offset is as large.

local search = {}

---@alias Run fun(from: Pointer, place: Index, offset: Index?)

---Operations across the lanes, which leave their result in each.
---@param v Vector
---@param reduction Reduction
local function across_lanes(v, reduction)
  local function by_slides(combine)
    return function(value)
      local by = v.lanes // 2
      while by > 0 do
        value, by = combine(value, v:slide(value, value, by, "turned")), by // 2
      end
      return value
    end
  end
  if not v:has "spread" then
    return {
      best = by_slides(reduction.combine),
      least = by_slides(function(x, y) return v:min(x, y, "first") end),
      most = by_slides(function(x, y) return v:max(x, y, "last") end),
    }
  end
  local function most(value) return v:spread(v:total_max(value, "all"), "last") end
  local function negated(value) return v:mul(value, v:splat(-1, "minus_one"), "negated") end
  return {
    best = function(value) return v:spread(reduction.total(value), "largest") end,
    least = function(value) return negated(most(negated(value))) end,
    most = most,
  }
end

---@param v Vector
---@return Value
local function lane_numbers(v)
  if v:has "add_numbers" then return v:add_numbers(v:splat(0, "zero"), "lane") end
  local numbers = {}
  for lane = 1, v.lanes do
    numbers[lane] = lane - 1
  end
  return v:splat(numbers, "lane")
end

---Returns what searches one window. `walk` calls `run` for each of its rows, with that row's place
---in row-major order and, if indices count otherwise, its offset by those.
---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param order table
---@return fun(length: Index, walk: fun(run: Run)): Value, Value
local function searcher(b, p, v, reduction, order)
  local holds_places = v.lane_bytes == 4 and not v.offsets
  b:assume("offsets", holds_places, "it keeps places in its own lanes, which need 32 bits")
  local across, lane = across_lanes(v, reduction), lane_numbers(v)
  local is_turned, unit = p.indices == "tensor_colmajor", order.units.x

  ---The offset that goes with the place that `extreme` picks.
  local function offset_of(places, extreme, offsets)
    local place, none = extreme(places), v:splat(-1, "none")
    if not offsets then return place end
    local not_before = v:if_greater(place, places, none, offsets, "not_before")
    return across.most(v:if_greater(places, place, none, not_before, "there"))
  end

  local function winner(best, largest, places, offsets)
    local rivals = v:if_greater(largest, best, v:splat(BEYOND, "beyond"), places, "rivals")
    local first = offset_of(rivals, across.least, offsets)
    if p.nan ~= "propagate" then return first end
    local none, highest = v:splat(-1, "none"), v:splat(math.huge, "highest")
    local nans = v:if_greater_or_nan(best, highest, places, none, "nans")
    local last = offset_of(nans, across.most, offsets)
    return v:if_greater_or_nan(largest, highest, last, first, "winner")
  end

  return function(length, walk)
    local best = b:accumulator("total", reduction.identity())
    local found = b:accumulator("found", order.offset(0))
    local turned = is_turned and b:accumulator("turned", order.offset(0))
    walk(function(from, place, offset)
      b:strip("i", v, length, {}, function(parts)
        for _, part in ipairs(parts) do
          local tap = reduction.load(from, part.at, part.count)
          if not part.is_whole then
            tap = v:first(tap, reduction.identity(), part.count, "inside")
          end
          if turned then
            local beside = { value = best, offset = turned }
            b:assign(turned, order.take(beside, tap, offset + part.at * unit).offset)
          end
          local running = order.take({ value = best, offset = found }, tap, place + part.at)
          b:assign(found, running.offset)
          b:assign(best, running.value)
        end
      end)
    end)
    local largest = across.best(best)
    local offsets = turned and v:add(turned, v:mul(lane, v:splat(unit, "unit"), "apart"), "offsets")
    return reduction.finish(largest, 1),
      winner(best, largest, v:add(found, lane, "places"), offsets)
  end
end

---For row-major indices in windows that are each one run.
---@type Emit
function search.planes(b, p, v, reduction)
  local find, area = searcher(b, p, v, reduction, in_order(b, p, v, reduction)), p.taps
  loops.steps(b, p, in_parts.direction(p), "plane", p.planes * p.y.output, 1, function(window)
    local from = b:slice("from", b.input, window * area, area)
    local largest, offset = find(area, function(run) run(from, 0) end)
    local base = (p.indices == "plane" and window % p.y.output or window) * area
    v:store(b.output, window, largest, 1)
    v:store_indices(b.indices, window, offset, 1, base, 0)
  end)
  return "whole planes as runs of vectors, which each lane searches in order"
end

---@type Emit
function search.windows(b, p, v, reduction)
  in_parts.require(b, p, "planes", "z", "y", "x")
  local z, y, x, order = p.z, p.y, p.x, in_order(b, p, v, reduction)
  local find, units = searcher(b, p, v, reduction, order), order.units
  local is_turned = p.indices == "tensor_colmajor"
  if is_turned then
    b:assume("offsets", less(p.taps, BEYOND // 2), "a lane must be able to count a window's taps")
  end

  local function window(input, output, plane, at, deep, down, across)
    local corner = deep.first * p.in_layer + down.first * p.in_row + across.first
    local largest, offset = find(across.count, function(run)
      b:loop("kz", 0, deep.count, 1, function(kz)
        b:loop("ky", 0, down.count, 1, function(ky)
          local dz, dy = kz * z.dilation, ky * y.dilation
          local row = b:at("row", input, corner + dz * p.in_layer + dy * p.in_row)
          local start = dz * units.z + dy * units.y
          run(row, is_turned and (kz * y.size + ky) * x.size or start, start)
        end)
      end)
    end)
    v:store(output, at, largest, 1)
    local origin = { plane = plane, z = deep.first, y = down.first, x = across.first }
    order.indices(at, origin, 0)(0, offset, 1, 0)
  end

  loops.planes(b, p, v, function(input, output, plane)
    loops.outputs(b, p, z, function(oz)
      local deep = axis.taps(b, p, z, oz)
      loops.outputs(b, p, y, function(oy)
        local down = axis.taps(b, p, y, oy)
        loops.outputs(b, p, x, function(ox)
          local at = oz * p.out_layer + oy * p.out_row + ox
          local function of(across) window(input, output, plane, at, deep, down, across) end
          if v.masks then return of(axis.taps(b, p, x, ox)) end
          axis.cases(b, p, x, ox, of)
        end)
      end)
    end)
  end)
  return "each window's rows as runs of vectors, which each lane searches in order"
end

return search
