-- Windows that are runs of a few elements, and follow each other. The whole tensor is then one row,
-- pooled with a stride of one window, so that each load serves several.
local axis = require "templates.lib.axis"
local combine = require "templates.lib.combine"
local walk = require "templates.lib.walk"

local MOST_SHUFFLED, MOST_WEIGHTED, MOST_STRIDED = 9, 12, 64 -- Taps.

---@type Emitter
local function by_strided_loads(k)
  local taps = k.p.taps --[[@as integer]]
  k.b:strip("window", k.v, walk.runs(k.p).total, {}, function(group)
    local from, count = k:at("from", k.input, { x = group[1].at * taps }), group[1].count
    local function tap(i)
      return k:load(from, { x = i }, { count = count, stride = taps, phase = i })
    end
    k:store(k.output, {}, group[1], combine.all(k.reduction, 0, taps - 1, tap))
  end)
  return "a window in each lane, with an unrolled strided load for each of its taps"
end

---Widens the windows from `start` that share a vector, each into its own `segment` of the narrow
---lanes. Loads a segment apart bring every tap past its window's lanes; weights pick it there.
---@param k Kernel
---@param from Operand
---@param start integer
---@param segment integer
---@return Value
local function in_segments(k, from, start, segment)
  local taps, lanes, total = assert(known(k.p.taps)), k.reduction.narrow.lanes, nil
  local drift = (lanes // segment - 1) * (taps - segment)
  local low, high = math.min(drift, 0), math.max(drift, 0) + taps
  for fresh = low, high - 1, segment do
    local at = math.max(low, math.min(fresh, high - segment))
    local function kept(i) return (at + i) // taps == i // segment and at + i % segment >= fresh end
    local count = math.min(lanes, lanes // segment * taps - at)
    local own = { skip = math.max(-at, 0), count = count, widen = k:widening(kept) }
    local sums = k:load(from, { x = start + at }, own)
    total = total and k.reduction.combine(total, sums) or sums
  end
  return total
end

---@type Emitter
local function by_shuffles(k)
  local taps, shuffles, width = assert(known(k.p.taps)), k:shuffles(false), k.v.lanes
  local is_paired = k.reduction.paired ~= nil
  local is_weighted = is_paired and k.v:has "add_weighted" and taps & (taps - 1) ~= 0
  k.b:assume("window", taps <= MOST_SHUFFLED or is_weighted, "its shuffles take up to 9 taps")
  local each = is_weighted and (taps < 6 and 2 or 4) or taps -- Lanes of a window.
  k:units(walk.runs(k.p), width, function(from, to)
    local function load(at, widen) return k:load(from, { x = at }, { widen = widen }) end
    local function pair_sums(j) return load(2 * j * width, k:widening()) end
    local row = shuffles.row(0, width * each - 1, function(j)
      if not is_weighted then return load(j * width) end
      return in_segments(k, from, j * width // each * taps, 2 * each)
    end)
    row.pairs = is_paired and not is_weighted and shuffles.row(0, row.last // 2, pair_sums) or nil
    k:store(to, {}, {}, assert(shuffles.pool(row, 0, each, 1, each, width).vector(0)))
  end)
  return ("%d whole windows at a time, unrolled, as one row"):format(width * k.v.ways)
end

---@type Variants
return function(p, v, add)
  local is_in_rows = p.y.size * p.y.stride == 1 and not axis.clips(p.y) and axis.is_partitioned(p.x)
  local gathers = v:has "shift_in"
  if not (p.has_runs or is_in_rows and not gathers) or p.channels > 1 or v.align > 1 then return end
  if not known(p.taps) or p.taps > (gathers and MOST_STRIDED or MOST_WEIGHTED) then return end
  add("windows", { emit = gathers and v.ways == 1 and by_strided_loads or by_shuffles })
end
