-- The one place that loads a tap, and the one that finishes a result and stores it.
local combine = require "templates.lib.combine"
local divisors = require "templates.lib.divisors"
local operand = require "templates.lib.operand"

local access = {}

access.LINE_BYTES = 64

---Which elements a vector takes from a place. `{}` is a whole vector; `b:strip` gives such tables.
---@class Lanes
---@field at? Index Past the place. Without masks, a strip's last vector steps back, to be whole.
---@field count? Index The lanes from there on are undefined, or not stored.
---@field slot? Index What `at` would be without stepping back. A buffer takes this instead.
---@field is_whole? boolean Whether `count` is sure to be all the lanes.
---@field number? integer In a group of several.
---@field skip? integer So many of a load's first lanes are not needed, and may not exist.
---@field stride? integer Loads every so manyth element.
---@field phase? integer That element's place in a group of `stride` that may all be read.
---@field widen? fun(narrow: Value): Value Loads `reduction.narrow`, and passes it through this.
---@field spare? Index So many elements after a store's `count` are written again later.
---@field vector? Vector Of a stored value, if it is not the kernel's.

---Loads from one layer of the input, `skip` elements late if those before may not exist.
---@param k Kernel
---@param pointer Pointer
---@param index Index
---@param lanes Lanes
---@param skip integer
---@return Value
local function read(k, pointer, index, lanes, skip)
  local reduction, count = k.reduction, skip > 0 and lanes.count - skip or lanes.count
  if not lanes.widen then
    local tap = lanes.stride and k.v:load_every(pointer, index, count, lanes.stride, lanes.phase)
      or k.v:load(pointer, index, count)
    return reduction.prepare and reduction.prepare(tap) or tap
  end
  local narrow = assert(reduction.narrow)
  local value = narrow:load(pointer, index, count, skip > 0 and "inside" or nil)
  return lanes.widen(skip > 0 and narrow:slide(value, value, narrow.lanes - skip, "x") or value)
end

---Reduces the window's layers.
---@param k Kernel
---@param depth Depth
---@param layer fun(distance: Index, z?: integer): Value
---@return Value
local function through_depth(k, depth, layer)
  local b, reduction, distances = k.b, k.reduction, depth.distances
  if distances then
    return combine.all(reduction, 1, #distances, function(i) return layer(distances[i], i - 1) end)
  end
  local total = b:accumulator("layers", layer(0))
  local function add(kz) b:assign(total, reduction.combine(total, layer(kz * depth.step))) end
  b:loop("kz", 1, depth.count, 1, add)
  return total
end

---Loads a tap from the input, ready to be combined, or a partial result from a buffer. Inside
---`planes`, a tap stands for all the window's layers.
---@param k Kernel
---@param from Operand
---@param place Place
---@param lanes Lanes
---@return Value
function access.load(k, from, place, lanes)
  local b, step = k.b, from.pixel == 1 and (lanes.stride or 1) or 0
  local pointer, index = operand.locate(from, place)
  if from.is_buffer then
    return b:label(k.v:load(pointer, index + (lanes.slot or 0)), place, lanes.number, step)
  end
  local skip = lanes.skip or 0
  if lanes.at then index = lanes.at + index end -- The other order has gcc keep a pointer per tap.
  if skip > 0 and b:reaches_back(pointer, index) then skip = 0 end
  if skip > 0 then index = index + skip end
  local own = skip > 0 and not lanes.widen and { y = place.y, x = place.x + skip } or place
  local tap
  if k.depth and not k.p.ordered then
    tap = through_depth(k, k.depth, function(distance, z)
      local value = read(k, b:beyond(pointer, distance), index + distance, lanes, skip)
      return b:label(value, { z = z, y = own.y, x = own.x }, lanes.number, step)
    end)
  else
    tap = b:label(read(k, pointer, index, lanes, skip), own, lanes.number, step)
  end
  if own == place then return tap end
  return b:label(k.v:slide(tap, tap, k.v.lanes - skip, "x"), place, lanes.number, step)
end

---The same for each vector of a group.
---@param k Kernel
---@param from Operand
---@param place Place
---@param group Lanes[]
---@return Values
function access.load_group(k, from, place, group)
  local first = access.load(k, from, place, group[1])
  if #group == 1 then return first end
  local values = { first }
  for i = 2, #group do
    values[i] = access.load(k, from, place, group[i])
  end
  return values
end

---Makes the result from several: each divides the total, or one that it is given, in its own way.
---@alias Merge fun(finish: fun(weights: Weights, total?: Value): Value): Value

---Divides, rescales and clamps the total of a window, and stores it. A buffer takes it as it is.
---@param k Kernel
---@param to Operand
---@param place Place
---@param lanes Lanes
---@param total Value
---@param weights? Weights|Merge By default, those of a window that lies inside the input.
function access.store(k, to, place, lanes, total, weights)
  local pointer, index = operand.locate(to, place)
  if to.is_buffer then return k.v:store(pointer, index + (lanes.slot or 0), total) end
  if k.divide then k.b:assume("parts", false, "it cannot divide this pool into parts") end
  local function finish(own, part) return k.reduction.finish(part or total, divisors.of(k, own)) end
  local result = type(weights) == "function" and weights(finish) or finish(weights or {})
  local is_adjacent = lanes.spare and equal(k.output.pixel, k.p.channels) == true
  local spare = is_adjacent and lanes.spare or 0 --[[@as integer]]
  local vector = lanes.vector or k.v
  vector:store(pointer, lanes.at and index + lanes.at or index, result, lanes.count, spare)
end

---The same for each vector of a group.
---@param k Kernel
---@param to Operand
---@param place Place
---@param group Lanes[]
---@param totals Values
---@param weights? Weights
function access.store_group(k, to, place, group, totals, weights)
  for i = 1, #group do
    access.store(k, to, place, group[i], type(totals) == "table" and totals[i] or totals, weights)
  end
end

---How many vectors of channels to take together, so as to use up a cache line if registers allow.
---@param p Pool
---@param v Vector
---@return integer
function access.vectors_per_line(p, v)
  return math.max(1, math.min(2, access.LINE_BYTES // (v.lanes * p.element_bytes)))
end

return access
