-- Consecutive windows anywhere along an axis, with the same code at the borders as inside. A tap
-- that leaves the input is moved to its edge. A maximum can take it there; other pools drop it.
local axis = require "templates.lib.axis"
local changed = require "templates.lib.changed"
local one_if = require "templates.lib.one_if"
local reduce_windows = require "templates.lib.reduce_windows"

local open_tile = {}

local MOST_EXTENT = 16

---Whether the template `patches` is sure to take the pool's whole vectors of channels.
---@param p Pool
---@param v Vector
---@return boolean
function open_tile.suits(p, v)
  local y, x = p.y, p.x
  local is_plain = not (p.ordered or p.is_deep or p.adaptive or p.unroll == "window")
  local can_mask = v.lanes > 1 and v.align == 1 and not v.masks and v:has "first"
  local is_small = at_most(max(max(y.extent, x.extent), x.stride), MOST_EXTENT) == true
  return is_plain and can_mask and is_small and not known(y.output * x.output)
end

---@alias Place any A Pointer on a track that points, and else an Index.

---Its taps are numbered by their distance from where the first window starts.
---@class OpenTile
---@field windows Window[] Their weights may be unknown.
---@field at table<integer, Place> Where to load each tap.
---@field to Place[] Where to store each result.
---@field reduce fun(lanes: Index, tap: fun(i: integer): Value): fun(window: integer): Value

---How to get from one position along the axis to another, in the input or in the output.
---@class Track
---@field name string
---@field start Place That of position 0.
---@field points? boolean Whether its places are pointers.
---@field step Index

---@param b Builder
---@param track Track
---@param number integer
---@param from Place
---@param steps Index
---@return Place
local function moved(b, track, number, from, steps)
  local name = track.name .. number
  if not track.points then return b:let(name, from + steps * track.step) end
  return b:at(name, from, steps * track.step)
end

---@param b Builder
---@param p Pool
---@param reduction Reduction
---@param a Axis
---@param output Index The first of `count`, which must all exist.
---@param count integer
---@param from Track
---@param to Track
---@return OpenTile
function open_tile.along(b, p, reduction, a, output, count, from, to)
  local before, past = axis.overhang(p, a)
  local start = b:let(axis.START_NAMES[a.name], output * a.stride - a.pad_before)
  local reach = (count - 1) * a.stride + a.extent
  local tile, counts = { windows = {}, at = {}, to = {} }, {}

  -- Each place follows from the one before, as compilers would multiply for each.
  local latest
  local function place(i)
    ---@type Index, Condition
    local position, is_inside = start + i, true
    if i < before then
      position, is_inside = max(position, 0), at_most(0, position)
    end
    if i >= reach - past then
      position, is_inside = min(position, a.input - 1), both(is_inside, less(start + i, a.input))
    end
    if is_inside == true and latest then
      tile.at[i] = moved(b, from, i, tile.at[latest], i - latest)
    else
      tile.at[i] = moved(b, from, i, from.start, position)
    end
    if is_inside == true then latest = i end
    if is_inside ~= true and (reduction.is_sum or a.dilation > 1) then
      counts[i] = b:let("counts" .. i, one_if(is_inside))
    end
  end

  local own = axis.unclipped(a) -- One copy serves all windows, as copying is slow.
  for r = 0, count - 1 do
    local first = r * a.stride
    local last = first + a.extent - 1
    own.clips_before, own.clips_after = first < before, last >= reach - past
    local weight = b:let(axis.COUNT_NAMES[a.name], axis.weight(p, own, start + first))
    tile.windows[r + 1] = { first = first, last = last, weight = weight }
    tile.to[r + 1] = moved(b, to, r, tile.to[r] or to.start, r == 0 and output or 1)
    for i = first, last, a.dilation do
      if not tile.at[i] then place(i) end
    end
  end

  function tile.reduce(lanes, tap)
    local function kept(i)
      if not counts[i] then return tap(i) end
      return reduction.vector:first(tap(i), reduction.identity(), counts[i] * lanes, "kept")
    end
    return reduce_windows(tile.windows, a.dilation, kept, reduction.combine)
  end
  return tile
end

---A tile whose places are pointers to rows.
---@param b Builder
---@param p Pool
---@param reduction Reduction
---@param y Axis
---@param oy Index
---@param count integer
---@param input Pointer
---@param output Pointer
---@return OpenTile
function open_tile.rows(b, p, reduction, y, oy, count, input, output)
  local from = { name = "row", start = input, step = p.in_row, points = true }
  return open_tile.along(
    b,
    p,
    reduction,
    y,
    oy,
    count,
    from,
    { name = "to", start = output, step = p.out_row, points = true }
  )
end

---A tile whose places are offsets in a row.
---@param b Builder
---@param p Pool
---@param reduction Reduction
---@param x Axis
---@param ox Index
---@param count integer
---@return OpenTile
function open_tile.columns(b, p, reduction, x, ox, count)
  local from = { name = "column", start = 0, step = p.inner }
  return open_tile.along(b, p, reduction, x, ox, count, from, changed(from, { name = "pixel" }))
end

return open_tile
