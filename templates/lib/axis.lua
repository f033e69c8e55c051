-- Where the windows of one axis fall, and which of their taps lie inside the input.
local bins = require "templates.lib.bins"
local ceil_div = require "templates.lib.ceil_div"
local changed = require "templates.lib.changed"

local axis = {}

local MOST_KINDS = 3 -- Each is a copy of the code.
local MOST_BORDER_WINDOWS = 32

---Whether a window may leave the input.
---@param a Axis
---@return boolean
function axis.clips(a) return a.clips_before or a.clips_after end

---The first output whose window would end past the input, which must be known.
---@param a Axis
---@return integer
function axis.first_clipped(a)
  return (a.input + a.pad_before - a.extent) // a.stride + 1 --[[@as integer]]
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
local function clip(a, start)
  local skipped = a.clips_before and taps_before(a, start, 0) or 0
  local limit = a.clips_after and min(a.size, taps_before(a, start, a.input)) or a.size
  return start + skipped * a.dilation, limit - skipped
end

---Whether `extent` positions from `start` can go without clipping.
---@param a Axis
---@param start Index
---@param extent Index
---@return Condition
local function is_inside(a, start, extent)
  -- An open window is a loop either way, and without dilation clipping costs no more than asking.
  if not known(a.stride) and a.dilation == 1 then return false end
  return both(
    not a.clips_before or at_most(0, start),
    not a.clips_after or at_most(start + extent, a.input)
  )
end

---The axis's factor in the divisor of the window at `start`.
---@param p Pool
---@param a Axis
---@param start Index
---@param count? Index Its taps inside the input, if they are at hand.
---@return Index
function axis.weight(p, a, start, count)
  if p.divisor == "valid" then return count or select(2, clip(a, start)) end
  if p.divisor == "open" then
    -- Each rule counts the taps within some bounds. No window ends a stride past the padding.
    local from = -p.counts_pads * a.pad_before
    local to = a.input + p.counts_pads * a.pad_after + p.counts_all * a.stride
    return min(a.size, taps_before(a, start, to)) - taps_before(a, start, from)
  end
  if p.divisor ~= "padded" or not a.clips_after then return a.size end
  return min(a.size, taps_before(a, start, a.input + a.pad_after))
end

---The most that a pad can be, which may follow from an open input.
---@param a Axis
---@param pad Index
---@return integer
function axis.most_pad(a, pad)
  local most = 0
  while most < a.extent - 1 and less(most, pad) do
    most = most + 1
  end
  return most
end

---The furthest that a window can start before the input, and end past it.
---@param p Pool
---@param a Axis
---@return integer
---@return integer
function axis.overhang(p, a)
  local past = a.clips_after and a.pad_after + (p.ceil and a.stride - 1 or 0) or 0
  return a.clips_before and axis.most_pad(a, a.pad_before) or 0, axis.most_pad(a, past)
end

---The most windows whose last tap inside the input can be one and the same.
---@param p Pool
---@param a Axis
---@return integer
function axis.sharing_last(p, a) return 1 + ceil_div(select(2, axis.overhang(p, a)), a.stride) end

---How many taps `count` windows have between them, roughly.
---@param a Axis
---@param count integer
---@return Index
function axis.reach(a, count) return (count - 1) * min(a.stride, a.size) + a.size end

---Whether `count` windows from that of `output` can go without clipping.
---@param a Axis
---@param output Index
---@param count integer
---@return Condition
function axis.are_inside(a, output, count)
  return is_inside(a, output * a.stride - a.pad_before, (count - 1) * a.stride + a.extent)
end

---The axis, for windows that are known to lie inside the input.
---@param a Axis
---@return Axis
function axis.unclipped(a) return changed(a, { clips_before = false, clips_after = false }) end

---The taps of one window along one axis, which lie its dilation apart.
---@class Taps
---@field first Index
---@field count Index
---@field weight Index The axis's factor in the divisor.

---One window, before it is decided whether it needs clipping.
---@class Placement
---@field is_inside Condition
---@field whole Taps Right only if it is inside.
---@field clipped fun(): Taps Always right. Emits its arithmetic where it is called.

-- What emitted code calls the start of a window, and the number of its taps.
axis.START_NAMES = { z = "front", y = "top", x = "left" }
axis.COUNT_NAMES = { z = "layers", y = "rows", x = "columns" }

---Finds the window or bin of one output.
---@param b Builder
---@param p Pool
---@param a Axis
---@param output Index
---@return Placement
function axis.window(b, p, a, output)
  if a.is_binned then
    local first = b:let(axis.START_NAMES[a.name], bins.first(a, output))
    local count = b:let(axis.COUNT_NAMES[a.name], bins.limit(a, output) - first)
    local bin = { first = first, count = count, weight = count }
    return { is_inside = true, whole = bin, clipped = function() return bin end }
  end
  local start = b:let(axis.START_NAMES[a.name], output * a.stride - a.pad_before)
  return {
    is_inside = is_inside(a, start, a.extent),
    whole = { first = start, count = a.size, weight = a.size },
    clipped = function()
      local first, count = clip(a, start)
      count = b:let(axis.COUNT_NAMES[a.name], count)
      return { first = first, count = count, weight = axis.weight(p, a, start, count) }
    end,
  }
end

---The taps of one output, with the same code at the borders as inside.
---@param b Builder
---@param p Pool
---@param a Axis
---@param output Index
---@return Taps
function axis.taps(b, p, a, output)
  local window = axis.window(b, p, a, output)
  return window.is_inside == true and window.whole or window.clipped()
end

---The window or bin of a known output, of an axis with a known input.
---@param p Pool
---@param a Axis
---@param output integer
---@return Taps
function axis.known_window(p, a, output)
  if a.is_binned then
    local first = bins.first(a, output)
    local count = bins.limit(a, output) - first
    return { first = first, count = count, weight = count }
  end
  local start = output * a.stride - a.pad_before
  local first, count = clip(a, start)
  return { first = first, count = count, weight = axis.weight(p, a, start, count) }
end

---One window for each count and weight that there is, if they are known and few.
---@param p Pool
---@param a Axis
---@return Taps[]?
local function kinds_of(p, a)
  if not known(a.input) then return nil end
  if a.is_binned then
    local shortest = axis.known_window(p, a, 0)
    return { shortest, shortest.count < a.size and { count = a.size, weight = a.size } or nil }
  end
  local kinds, seen = {}, {}
  local output, first_clipped = 0, axis.first_clipped(a)
  for _ = 1, MOST_BORDER_WINDOWS do
    local window = axis.known_window(p, a, output)
    local key = window.count .. " " .. window.weight
    if not seen[key] then
      seen[key], kinds[#kinds + 1] = true, window
    end
    local is_past_padding = output * a.stride >= a.pad_before
    output = math.max(output + 1, is_past_padding and first_clipped or 0)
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

---Whether many windows overlap so widely that taking them one at a time is not worth trying.
---@param a Axis
---@return boolean
function axis.rewards_sharing(a)
  return not a.is_binned and (known(a.output) or 0) > 8 and a.size // a.stride > 3
end

return axis
