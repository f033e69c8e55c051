-- The edge policy "peel": tiles at the borders are written out with their taps already clipped, and
-- a loop takes those between. An open axis must have no bins, and known pads.
local axis = require "templates.lib.axis"
local threads = require "templates.lib.threads"
local util = require "templates.lib.util"

local peel = {}

local MOST_UNROLLED_BINS = 3 -- In a loop over single bins. Beyond, it branches on their length.
local LEAST_TILE_SHARE = 0.9 -- Of the first tile's code, that any other whole one takes.

-- What comments call the two borders of an axis, and one of its outputs.
local WORDS =
  { y = { "top border", "bottom border", "row" }, x = { "left border", "right border", "column" } }

---The tile of `count` known outputs from `first`, of an axis with a known input.
---@param p Pool
---@param a Axis
---@param first integer
---@param count integer
---@param start? integer The position that those of its taps count from.
---@return Tile
function peel.tile(p, a, first, count, start)
  start = start or 0
  local windows = {}
  for i = 1, count do
    local taps = axis.known_taps(p, a, first + i - 1)
    local from = taps.first - start
    local last = from + (taps.count - 1) * a.dilation
    windows[i] = { first = from, last = last, weight = taps.weight, output = first + i - 1 }
  end
  local origin = a.is_binned and windows[1].first or axis.start(a, first) - start
  return {
    axis = a,
    input = start,
    output = 0,
    origin = origin,
    windows = windows,
    room = a.input - start,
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
    windows[i] = { first = start, last = start + a.extent - 1, weight = a.size, output = i - 1 }
  end
  return { axis = a, input = axis.start(a, first), output = first, origin = 0, windows = windows }
end

---Says which outputs a tile has, unless it has all.
---@param a Axis
---@param first integer
---@param count integer
---@return string?
local function comment_on(a, first, count)
  if count == a.output then return nil end
  local words, last = WORDS[a.name], first + count - 1
  local range = count > 1 and ("%ss %d to %d"):format(words[3], first, last)
    or words[3] .. " " .. first
  if a.clips_before and axis.start(a, first) < 0 then return words[1] .. ": " .. range end
  return a.clips_after and last >= axis.first_clipped(a) and words[2] .. ": " .. range or range
end

---Runs `body` on each window of a tile. One that is a whole axis has no comment, so each gets one.
---@param k Kernel
---@param tile Tile
---@param body fun(i: integer, window: Window)
function peel.each_window(k, tile, body)
  local is_whole = #tile.windows == tile.axis.output
  for i, window in ipairs(tile.windows) do
    local comment = is_whole and comment_on(tile.axis, i - 1, 1) or nil
    k.b:region(comment, function() body(i, window) end)
  end
end

---Returns how many bins a loop over tiles of `size` takes at a time, and the body of that loop.
---@param k Kernel
---@param a Axis
---@param size integer
---@param body fun(tile: Tile)
---@return integer
---@return fun(first: Index)
local function bin_loop(k, a, size, body)
  local function single(output)
    k:cases(a, output, function(bin)
      local windows = { { first = 0, last = bin.count - 1, weight = bin.weight, output = 0 } }
      body { axis = a, input = bin.first, output = output, origin = 0, windows = windows }
    end)
  end
  local outputs, inputs = axis.period(a)
  if size == 1 and outputs > MOST_UNROLLED_BINS then return 1, single end
  local step = math.max(1, size // outputs) * outputs
  return step,
    function(first)
      for at = 0, step - 1, size do
        local tile = peel.tile(k.p, a, at, math.min(size, step - at))
        tile.input, tile.output, tile.room = first // outputs * inputs, first, nil
        k.b:section(nil, function() body(tile) end)
      end
    end
end

---An open axis whose windows may be clipped: the first and the last tile have a branch for each
---distance by which they may leave the input.
---@type Policy
local function walk_open(k, a, how, body)
  local b, size, words = k.b, assert(how.size), WORDS[a.name]
  local reach, most_before, most_past = axis.span(a, size), axis.overhang(k.p, a)
  local leading, trailing = util.ceil_div(most_before, a.stride), util.ceil_div(most_past, a.stride)
  b:assume("borders", math.max(leading, trailing) <= size, "a tile must hold a whole border")
  local from = leading > 0 and size or 0
  local least = (how.reads_back and from or leading) + size + trailing
  b:assume("tile", at_most(least, a.output), ("it needs rows of %d outputs"):format(least))

  ---The first tile of an axis like this one, but with a known input.
  local function tile_of(input, pad)
    local like = { input = input, pad_before = pad, pad_after = axis.most_pad(a, a.pad_after) }
    return peel.tile(k.p, util.changed(a, like), 0, size)
  end

  ---Runs `emit` on the value of `distance`, or on 0 if that is negative.
  local function cases(comment, distance, most, emit)
    local function case()
      b:section(("%s, with %d outside"):format(comment, most), function() emit(most) end)
    end
    if most == 0 then return case() end
    b:when(at_most(most, distance), case, function() cases(comment, distance, most - 1, emit) end)
  end

  if from > 0 then
    cases(words[1], a.pad_before, most_before, function(pad) body(tile_of(reach - pad, pad)) end)
  end
  -- Tiles overlap where they must, to keep off the borders.
  local name, limit = "o" .. a.name, a.output - (trailing > 0 and size or 0)
  local function inner(first)
    body(inner_tile(a, b:let(name, min(first, a.output - size - trailing)), size))
  end
  b:region("interior", function() b:loop("next_" .. name, from, limit, size, inner) end)
  if trailing == 0 then return end
  local start = b:let(axis.START_NAMES[a.name], axis.start(a, a.output - size))
  cases(words[2], start + reach - a.input, most_past, function(past)
    local tile = tile_of(reach - past, 0)
    tile.input, tile.output = start, a.output - size
    body(tile)
  end)
end

---@type Policy
function peel.walk(k, a, how, body)
  local name, size, outputs = "o" .. a.name, assert(how.size), known(a.output)
  local function inner(first) body(inner_tile(a, first, size)) end
  if not known(a.input) and axis.clips(a) then return walk_open(k, a, how, body) end
  if not (outputs and known(a.input)) then return k:steps(a.name, name, a.output, size, inner) end
  if k.divide == a.name then threads.require_steps(k, outputs, size) end

  local step, limit = size, outputs - (how.peels_last and 1 or 0)
  if a.is_binned then
    step, inner = bin_loop(k, a, size, body)
  else
    limit = math.min(limit, axis.first_clipped(a))
  end
  local from, to = util.ceil_div(a.pad_before, a.stride * size) * size, limit // step * step
  local has_loop, dealt = to - from >= 2 * step, 0
  local written = has_loop and outputs - (to - from - step) or outputs

  local function write_out(start, stop)
    for first = start, stop - 1, size do
      local count = math.min(size, outputs - first)
      local function tile() body(peel.tile(k.p, a, first, count)) end
      local function section() k.b:section(comment_on(a, first, count), tile) end
      local more = first == 0 and (written - count) // size * LEAST_TILE_SHARE or 0
      threads.deal(k, a.name, dealt, function() k.b:foresee(more, section) end)
      dealt = dealt + 1
    end
  end
  if not has_loop then return write_out(0, outputs) end
  write_out(0, from)
  local comment = to - from < outputs and "interior: " .. comment_on(a, from, to - from) or nil
  k.b:region(comment, function() threads.loop(k, a.name, name, from, to, step, inner) end)
  write_out(to, outputs)
end

---Runs `body` on tile number `index` of a known axis, in a branch for each tile that is clipped or
---short, and one for all others. Its positions count from its first tap and its first output.
---@param k Kernel
---@param a Axis
---@param size integer
---@param index Index
---@param body fun(tile: Tile, number: Index)
function peel.branch(k, a, size, index, body)
  local function case(number, like)
    local first = like * size
    local count = math.min(size, a.output - first)
    local tile = peel.tile(k.p, a, first, count, known(max(axis.start(a, first), 0)))
    tile.input, tile.output = tile.input + (number - like) * size * a.stride, number * size
    for i, window in ipairs(tile.windows) do
      window.output = i - 1
    end
    local comment = number ~= like and "interior" or comment_on(a, first, count)
    k.b:region(comment, function() body(tile, number) end)
  end
  local tiles, first_inner =
    util.ceil_div(a.output, size), util.ceil_div(a.pad_before, a.stride * size)
  local past_inner = min(axis.first_clipped(a), a.output) // size --[[@as integer]]
  local has_inner = past_inner - first_inner > 1
  local function from(number)
    if has_inner and number == first_inner then number = past_inner end
    if number == tiles then return case(index, first_inner) end
    local function border() case(number, number) end
    if number == tiles - 1 and not has_inner then return border() end
    k.b:when(equal(index, number), border, function() from(number + 1) end)
  end
  from(0)
end

return peel
