-- Windows that are runs of a few elements, and follow each other. The whole tensor is then one row,
-- pooled with a stride of one window, so that each load serves several.
local axis = require "templates.lib.axis"
local combine = require "templates.lib.combine"
local util = require "templates.lib.util"
local walk = require "templates.lib.walk"

local MOST_SHUFFLED, MOST_WEIGHTED, MOST_STRIDED = 9, 12, 64 -- Taps.
local MOST_LOADS = 64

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

---@param k Kernel
---@param from Operand
---@param length integer
---@return Row
local function whole_vectors(k, from, length)
  local shuffles, width = k:shuffles(false), k.v.lanes
  local function load(at, widen) return k:load(from, { x = at }, { widen = widen }) end
  local function pair_sums(j) return load(2 * j * width, k:widening()) end
  local row = shuffles.row(0, length - 1, function(j) return load(j * width) end)
  row.pairs = k.reduction.paired and shuffles.row(0, row.last // 2, pair_sums)
  return row
end

---@type Emitter
local function by_shuffles(k)
  local taps, shuffles, width = assert(known(k.p.taps)), k:shuffles(false), k.v.lanes
  local is_weighted = k.reduction.paired ~= nil
    and k.v:has "add_weighted"
    and taps & (taps - 1) ~= 0
  k.b:assume("window", taps <= MOST_SHUFFLED or is_weighted, "its shuffles take up to 9 taps")
  local each = is_weighted and (taps < 6 and 2 or 4) or taps -- Lanes of a window.
  k:units(walk.runs(k.p), width, function(from, to)
    local function segments(j) return in_segments(k, from, j * width // each * taps, 2 * each) end
    local row = is_weighted and shuffles.row(0, width * each - 1, segments)
      or whole_vectors(k, from, width * each)
    k:store(to, {}, {}, assert(shuffles.pool(row, 0, each, 1, each, width).vector(0)))
  end)
  return ("%d whole windows at a time, unrolled, as one row"):format(width * k.v.ways)
end

---Windows of several rows: that one row is pooled across, and permutes then pick each of theirs.
---@type Emitter
local function across_then_down(k, variant)
  local p, shuffles, width, rows = k.p, k:shuffles(false), k.v.lanes, variant.rows
  local tall, wide = assert(known(p.y.size)), assert(known(p.x.size))
  local length, total = assert(known(p.x.output)), p.planes * p.y.output
  local units = { name = "row", total = total, taken = p.taps * length, given = length }
  k:units(units, rows, function(from, to)
    local count, result = rows * length, nil
    local row = whole_vectors(k, from, count * tall * wide)
    local across = shuffles.pool(row, 0, wide, 1, wide, count * tall)
    for ky = 0, tall - 1 do
      local function place(i) return (i // length * tall + ky) * length + i % length end
      result = shuffles.combined(result, shuffles.picked(across, place, count))
    end
    for at = 0, count - 1, width do
      k:store(to, { x = at }, {}, assert(result.vector(at // width)))
    end
  end)
  return ("%d rows of outputs at a time, unrolled, from one row of whole vectors"):format(rows)
end

---Takes so many rows of outputs at a time that they fill whole vectors.
---@type Variants
local function tall_variant(p, v, add)
  if not (v:has "permute_two" and p.may_tile and v.ways * v.align * p.channels == 1) then return end
  if not (axis.is_partitioned(p.y) and axis.is_partitioned(p.x)) then return end
  local rows = v.lanes // util.gcd(p.x.output, v.lanes)
  local fits = rows * p.x.output * p.taps <= MOST_LOADS * v.lanes
  if fits and min(rows, min(p.y.size, p.x.output)) > 1 then
    add("windows_tall_by" .. rows, { emit = across_then_down, rows = rows })
  end
end

---@type Variants
return function(p, v, add)
  tall_variant(p, v, add)
  local is_in_rows = p.y.size * p.y.stride == 1 and not axis.clips(p.y) and axis.is_partitioned(p.x)
  local gathers = v:has "shift_in"
  if not (p.has_runs or is_in_rows and not gathers) or p.channels > 1 or v.align > 1 then return end
  if not known(p.taps) or p.taps > (gathers and MOST_STRIDED or MOST_WEIGHTED) then return end
  add("windows", { emit = gathers and v.ways == 1 and by_strided_loads or by_shuffles })
end
