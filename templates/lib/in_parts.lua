-- Sharing a layer between threads, for --parts. One direction is divided, in units that write no
-- common element. lib/loops.lua does that for most templates.
local one_if = require "templates.lib.one_if"

local in_parts = {}

local ENOUGH_PLANES = 16
local LEAST_STEPS = 4

---@alias Direction "planes"|"z"|"y"|"x"|"channels"

---The direction that is divided, if the kernel runs in parts.
---@param p Pool
---@return Direction?
function in_parts.direction(p)
  if p.parts == 1 then return nil end
  local planes, rows = known(p.planes), known(p.y.output)
  if planes and planes >= ENOUGH_PLANES then return "planes" end
  if p.inner == 1 and not planes then return "planes" end
  local layers = known(p.z.output) or ENOUGH_PLANES
  if layers > math.max(planes or 1, math.min(rows or ENOUGH_PLANES, ENOUGH_PLANES) - 1) then
    return "z"
  end
  if p.inner == 1 and rows and rows <= planes then return "planes" end
  return rows ~= 1 and "y" or p.x.output ~= 1 and "x" or "channels"
end

---The same, unless a part gets whole planes or layers.
---@param p Pool
---@return Direction?
function in_parts.direction_in_plane(p)
  local direction = in_parts.direction(p)
  return direction ~= "planes" and direction ~= "z" and direction or nil
end

---Whether nothing may be stored past the outputs of a tile, though a later tile would mend it.
---@param p Pool
---@return boolean
function in_parts.forbid_spilling(p)
  local direction = in_parts.direction(p)
  return p.has_gaps or direction == "y" or direction == "x"
end

---Drops a candidate that cannot divide the pool's direction.
---@param b Builder
---@param p Pool
---@param ... Direction Those that it can divide.
function in_parts.require(b, p, ...)
  local direction = in_parts.direction(p)
  if p.layer and (direction == "planes" or direction == "z") then return end
  for _, possible in ipairs { ... } do
    if possible == direction then return end
  end
  b:assume("parts", not direction, "it cannot divide this pool into parts")
end

---Drops a candidate whose steps are so large that few threads would find work.
---@param b Builder
---@param length Index
---@param size integer
function in_parts.require_steps(b, length, size)
  local is_coarse = known(length) and size > 1 and length < LEAST_STEPS * size
  b:assume("parts", not is_coarse, "its steps are too large to divide this pool into parts")
end

---Returns where each part's share of `count` things starts.
---@param b Builder
---@param p Pool
---@param count Index
---@return fun(part: Index): Index
local function starts(b, p, count)
  local each, extra = b:let("each", count // p.parts), b:let("extra", count % p.parts)
  return function(part) return each * part + max(part + extra - p.parts, 0) end
end

---This part's share of `count` things: the first, and how many.
---@param b Builder
---@param p Pool
---@param count Index
---@return Index
---@return Index
function in_parts.range(b, p, count)
  if p.parts == 1 then return 0, count end
  local start = starts(b, p, count)
  local first = b:let("start", start(p.part))
  return first, b:let("share", start(p.part + 1) - first)
end

---Runs this part's share of the steps from `first` to `limit`. A last step that is not whole goes
---with the one before, which it may overlap.
---@param b Builder
---@param p Pool
---@param first integer
---@param limit Index
---@param size integer
---@param body fun(start: Index)
function in_parts.loop(b, p, first, limit, size, body)
  local length = limit - first
  local whole, all = length // size, (length + (size - 1)) // size
  local start = starts(b, p, whole)
  local is_last = one_if(at_most(p.parts, p.part + 1))
  local stop = b:let("stop", min(start(p.part + 1) + is_last * (all - whole), all))
  b:loop("step", b:let("start", start(p.part)), stop, 1, function(i) body(first + i * size) end)
end

---Runs `body` in one part only. Pieces with consecutive numbers go to different parts.
---@param b Builder
---@param p Pool
---@param number integer
---@param body fun()
function in_parts.deal(b, p, number, body) b:when(equal(p.part, number % p.parts), body) end

return in_parts
