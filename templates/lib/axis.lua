-- Where the windows of one axis fall, and walking them in tiles.
local bins = require "templates.lib.bins"
local parts = require "templates.lib.parts"

local axis = {}

local MOST_KINDS = 3 -- Each is a copy of the code.
local MOST_BORDER_WINDOWS = 32

---How many steps of `size` cover `length`.
---@param length Index Must be known.
---@param size Index
---@return integer
function axis.count(length, size)
  return (length + size - 1) // size --[[@as integer]]
end

---Counts the taps from `start` that lie before `position`.
---@param a Axis
---@param start Index
---@param position Index
---@return Index
local function taps_before(a, start, position)
  return (max(position - start, 0) + (a.dilation - 1)) // a.dilation
end

---For the window at `start`: its first tap inside the input, and how many are inside.
---@param a Axis
---@param start Index
---@return Index position
---@return Index count
function axis.clip(a, start)
  local skipped = a.clips_before and taps_before(a, start, 0) or 0
  local limit = a.clips_after and min(a.size, taps_before(a, start, a.input)) or a.size
  return start + skipped * a.dilation, limit - skipped
end

---Whether the window at `start` can go without clipping.
---@param a Axis
---@param start Index
---@return Condition
local function is_inside(a, start)
  -- An open window is a loop either way, and without dilation clipping costs no more than asking.
  if not known(a.stride) and a.dilation == 1 then return false end
  return both(
    not a.clips_before or at_most(0, start),
    not a.clips_after or at_most(start + a.extent, a.input)
  )
end

---The axis's factor in the divisor of the window at `start`, which has `count` taps inside.
---@param p Pool
---@param a Axis
---@param start Index
---@param count Index
---@return Index
function axis.weight(p, a, start, count)
  if p.divisor == "valid" then return count end
  if p.divisor == "open" then
    -- Each rule counts the taps within some bounds. No window ends a stride past the padding.
    local from = -p.counts_pads * a.pad_before
    local to = a.input + p.counts_pads * a.pad_after + p.counts_all * a.stride
    return min(a.size, taps_before(a, start, to)) - taps_before(a, start, from)
  end
  if p.divisor ~= "padded" or not a.clips_after then return a.size end
  return min(a.size, taps_before(a, start, a.input + a.pad_after))
end

---The taps of one window along one axis, which lie its dilation apart.
---@class Taps
---@field first Index
---@field count Index
---@field weight Index The axis's factor in the divisor.

---@class Placement
---@field is_inside Condition
---@field whole Taps Right only if it is inside.
---@field clipped fun(): Taps Always right. Emits its arithmetic where it is called.

local START_NAMES = { z = "front", y = "top", x = "left" }
local COUNT_NAMES = { z = "layers", y = "rows", x = "columns" }

---Finds the window or bin of one output.
---@param b Builder
---@param p Pool
---@param a Axis
---@param output Index
---@return Placement
function axis.window(b, p, a, output)
  if a.is_binned then
    local first = b:let(START_NAMES[a.name], bins.first(a, output))
    local count = b:let(COUNT_NAMES[a.name], bins.limit(a, output) - first)
    local bin = { first = first, count = count, weight = count }
    return { is_inside = true, whole = bin, clipped = function() return bin end }
  end
  local start = b:let(START_NAMES[a.name], output * a.stride - a.pad_before)
  return {
    is_inside = is_inside(a, start),
    whole = { first = start, count = a.size, weight = a.size },
    clipped = function()
      local first, count = axis.clip(a, start)
      count = b:let(COUNT_NAMES[a.name], count)
      return { first = first, count = count, weight = axis.weight(p, a, start, count) }
    end,
  }
end

---The window or bin of a known output, of an axis with a known input.
---@param p Pool
---@param a Axis
---@param output integer
---@return Taps
local function known_window(p, a, output)
  if a.is_binned then
    local first = bins.first(a, output)
    local count = bins.limit(a, output) - first
    return { first = first, count = count, weight = count }
  end
  local start = output * a.stride - a.pad_before
  local first, count = axis.clip(a, start)
  return { first = first, count = count, weight = axis.weight(p, a, start, count) }
end

