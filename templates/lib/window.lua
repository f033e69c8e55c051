-- Reducing the taps of one window: unrolled where they are known and few, and else in loops.
local access = require "templates.lib.access"
local combine = require "templates.lib.combine"
local operand = require "templates.lib.operand"

local window = {}

-- A long run is read at several places at once, which brings it from the second cache sooner.
local STREAMS, STREAM_TAPS = 4, 2
local STEP_TAPS = STREAMS * STREAM_TAPS
local LONG_SUM_TAPS, LONG_SUM_VECTORS, PAIRED_BYTES = 16, 4, 16
local CARRIED_LOADS = 4

---Evenly spaced taps along one axis. A window is a list of these, outermost first.
---@class Range
---@field name string Of its loop.
---@field axis "z"|"y"|"x"
---@field count Index
---@field step Index In positions.

---How many taps a window has along each axis. One that is left out has one.
---@alias Box {z?: Index, y?: Index, x?: Index}

---@param p Pool
---@param box Box
---@return Range[]
function window.ranges(p, box)
  local ranges = {}
  for _, a in ipairs { p.z, p.y, p.x } do
    local count = (a ~= p.z or box.z ~= 1) and box[a.name]
    ranges[#ranges + 1] = count
        and { name = "k" .. a.name, axis = a.name, count = count, step = a.dilation }
      or nil
  end
  return ranges
end

---@param place Place
---@param range Range
---@param i Index
---@return Place
local function moved(place, range, i)
  local new = { z = place.z, y = place.y, x = place.x, run = place.run }
  new[range.axis] = (place[range.axis] or 0) + i * range.step
  return new
end

---Writes out ranges, from the innermost. Returns those that are left to loop over, and the taps.
---@param ranges Range[]
---@param most integer How many taps to write out.
---@param keeps_order? boolean If so, no range outside a loop is written out.
---@return Range[]
---@return Place[]
function window.unroll(ranges, most, keeps_order)
  local loops, taps = {}, { {} }
  for i = #ranges, 1, -1 do
    local count = known(ranges[i].count)
    if count == 1 or count and count * #taps <= most and not (keeps_order and loops[1]) then
      local more = {}
      for j = 0, count - 1 do
        for _, tap in ipairs(taps) do
          more[#more + 1] = moved(tap, ranges[i], j)
        end
      end
      taps = more
    else
      table.insert(loops, 1, ranges[i])
    end
  end
  return loops, taps
end

---Runs `body` inside the loops, if there are any.
---@param k Kernel
---@param from Operand
---@param loops Range[]
---@param body fun(from: Operand, place: Place)
function window.nest(k, from, loops, body)
  local function nest(depth, place, offset)
    local range = loops[depth]
    if not range then return body(k:at("tap", from, { channel = offset }), place) end
    local step = operand.offset(from, { [range.axis] = range.step })
    local function tap(i) nest(depth + 1, moved(place, range, i), offset + i * step) end
    k.b:loop(range.name, 0, range.count, 1, tap)
  end
  if #loops > 0 then nest(1, {}, 0) end
end

---If the ranges are known and each continues the next: an operand with all their taps along x.
---@param from Operand
---@param ranges Range[]
---@return Operand?
---@return integer taps
local function as_one_run(from, ranges)
  local function step_of(range) return operand.offset(from, { [range.axis] = range.step }) end
  local count, step = 1, step_of(ranges[#ranges])
  for i = #ranges, 1, -1 do
    local own = known(ranges[i].count)
    if not own or own > 1 and step_of(ranges[i]) ~= count * step then return nil, 0 end
    count = count * own
  end
  return operand.by_elements(from, step), count
end

---@param name string
---@param count Index
---@param step Index
---@return Range
function window.run(name, count, step)
  return { name = name, axis = "x", count = count, step = step }
end

---Whether it sums floats in vectors so short that compilers may load two at once.
---@param p Pool
---@param v Vector
---@return boolean
function window.may_pair(p, v)
  return p.op ~= "max" and not p.codes and v.lanes > 1 and v.lanes * v.lane_bytes <= PAIRED_BYTES
end

---Sums a run that is too long for the lanes of `short`, in pieces that are not.
---@param k Kernel
---@param short Kernel
---@param run Operand
---@param taps integer
---@param group Lanes[]
---@return Value[]
local function in_streams(k, short, run, taps, group)
  local b, reduction, totals = k.b, k.reduction, {}
  local steps, most_steps = taps // STEP_TAPS, short.reduction.capacity // STEP_TAPS
  for i = 1, #group do
    totals[i] = b:accumulator("total", reduction.identity())
  end
  local function add(first, ranges)
    local start = k:at("start", run, { x = first })
    for i, sum in ipairs(window.reduce(short, start, ranges, group, STEP_TAPS * #group)) do
      b:assign(totals[i], reduction.combine(totals[i], k.v:extend(sum, "subtotal")))
    end
  end
  local function piece(first, count)
    local streams = window.run("stream", STREAMS, steps * STREAM_TAPS)
    add(
      first * STREAM_TAPS,
      { window.run("step", count, STREAM_TAPS), streams, window.run("tap", STREAM_TAPS, 1) }
    )
  end
  local whole, rest = steps - steps % most_steps, taps % STEP_TAPS
  b:loop("piece", 0, whole, most_steps, function(first) piece(first, most_steps) end)
  if whole < steps then piece(whole, steps - whole) end
  if rest > 0 then add(taps - rest, { window.run("tap", rest, 1) }) end
  return totals
end

---Reduces, for each vector of a group, the taps of the window that starts at `from`.
---@param k Kernel
---@param from Operand
---@param shape Box|Range[]
---@param group Lanes[]
---@param most integer How many loads to write out.
---@return Value[]
function window.reduce(k, from, shape, group, most)
  local b, reduction, results = k.b, k.reduction, {}
  local ranges = shape[1] and shape or window.ranges(k.p, shape)
  local subtotals = not (k.depth or group[1].widen) and reduction.subtotals
  local short = subtotals and k.with(subtotals)
  local run, count = nil, 0
  if subtotals or reduction.carry then
    run, count = as_one_run(from, ranges)
  end
  if run and short and count > short.reduction.capacity then
    return in_streams(k, short, run, count, group)
  end
  if run and reduction.carry and count == k.p.taps then
    for i, lanes in ipairs(group) do
      results[i] = reduction.carry(function(first, taps)
        local start = k:at("start", run, { x = first })
        return window.reduce(k, start, { window.run("tap", taps, 1) }, { lanes }, CARRIED_LOADS)[1]
      end)
    end
    return results
  end

  local loops, taps = window.unroll(ranges, most // #group)
  local function unrolled(source, lanes, total)
    local function tap(i) return access.load(short or k, source, taps[i], lanes) end
    if not subtotals then return combine.all(reduction, 1, #taps, tap, total) end
    for first = 1, #taps, subtotals.capacity do
      local last = math.min(first + subtotals.capacity - 1, #taps)
      local sum = k.v:extend(combine.all(subtotals, first, last, tap), "subtotal")
      total = total and reduction.combine(total, sum) or sum
    end
    return total
  end

  -- A long sum of floats takes a few taps at a time for all of the group, in the order of memory.
  -- Otherwise compilers that pair the loads of short vectors run out of registers. A loop over
  -- two taps keeps that order too, for prefetchers.
  local is_long = window.may_pair(k.p, k.v) and #taps >= LONG_SUM_TAPS
  local step = is_long and STEP_TAPS or #taps == 2 and #loops > 0 and not k.p.codes and 1
  local function interleaved(source)
    if not step or #group < LONG_SUM_VECTORS then return nil end
    local sums = {}
    for first = 1, #taps, step do
      for i, lanes in ipairs(group) do
        local function tap(j) return access.load(k, source, taps[j], lanes) end
        local last = math.min(first + step - 1, #taps)
        sums[i] = combine.all(reduction, first, last, tap, sums[i])
      end
    end
    return sums
  end

  local whole = #loops == 0 and interleaved(from)
  if whole then return whole end
  for i, lanes in ipairs(group) do
    if #loops == 0 then
      results[i] = unrolled(from, lanes)
    else
      local start = reduction.is_sum and reduction.identity() or k:load(from, {}, lanes)
      results[i] = b:accumulator("total", start)
    end
  end
  window.nest(k, from, loops, function(source)
    local totals = interleaved(source)
    for i, lanes in ipairs(group) do
      local total = totals and reduction.combine(results[i], totals[i])
      b:assign(results[i], total or unrolled(source, lanes, results[i]))
    end
  end)
  return results
end

return window
