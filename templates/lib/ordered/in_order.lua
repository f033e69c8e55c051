-- Taking a window's taps one after another, in row-major order. For indices, the offset of the tap
-- last taken goes along with the maximum; only the store adds where the window starts.
local taps = require "templates.lib.taps"

-- Together, the three axes must keep an offset exact in a float.
local MOST_OFFSET = 1 << 22

---A window of which some taps are taken.
---@class Running
---@field value Value
---@field offset? Value

---A place in a plane of the input.
---@class Corner
---@field plane Index
---@field z Index
---@field y Index
---@field x Index

---@param p Pool
---@return {z: Index, y: Index, x: Index, channel: Index} units What a step adds to an index.
local function index_units(p)
  local depth, height, width = p.z.input, p.y.input, p.x.input
  local channel = p.indices == "plane" and 0 or depth * height * width
  if p.indices == "tensor_colmajor" then
    return { z = 1, y = depth, x = depth * height, channel = channel }
  end
  return { z = height * width, y = width, x = 1, channel = channel }
end

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
return function(b, p, v, reduction)
  local has_indices, offsets, units = p.indices ~= "none", v.offsets or v, index_units(p)
  local order = { units = units, offsets = offsets }

  ---Makes sure that lanes hold the offsets of `reach` elements along an axis.
  ---@param a Axis
  ---@param reach Index
  function order.require_reach(a, reach)
    if not has_indices or offsets.lane_bytes == 8 or reach == 1 then return end
    local fits = at_most(units[a.name], MOST_OFFSET // max(reach - 1, 1))
    b:assume("offsets", fits, "the indices of a window must lie close enough for a lane")
  end
  for _, a in ipairs { p.z, p.y, p.x } do
    order.require_reach(a, a.extent)
  end

  ---@param offset Index
  ---@return Value?
  function order.offset(offset) return has_indices and offsets:splat(offset, "offset") or nil end

  ---The offset of so many columns, for each lane.
  ---@param counts integer[]
  ---@return Value
  function order.columns(counts)
    local columns = offsets:splat(counts, "columns")
    if units.x == 1 then return columns end
    return offsets:mul(columns, offsets:splat(units.x, "unit"), "offsets")
  end

  ---@param tap Value
  ---@param offset Value? Of the first tap that is not padding.
  ---@return Running
  function order.start(tap, offset)
    if p.nan == "skip" then tap = reduction.combine(tap, reduction.identity()) end
    return { value = tap, offset = offset }
  end

  ---@param running Running
  ---@param tap Value
  ---@param offset Index
  ---@return Running
  function order.take(running, tap, offset)
    local best = running.value
    if not has_indices then return { value = reduction.combine(best, tap) } end
    local choose = p.nan == "propagate" and v.if_greater_or_nan or v.if_greater
    local found = choose(v, tap, best, offsets:splat(offset, "offset"), running.offset, "found")
    if p.nan == "propagate" then
      return { value = choose(v, tap, best, tap, best, "max"), offset = found }
    end
    return { value = reduction.combine(tap, best), offset = found }
  end

  ---@param a Axis
  ---@param count Index
  ---@param step Index From one position to the next, in elements.
  ---@return Walk
  function order.walk(a, count, step)
    local walk = taps.walk(a, count, step)
    walk.unit = a.dilation * units[a.name]
    return walk
  end

  ---Visits, for each of `count` windows, the places that `walks` reach from `from`. `visit` calls
  ---`take` with each tap of window `i` there, and with that tap's offset from the place.
  ---@param from Pointer
  ---@param walks Walk[]
  ---@param count integer
  ---@param most integer How many visits to write out.
  ---@param first Value? The offset of the first tap that is not padding.
  ---@param visit fun(i: integer, from: Pointer, place: Unrolled, take: fun(tap: Value, at: Index))
  ---@return Running[]
  function order.reduce(from, walks, count, most, first, visit)
    local loops, unrolled = taps.unroll(walks, most // count, true)
    local function block(i, pointer, start, running)
      for _, place in ipairs(unrolled) do
        visit(
          i,
          pointer,
          place,
          function(tap, at)
            running = running and order.take(running, tap, start + place.index + at)
              or order.start(tap, first)
          end
        )
      end
      return running
    end

    local results = {}
    for i = 1, count do
      results[i] = #loops == 0 and block(i, from, 0)
        or {
          value = b:accumulator("total", reduction.identity()),
          offset = first and b:accumulator("found", first),
        }
    end
    taps.nest(b, from, loops, function(pointer, index)
      for i, total in ipairs(results) do
        local running = block(i, pointer, index, total)
        if first then b:assign(total.offset, running.offset) end
        b:assign(total.value, running.value)
      end
    end)
    return results
  end

  ---Streams the taps of a tile, so that each is made once for all the windows that have it.
  ---@param down Window[]
  ---@param across Window[]
  ---@param first Value? As for `reduce`.
  ---@param tap fun(y: integer, x: integer): Value? nil stands for padding.
  ---@param finish fun(r: integer, c: integer, running: Running)
  function order.tile(down, across, first, tap, finish)
    local function each_position(windows, a, body)
      local users, positions = {}, {}
      for i, window in ipairs(windows) do
        for at = window.first, window.last, a.dilation do
          if not users[at] then
            users[at], positions[#positions + 1] = {}, at
          end
          table.insert(users[at], i)
        end
      end
      table.sort(positions)
      for _, at in ipairs(positions) do
        body(at, users[at])
      end
    end

    local running = {}
    local function give(value, y, x, r, c)
      local key, rows, columns = r * #across + c, down[r], across[c]
      if value then
        local offset = (y - rows.first) * units.y + (x - columns.first) * units.x
        running[key] = running[key] and order.take(running[key], value, offset)
          or order.start(value, first)
      end
      if y == rows.last and x == columns.last then finish(r, c, running[key]) end
    end
    each_position(down, p.y, function(y, rows)
      each_position(across, p.x, function(x, columns)
        local value = tap(y, x)
        for _, r in ipairs(rows) do
          for _, c in ipairs(columns) do
            give(value, y, x, r, c)
          end
        end
      end)
    end)
  end

  ---Returns what stores indices. Its `index` counts from `output`, a place in the plane, and
  ---its offsets from `corner` plus `shift`. Each lane lies `step` further on.
  ---@param output Index
  ---@param corner Corner
  ---@param step Index
  ---@return fun(index: Index, offset: Value?, count: Index, shift: Index)
  function order.indices(output, corner, step)
    if not has_indices then
      return function() end
    end
    b:assume("offsets", offsets.lane_bytes >= 4, "the offset of a tap needs a lane of 32 bits")
    local to = b:at("where", b.indices, corner.plane * p.z.output * p.out_layer + output)
    local within = corner.z * units.z + corner.y * units.y + corner.x * units.x
    local base = b:let("corner", corner.plane * p.inner * units.channel + within)
    return function(index, offset, count, shift)
      offsets:store_indices(to, index, assert(offset), count, base + shift, step)
    end
  end

  return order
end
