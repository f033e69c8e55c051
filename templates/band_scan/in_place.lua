-- The outermost axis by itself, after the others, in the output. That takes a few operations
-- however long its window is, and no more of the stack than a vector for each tap.
local axis = require "templates.lib.axis"
local util = require "templates.lib.util"

local in_place = {}

local MOST_VECTORS, MOST_FLOAT_TERMS = 8, 255

---@class LastAxis
---@field axis Axis
---@field vectors integer Taken at a time.
---@field others Pool What is left to pool first.

---Nil unless the axis keeps its length, and the output can hold what the others leave of a window.
---@param p Pool
---@param v Vector
---@return LastAxis?
function in_place.plan(p, v)
  local a = p.is_deep and p.z or p.y
  local keeps_length = a.stride == 1
    and a.dilation == 1
    and a.pad_before + a.pad_after == a.size - 1
  local is_mean = p.op == "avg" and p.dtype == "f32" and not p.clamp
  local can_wait = p.op == "max" and not p.requantises or is_mean and a.size <= MOST_FLOAT_TERMS
  if a.size == 1 or not (keeps_length and can_wait) or p.has_gaps or p.parts ~= 1 then
    return nil
  end
  local spare = is_mean and v.lanes * v.lane_bytes or 0 -- For `weights_of`.
  local bytes = (a.size - 1) * v.lanes * v.lane_bytes + spare --[[@as integer]]
  local vectors = math.min(math.max(p.stack_bytes // 4 // bytes, 1), MOST_VECTORS // v.registers)
  local single = { size = 1, extent = 1, pad_before = 0, pad_after = 0 }
  single.clips_before, single.clips_after = false, false
  local others = { [a.name] = util.changed(a, single), is_deep = false }
  others.divisor, others.divisor_number = "number", 1 -- A sum is divided once, when it is whole.
  others.stack_bytes = p.stack_bytes - vectors * bytes - spare
  if p.is_deep then
    others.planes, others.z.input, others.z.output = p.planes * a.input, 1, 1
  end
  return others.stack_bytes > 0
      and { axis = a, vectors = vectors, others = util.changed(p, others) }
    or nil
end

---Each window of a block is a suffix of the block's first taps, and a prefix of those after them.
---These take the places of the suffixes that are done with, to be the next block's first.
---@param k Kernel
---@param a Axis
---@param taps Operand
---@param output Operand
---@param group Lanes[]
---@param weights Weights[] Of the other axes, for each vector.
local function scan(k, a, taps, output, group, weights)
  local b, reduction, size = k.b, k.reduction, assert(known(a.size)) - 1
  local function each(name, operand, at, body)
    local moved = k:at(name, operand, at)
    for i, lanes in ipairs(group) do
      body(moved, lanes, i)
    end
  end
  local function accumulators(name)
    return util.map(group, function() return b:accumulator(name, reduction.identity()) end)
  end
  local function take(j, position, prefix)
    local at, slot = b:let("i" .. a.name, position), k:at("slot", taps, { y = j })
    local function inside(from, lanes, i)
      local tap = k:load(from, {}, lanes)
      k:store(slot, {}, lanes, tap)
      if prefix then b:assign(prefix[i], reduction.combine(prefix[i], tap)) end
    end
    local function padding(to, lanes) k:store(to, {}, lanes, reduction.identity()) end
    b:when(
      both(at_most(0, at), less(at, a.input)),
      function() each("from", output, { [a.name] = at }, inside) end,
      function() each("slot", slot, {}, padding) end
    )
  end

  b:loop("j", 0, size, 1, function(j) take(j, j - a.pad_before) end)
  b:loop("first", 0, a.output, size, function(first)
    local suffix = accumulators "suffix"
    b:loop("back", 0, size, 1, function(back)
      each("slot", taps, { y = size - 1 - back }, function(slot, lanes, i)
        b:assign(suffix[i], reduction.combine(suffix[i], k:load(slot, {}, lanes)))
        k:store(slot, {}, lanes, suffix[i])
      end)
    end)
    local prefix = accumulators "prefix"
    b:loop("j", 0, b:let("windows", min(a.output - first, size)), 1, function(j)
      local start, slot = axis.start(a, first + j), k:at("suffixes", taps, { y = j })
      local before = util.map(group, function(lanes) return k:load(slot, {}, lanes) end)
      take(j, start + size, prefix)
      local weight = b:let(axis.COUNT_NAMES[a.name], axis.weight(k.p, a, start))
      each("to", output, { [a.name] = first + j }, function(to, lanes, i)
        weights[i][a.name] = weight
        k:store(to, {}, lanes, reduction.combine(before[i], prefix[i]), weights[i])
      end)
    end)
  end)
end

---What the other axes add to the divisors of a group that starts at element `first`.
---@param k Kernel
---@param a Axis
---@param buffer Operand?
---@param first Index
---@param group Lanes[]
---@return Weights[]
local function weights_of(k, a, buffer, first, group)
  local p = k.p
  if not buffer then
    return util.map(group, function() return {} end)
  end
  k.b:loop("lane", 0, #group * k.v.lanes, 1, function(lane)
    local function weight(b, output) return axis.weight(p, b, axis.start(b, output % b.output)) end
    local pixel = k.b:let("pixel", (first + lane) // p.channels)
    local both_ways = weight(p.x, pixel) * (a.name == "z" and weight(p.y, pixel // p.x.output) or 1)
    k:store(buffer, {}, { slot = lane }, k.v:splat(k.b:let("weight", both_ways), "taps"))
  end)
  return util.map(group, function(lanes) return { y = 1, x = k:load(buffer, {}, lanes) } end)
end

---@param k Kernel
---@param last LastAxis
function in_place.emit(k, last)
  local b, a, width = k.b, last.axis, k.v.lanes
  local length, step = a.name == "z" and k.p.out_layer or k.p.out_row, last.vectors * width
  local taps = k:buffer("taps", a.size - 1, 1, step)
  local varies = axis.weights_vary(k.p, k.p.x) or a.name == "z" and axis.weights_vary(k.p, k.p.y)
  local weights = k.reduction.is_sum and varies and k:buffer("weights", 1, 1, step + width) or nil
  k:volumes(function(_, output)
    -- No vector may step back over another, whose results it would pool again.
    local function cover(first, limit, vectors, count)
      b:loop("i", first, limit, vectors * width, function(at)
        local group = {}
        for i = 0, vectors - 1 do
          group[i + 1] = { at = i * width, slot = i * width, count = count, number = i }
        end
        local column = k:at("column", output, { channel = at })
        scan(k, a, taps, column, group, weights_of(k, a, weights, at, group))
      end)
    end
    local grouped, whole = b:let("grouped", length // step * step), length // width * width
    if step > width then cover(0, grouped, last.vectors, width) end
    cover(step > width and grouped or 0, whole, 1, width)
    cover(whole, length, 1, b:let("rest", max(length % width, 1)))
  end)
end

return in_place
