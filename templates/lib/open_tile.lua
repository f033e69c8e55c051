-- Consecutive windows anywhere along an axis, with the same code at the borders as inside. A tap
-- that leaves the input is moved to its edge. A maximum can take it there; other pools drop it.
local axis = require "templates.lib.axis"
local changed = require "templates.lib.changed"

---Its taps are numbered by their distance from where the first window starts.
---@class OpenTile
---@field output Index
---@field windows Window[] Their weights may be unknown.
---@field position table<integer, Index> Where to load each tap.
---@field counts table<integer, Index> For a tap that may have to be dropped: 0 if so, else 1.

---@param b Builder
---@param p Pool
---@param reduction Reduction
---@param a Axis
---@param output Index The first of `count`, which must all exist.
---@param count integer
---@return OpenTile
return function(b, p, reduction, a, output, count)
  local before, past = axis.overhang(p, a)
  local start = b:let(axis.START_NAMES[a.name], output * a.stride - a.pad_before)
  local reach = (count - 1) * a.stride + a.extent
  local tile = { output = output, windows = {}, position = {}, counts = {} }

  local function place(i)
    local position, is_inside = start + i, true
    if i < before then
      position, is_inside = max(position, 0), at_most(0, position)
    end
    if i >= reach - past then
      position, is_inside = min(position, a.input - 1), both(is_inside, less(start + i, a.input))
    end
    tile.position[i] = position
    if is_inside ~= true and (reduction.is_sum or a.dilation > 1) then
      tile.counts[i] = is_inside or 0
    end
  end

  for r = 0, count - 1 do
    local first = r * a.stride
    local last = first + a.extent - 1
    local own = changed(a, { clips_before = first < before, clips_after = last >= reach - past })
    local weight = axis.weight(p, own, start + first, select(2, axis.clip(own, start + first)))
    weight = b:let(axis.COUNT_NAMES[a.name], weight)
    tile.windows[r + 1] = { first = first, last = last, weight = weight }
    for i = first, last, a.dilation do
      if not tile.position[i] then place(i) end
    end
  end
  return tile
end
