-- Walking one axis in tiles of windows whose clipping is known, so that borders can be unrolled.
local axis = require "templates.lib.axis"
local bins = require "templates.lib.bins"
local ceil_div = require "templates.lib.ceil_div"
local changed = require "templates.lib.changed"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"

local tiling = {}

local MOST_UNROLLED_BINS = 3 -- In a loop over single bins. Beyond, it branches on their length.

---The taps of a window that lie inside the input, as positions relative to `Tile.input`.
---@class Window
---@field first integer
---@field last integer
---@field weight integer

---Consecutive windows whose clipping is known.
---@class Tile
---@field input Index Where to point for its taps.
---@field output Index Where to point for its results.
---@field origin integer Where its first window starts, relative to `input`.
---@field offset integer Where its first result goes, relative to `output`.
---@field windows Window[]
---@field room? integer How far the input reaches past `input`, if that matters.

---Whether it is known in advance where each window of the axis is clipped.
---@param a Axis
---@return boolean
function tiling.is_known(a) return known(a.input) ~= nil or not (a.is_binned or axis.clips(a)) end

---The window of a known output, with positions that count from `start` in the input.
---@param p Pool
---@param a Axis
---@param output integer
---@param start integer
---@return Window
function tiling.window(p, a, output, start)
  local own = axis.known_window(p, a, output)
  local first = own.first - start
  return { first = first, last = first + (own.count - 1) * a.dilation, weight = own.weight }
end

---@param p Pool
---@param a Axis
---@param first integer
---@param count integer
---@return Tile
local function border_tile(p, a, first, count)
  local windows = {}
  for i = 1, count do
    windows[i] = tiling.window(p, a, first + i - 1, 0)
  end
  local origin = a.is_binned and windows[1].first or first * a.stride - a.pad_before
  return {
    input = 0,
    output = 0,
    origin = origin,
    offset = first,
    windows = windows,
    room = known(a.input),
  }
end

---@param a Axis
---@param first Index
---@param count integer
---@return Tile
local function inner_tile(a, first, count)
  local windows = {}
  for i = 1, count do
    local start = (i - 1) * a.stride
    windows[i] = { first = start, last = start + a.extent - 1, weight = a.size }
  end
  return {
    input = first * a.stride - a.pad_before,
    output = first,
    origin = 0,
    offset = 0,
    windows = windows,
  }
end

---Returns how many bins a loop over tiles of `size` takes in a turn, and the body of that loop.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param body fun(tile: Tile)
---@return integer
---@return fun(first: Index)
local function bin_loop(b, p, a, size, body)
  local function single(output)
    axis.cases(b, p, a, output, function(bin)
      local windows = { { first = 0, last = bin.count - 1, weight = bin.weight } }
      body { input = bin.first, output = output, origin = 0, offset = 0, windows = windows }
    end)
  end
  local outputs, inputs = bins.period(a)
  if size == 1 and outputs > MOST_UNROLLED_BINS then return 1, single end
  local repeats = math.max(1, size // outputs)
  local turn = repeats * outputs
  return turn,
    function(first)
      for at = 0, turn - 1, size do
        local tile = border_tile(p, a, at, math.min(size, turn - at))
        tile.input, tile.output, tile.room = first // outputs * inputs, first, nil
        b:section(nil, function() body(tile) end)
      end
    end
end

---Walks the axis in tiles of up to `size` windows: a loop where they repeat, and the rest one by
---one. An open axis must have no bins, and known pads.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param peel boolean Keep the last tile out of the loop, as its accesses may need more care.
---@param body fun(tile: Tile)
function tiling.walk(b, p, a, size, peel, body)
  local name, outputs = "o" .. a.name, known(a.output)
  local function inner(first) body(inner_tile(a, first, size)) end
  if not known(a.input) and axis.clips(a) then
    b:assume("parts", in_parts.direction(p) ~= a.name, "it cannot divide this pool into parts")
    return tiling.walk_open(b, p, a, size, body, true)
  end
  if not (outputs and known(a.input)) then
    return loops.steps(b, p, a.name, name, a.output, size, inner)
  end

  local is_shared, dealt = in_parts.direction(p) == a.name, 0
  if is_shared then in_parts.require_steps(b, a.output, size) end
  local function border(from, to)
    for first = from, to - 1, size do
      local count = math.min(size, outputs - first)
      local range = count > 1 and ("s %d to %d"):format(first, first + count - 1) or " " .. first
      local comment = count < outputs and (a.name == "y" and "row" or "column") .. range or nil
      local function section()
        b:section(comment, function() body(border_tile(p, a, first, count)) end)
      end
      if is_shared then
        in_parts.deal(b, p, dealt, section)
      else
        section()
      end
      dealt = dealt + 1
    end
  end
  local unclipped = axis.first_clipped(a)
  local from = ceil_div(a.pad_before, a.stride * size) * size
  local to = math.min(unclipped, outputs - (peel and 1 or 0)) // size * size
  local turn = size
  if a.is_binned then
    turn, inner = bin_loop(b, p, a, size, body)
    to = (outputs - (peel and 1 or 0)) // turn * turn
  end
  if to - from < 2 * turn then return border(0, outputs) end
  border(0, from)
  if is_shared then
    in_parts.loop(b, p, from, to, turn, inner)
  else
    b:loop(name, from, to, turn, inner)
  end
  border(to, outputs)
end

---Walks an open axis whose windows may be clipped, in tiles of `size`. The first and the last have
---a branch for each distance by which they may leave the input.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param body fun(tile: Tile)
---@param spaced? boolean Start no other tile inside the first, so that all may read a tile back.
function tiling.walk_open(b, p, a, size, body, spaced)
  local reach = (size - 1) * a.stride + a.extent
  local most_before, most_past = axis.overhang(p, a)
  local leading, trailing = ceil_div(most_before, a.stride), ceil_div(most_past, a.stride)
  b:assume("borders", math.max(leading, trailing) <= size, "a tile must hold a whole border")
  local from = leading > 0 and size or 0
  local least = (spaced and from or leading) + size + trailing
  b:assume("tile", at_most(least, a.output), ("it needs rows of %d outputs"):format(least))

  ---The first tile of an axis like this one, but with a known input.
  local function tile_of(input, pad_before)
    local like =
      { input = input, pad_before = pad_before, pad_after = axis.most_pad(a, a.pad_after) }
    return border_tile(p, changed(a, like), 0, size)
  end

  ---Runs `emit` on the value of `distance`, or on 0 if that is negative.
  local function cases(distance, most, emit)
    local function case()
      b:section(nil, function() emit(most) end)
    end
    if most == 0 then return case() end
    b:when(at_most(most, distance), case, function() cases(distance, most - 1, emit) end)
  end

  if from > 0 then
    cases(a.pad_before, most_before, function(pad) body(tile_of(reach - pad, pad)) end)
  end
  -- Tiles overlap where they must, to keep off the borders.
  local last_inside = a.output - size - trailing
  b:loop(
    "next",
    from,
    a.output - (trailing > 0 and size or 0),
    size,
    function(first) body(inner_tile(a, b:let("o" .. a.name, min(first, last_inside)), size)) end
  )
  if trailing == 0 then return end
  local start = b:let("left", (a.output - size) * a.stride - a.pad_before)
  cases(start + reach - a.input, most_past, function(past)
    local tile = tile_of(reach - past, 0)
    tile.input, tile.output = start, a.output - size
    body(tile)
  end)
end

return tiling