---One window for each count and weight that there is, if they are known and few.
---@param p Pool
---@param a Axis
---@return Taps[]?
local function kinds_of(p, a)
  if not known(a.input) then return nil end
  if a.is_binned then
    local shortest = known_window(p, a, 0)
    return { shortest, shortest.count < a.size and { count = a.size, weight = a.size } or nil }
  end
  local kinds, seen = {}, {}
  local output, first_clipped = 0, (a.input + a.pad_before - a.extent) // a.stride + 1
  for _ = 1, MOST_BORDER_WINDOWS do
    local window = known_window(p, a, output)
    local key = window.count .. " " .. window.weight
    if not seen[key] then
      seen[key], kinds[#kinds + 1] = true, window
    end
    local is_past_padding = output * a.stride >= a.pad_before
    output = math.max(output + 1, is_past_padding and first_clipped --[[@as integer]] or 0)
    if output >= a.output then return #kinds <= MOST_KINDS and kinds or nil end
  end
  return nil
end

---Runs `body` on the taps of one output, in a branch for each count that can be told in advance.
---@param b Builder
---@param p Pool
---@param a Axis
---@param output Index
---@param body fun(taps: Taps)
function axis.cases(b, p, a, output, body)
  local window, kinds = axis.window(b, p, a, output), kinds_of(p, a)
  if not kinds then
    local function clipped() body(window.clipped()) end
    return b:when(window.is_inside, function() body(window.whole) end, clipped)
  end
  local found = window.clipped()
  local function from(i)
    local kind = kinds[i]
    local function case() body { first = found.first, count = kind.count, weight = kind.weight } end
    if i == #kinds then return case() end
    local is_case = equal(found.count, kind.count)
    if found.weight ~= found.count then
      is_case = both(is_case, equal(found.weight, kind.weight))
    end
    b:when(is_case, case, function() from(i + 1) end)
  end
  from(1)
end

---Includes the weight of the layers, where a template runs for one layer of the output.
---@param p Pool
---@param down Index The weight of the rows.
---@param across Index The weight of the columns.
---@return Index
function axis.divisor(p, down, across)
  local deep = p.layer and p.layer.weight or 1
  return p.divisor_number + (1 - min(p.divisor_number, 1)) * deep * down * across
end

---Whether many windows overlap so widely that taking them one at a time is not worth trying.
---@param a Axis
---@return boolean
function axis.rewards_sharing(a)
  return not a.is_binned and (known(a.output) or 0) > 8 and a.size // a.stride > 3
end

---Runs `body` from 0 to `length` in steps of `size`. The last step overlaps the one before.
---@param b Builder
---@param p Pool
---@param direction Direction? If the pool is divided in it, only this part's steps run.
---@param name string
---@param length Index
---@param size integer
---@param body fun(first: Index)
function axis.steps(b, p, direction, name, length, size, body)
  local is_shared = direction and direction == parts.direction(p)
  local function loop(hint, each)
    if not is_shared then return b:loop(hint, 0, length, size, each) end
    parts.share(b, p, 0, length, size, each)
  end
  if length % size == 0 then return loop(name, body) end
  b:assume("tile", at_most(size, length), ("it takes %d values of %s at a time"):format(size, name))
  loop("next", function(first) body(b:let(name, min(first, length - size))) end)
end

---Runs `body` for each output of an axis, or for this part's share.
---@param b Builder
---@param p Pool
---@param a Axis
---@param body fun(output: Index)
function axis.each(b, p, a, body) axis.steps(b, p, a.name, "o" .. a.name, a.output, 1, body) end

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

---@param p Pool
---@param a Axis
---@param first integer
---@param count integer
---@return Tile
local function border_tile(p, a, first, count)
  local windows = {}
  for i = 1, count do
    local taps = known_window(p, a, first + i - 1)
    local last = taps.first + (taps.count - 1) * a.dilation
    windows[i] = { first = taps.first, last = last, weight = taps.weight }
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
  if size == 1 and outputs > MOST_KINDS then return 1, single end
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
---one. An open axis must have no bins and no clipped windows.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param peel boolean Keep the last tile out of the loop, as its accesses may need more care.
---@param body fun(tile: Tile)
function axis.tiles(b, p, a, size, peel, body)
  local name, outputs = "o" .. a.name, known(a.output)
  local function inner(first) body(inner_tile(a, first, size)) end
  if not (outputs and known(a.input)) then
    return axis.steps(b, p, a.name, name, a.output, size, inner)
  end

  local is_shared, dealt = parts.direction(p) == a.name, 0
  if is_shared then parts.require_steps(b, a.output, size) end
  local function border(from, to)
    for first = from, to - 1, size do
      local count = math.min(size, outputs - first)
      local range = count > 1 and ("s %d to %d"):format(first, first + count - 1) or " " .. first
      local comment = count < outputs and (a.name == "y" and "row" or "column") .. range or nil
      local function section()
        b:section(comment, function() body(border_tile(p, a, first, count)) end)
      end
      if is_shared then
        parts.deal(b, p, dealt, section)
      else
        section()
      end
      dealt = dealt + 1
    end
  end
  local unclipped = (a.input + a.pad_before - a.extent) // a.stride + 1 --[[@as integer]]
  local from = axis.count(a.pad_before, a.stride * size) * size
  local to = math.min(unclipped, outputs - (peel and 1 or 0)) // size * size
  local turn = size
  if a.is_binned then
    turn, inner = bin_loop(b, p, a, size, body)
    to = (outputs - (peel and 1 or 0)) // turn * turn
  end
  if to - from < 2 * turn then return border(0, outputs) end
  border(0, from)
  if is_shared then
    parts.share(b, p, from, to, turn, inner)
  else
    b:loop(name, from, to, turn, inner)
  end
  border(to, outputs)
end

---Walks an open axis whose windows may be clipped, in tiles of `size`. The last tile has a branch
---for each distance by which it may pass the end of the input.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param body fun(tile: Tile)
function axis.open_tiles(b, p, a, size, body)
  local reach = (size - 1) * a.stride + a.extent
  local most_past = math.min(a.pad_after + (p.ceil and a.stride - 1 or 0), a.extent - 1)
  local leading, trailing = axis.count(a.pad_before, a.stride), axis.count(most_past, a.stride)
  b:assume("borders", math.max(leading, trailing) <= size, "a tile must hold a whole border")
  local least = max(leading + size + trailing, 1)
  b:assume("tile", at_most(least, a.output), ("it needs rows of %d outputs"):format(least))

  ---The first tile of an axis like this one, but with a known input.
  local function tile_of(input, pad_before)
    local like = { input = input, pad_before = pad_before }
    for key, value in pairs(a) do
      if like[key] == nil then like[key] = value end
    end
    return border_tile(p, like, 0, size)
  end

  local from = leading > 0 and size or 0
  if from > 0 then
    b:section("first columns", function() body(tile_of(reach - a.pad_before, a.pad_before)) end)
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
  local function from_overhang(past)
    local function last_tile()
      local tile = tile_of(reach - past, 0)
      tile.input, tile.output = start, a.output - size
      b:section(nil, function() body(tile) end)
    end
    if past == 0 then return last_tile() end
    b:when(equal(start + reach - past, a.input), last_tile, function() from_overhang(past - 1) end)
  end
  from_overhang(most_past)
end

return axis
