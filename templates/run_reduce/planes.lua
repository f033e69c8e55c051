-- Windows that are each one run: whole planes, or whole rows of one.
local combine = require "templates.lib.combine"
local folding = require "templates.lib.rows.folding"
local in_order = require "templates.lib.ordered.in_order"
local search = require "templates.lib.ordered.search"
local util = require "templates.lib.util"
local walk = require "templates.lib.walk"

local MOST_UNROLLED_LOADS = 256
local MOST_FOLDED = 32 -- Each is a copy of the code for a run.
local MOST_STREAMS = 8 -- Each takes a register for its address.

---Each calls `fold` with what gives the vector of each run, for `count` runs from number `first`.
---@alias Reader fun(k: Kernel, from: Operand, count: integer, fold: Fold, first: Index)
---@alias Fold fun(vector_of: fun(run: integer): Value)

---Covers the runs with strips: unrolled if they are known and short, and else side by side.
---@param k Kernel
---@param from Operand
---@param count integer
---@param length Index
---@param fold Fold
local function in_strips(k, from, count, length, fold)
  local b, v, reduction, loader = k.b, k.v, k.reduction, k.reduction.narrow or k.v
  local function gather(run, group)
    local place = { run = run, channel = run * length }
    return combine.all(reduction, 1, #group, function(i)
      if loader ~= v then return k:load(from, place, k:own_groups(group[i])) end
      return k:keep_own(k:load(from, place, group[i]), group[i])
    end)
  end
  local vectors = known(length) and util.ceil_div(length, loader.lanes)
  local most = reduction.carry and 0 or v.is_scalable and 2 * count or MOST_UNROLLED_LOADS
  if vectors and vectors * count <= most then
    return b:strip("i", loader, length, { group = vectors, least_lanes = true }, function(group)
      fold(function(run) return gather(run, group) end)
    end)
  end
  local totals = {}
  for run = 0, count - 1 do
    totals[run] = b:accumulator("total", reduction.identity())
  end
  local how = { group = (count == 1 and 8 or 2) // (v.is_scalable and 2 or 1) }
  b:strip("i", loader, length, how, function(group)
    for run = 0, count - 1 do
      b:assign(totals[run], reduction.combine(totals[run], gather(run, group)))
    end
  end)
  fold(function(run) return totals[run] end)
end

---@type Reader
local function any_length(k, from, count, fold) in_strips(k, from, count, k.p.taps, fold) end

---Reads the runs as one, so that no load straddles cache lines. Neighbours share a vector.
---@type Reader
local function end_to_end(k, from, _, fold)
  local length, width = assert(known(k.p.taps)), k.v.lanes
  local load = util.memo(function(j) return k:load(from, { x = j * width }, {}) end)
  fold(function(run)
    local function own(j)
      local function kept(lane) return (j * width + lane) // length == run end
      return assert(k:mask(kept, function() return load(j) end))
    end
    return combine.all(k.reduction, run * length // width, ((run + 1) * length - 1) // width, own)
  end)
end

---Returns a load from a run, which may keep only the lanes from `first`, and before any `limit`.
---Each run starts from the one before, as a product costs more, and all share the mask.
---@param k Kernel
---@param from Operand
---@param first Index?
---@param limit? Index
---@return fun(run: integer, at: Index, is_masked?: boolean): Value
local function masked_loader(k, from, first, limit)
  local narrow, starts = k.reduction.narrow, { [0] = from }
  local function masked(value) return k:keep(value, first, limit, narrow) end
  local weights = narrow and k.v:has "add_weighted" and masked(narrow:splat(1, "one"))
  local function widen(value)
    return weights and k.v:add_weighted(value, weights, "groups") or k.v:add_groups(masked(value))
  end
  return function(run, at, is_masked)
    starts[run] = starts[run] or k:at("run" .. run, starts[run - 1], { x = k.p.taps })
    local lanes = { at = at, widen = narrow and (is_masked and widen or k:widening()) }
    local value = k:load(starts[run], { run = run }, lanes)
    return is_masked and not narrow and masked(value) or value
  end
end

---One loop serves several runs. The last vector of each steps back, and a sum masks what it shares.
---@type Reader
local function at_least_a_vector(k, from, count, fold)
  local b, length, width = k.b, k.p.taps, (k.reduction.narrow or k.v).lanes
  b:assume("plane", at_most(width, length), "it needs at least one whole vector")
  local shared = k.reduction.is_sum and b:let("shared", (width - 1) - (length - 1) % width) or nil
  local load, streams = masked_loader(k, from, shared), math.min(count, MOST_STREAMS)
  local totals_of = util.memo(function(group)
    local totals, first, last = {}, group * streams, (group + 1) * streams - 1
    for run = first, last do
      totals[run] = b:accumulator("total", load(run, length - width, true))
    end
    b:loop("i", 0, length - width, width, function(at)
      for run = first, last do
        b:assign(totals[run], k.reduction.combine(totals[run], load(run, at)))
      end
    end)
    return totals
  end)
  fold(function(run) return totals_of(run // streams)[run] end)
end

---One vector starts with its run, or near the end of the tensor ends with it.
---@type Reader
local function at_most_a_vector(k, _, count, fold, first)
  local length, total, width = k.p.taps, walk.runs(k.p).total, (k.reduction.narrow or k.v).lanes
  local has_room = at_most(2 * width, (total - count) * length)
  k.b:assume("plane", both(at_most(length, width), has_room), "it takes many planes of one vector")
  local is_late = util.one_if(less((total - first - (count - 1)) * length, width))
  local back = k.b:let("back", is_late * (width - length))
  local from = k:span("from", k.input, first * length - back, count * length + width)
  local load = masked_loader(k, from, back, back + length)
  fold(function(run) return load(run, 0, true) end)
end

---@type Emitter
local function emit(k, variant)
  local count, carry = variant.count, k.reduction.carry
  k:units(walk.runs(k.p), count, function(from, to, first)
    local function store(at, lanes, totals) k:store(to, { x = at }, { count = lanes }, totals) end
    local function fold(vector_of) k:fold(variant.by_totals, count, vector_of, store) end
    if not (carry and count == 1) then return variant.read(k, from, count, fold, first) end
    local function chunk(at, length)
      local sum
      in_strips(k, k:at("start", from, { x = at }), 1, length, function(vector_of)
        k:fold(variant.by_totals, 1, vector_of, function(_, _, total) sum = total end)
      end)
      return sum
    end
    store(0, 1, carry(chunk))
  end)
  return ("whole planes as runs of vectors, %d at a time"):format(count * k.v.ways)
end

---@type Emitter
local function emit_search(k)
  local p, find = k.p, search(k, in_order(k))
  k:units(walk.runs(p), 1, function(from, to, number)
    local result = find(from, { x = p.taps })
    k:store(to, {}, { count = 1 }, result.value)
    local base = (p.indices == "plane" and number % p.y.output or number) * p.taps
    k.v:store_indices(k.b.indices, number, assert(result.offset), 1, base, 0)
  end)
  return "whole planes as runs of vectors, which each lane searches in order"
end

---@type Variants
return function(p, v, add)
  if p.ordered then return add("plane_search", { emit = emit_search }) end
  if not known(p.taps) and v.align == 1 and v.ways == 1 and not v.is_scalable and p.may_tile then
    local count = math.min(v.lanes, MOST_FOLDED)
    add("plane_long", { emit = emit, read = at_least_a_vector, count = count })
    add("plane_short", { emit = emit, read = at_most_a_vector, count = count })
  end
  folding.groupings(p, v, math.min(v.lanes, MOST_FOLDED), function(name, count, by_totals)
    local variant = { emit = emit, read = any_length, count = count, by_totals = by_totals }
    add("plane_" .. name, variant)
    local taps = known(p.taps) or 0
    local straddles = taps > v.lanes and taps % v.lanes ~= 0 and taps <= MOST_UNROLLED_LOADS
    if straddles and count == v.lanes and v.ways == 1 and not (p.codes or v.is_scalable) then
      add("plane_joined", util.changed(variant, { read = end_to_end }))
    end
  end)
end
