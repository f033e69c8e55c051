-- Small planes whose outputs lie where their inputs do: stride 1, and padding that keeps the size.
-- A few planes are then one run. A tap is that run shifted, with the identity in the lanes where it
-- would come from another row or plane. For a maximum, a permute can clamp it to the edge instead.
local axis = require "templates.lib.axis"
local max_stages = require "templates.lib.rows.max_stages"
local util = require "templates.lib.util"

local MOST_VECTORS = 52 -- In a run.
local MOST_CLAMPED_VECTORS = 13 -- Each tap of each has a constant of its own.
local MOST_TAPS = 7
local MOST_LOADED_TAPS = 5 -- Beyond, doubling the reach by shuffles takes fewer operations.

---@type Emitter
local function emit(k, variant)
  k.v:need "slide"
  local p, shuffles, width = k.p, k:shuffles(false), k.v.lanes
  local pitch, area, length = k.input.row, k.input.layer, variant.planes * k.input.layer
  local held = variant.held or width -- The elements in each vector.
  local function lane_of(at) return at // held * width + at % held end

  ---The tap at `offset` along an axis, with the identity where it is outside.
  local function masked(row, a, unit, offset)
    local moved = shuffles.shifted(row, offset * unit)
    return shuffles.row(0, length - 1, function(j)
      local function kept(lane)
        if j * width + lane >= length then return nil end
        local position = (j * width + lane) // unit % a.input + offset
        return position >= 0 and position < a.input
      end
      return k:mask(kept, function() return assert(moved.vector(j)) end)
    end)
  end

  ---The same, with the nearest element inside.
  local function clamped(row, a, unit, offset)
    local function source(at)
      local position = at // unit % a.input
      return at + (min(max(position + offset, 0), a.input - 1) - position) * unit
    end
    local picked = shuffles.picked(row, function(i)
      local at = i // width * held + i % width
      return i % width >= held or at >= length or lane_of(source(at))
    end, row.last + 1)
    if not (row.reread and variant.held and unit == pitch) then return picked end
    return shuffles.row(0, row.last, function(j)
      local first, last = j * held, math.min((j + 1) * held, length) - 1
      local is_inside = source(first) - first == offset * unit
        and source(last) - last == offset * unit
      return is_inside and row.reread(first + offset * unit) or picked.vector(j)
    end)
  end

  ---Pools along one axis, whose positions lie `unit` apart.
  local function along(row, a, unit, most_taps)
    local may_grow, clamps = not k.reduction.is_sum and a.dilation == 1, variant.clamps
    local first_taps = clamps and 3 or may_grow and most_taps or a.size
    local tap = clamps and clamped or masked
    for _, offsets in ipairs(max_stages.both_ways(a, first_taps, clamps)) do
      local result
      for _, offset in ipairs(offsets) do
        result = shuffles.combined(result, offset == 0 and row or tap(row, a, unit, offset))
      end
      row = result
    end
    return row
  end

  local planes = { name = "plane", total = p.planes, taken = area, given = area, divide = "planes" }
  k:units(planes, variant.planes, function(from, to)
    local function read(i) return k:load(from, { x = i }, { count = min(width, length - i) }) end
    local load = util.memo(read)
    local run = shuffles.row(0, lane_of(length - 1), function(j) return load(j * held) end)
    function run.reread(i) return i >= 0 and i + width <= length and load(i) or nil end
    local pooled = along(along(run, p.y, pitch, MOST_LOADED_TAPS), p.x, p.channels, 3)
    for at = 0, length - 1, held do
      local count = math.min(held, length - at)
      local function weights(a, unit)
        local function of(i) return axis.known_taps(p, a, (at + i) // unit % a.input).weight end
        return k:per_lane(count, of)
      end
      local both_ways = { y = weights(p.y, pitch), x = weights(p.x, p.channels) }
      k:store(
        to,
        { x = at },
        { count = count, spare = width },
        assert(pooled.vector(at // held)),
        both_ways
      )
    end
  end)
  return ("%d whole planes at a time, unrolled, as one run of vectors"):format(variant.planes)
end

---@type Variants
return function(p, v, add)
  local y, x, area, total = p.y, p.x, known(p.in_layer), known(p.planes) or 1
  if not area or v.is_scalable or v.ways > 1 or v.align > 1 or not p.may_tile then return end
  local keeps_size = y.stride * x.stride == 1 and y.output == y.input and x.output == x.input
  local is_small = area <= MOST_VECTORS * v.lanes
  local leaves_idle, clips = p.in_row % v.lanes ~= 0, axis.clips(y) or axis.clips(x)
  if not (keeps_size and is_small and leaves_idle and clips) then return end
  local function offer(name, room, clamps)
    local best, least_cost = 1, math.huge
    for planes = 1, min(room * v.lanes // area, total) do
      local vectors = util.ceil_div(planes * area, v.lanes)
        + (planes * area % v.lanes == 0 and 0.5 or 1.5)
      if util.ceil_div(total, planes) * vectors < least_cost then
        best, least_cost = planes, util.ceil_div(total, planes) * vectors
      end
    end
    add(name .. best, { emit = emit, planes = best, clamps = clamps })
  end
  if max(y.size, x.size) <= MOST_TAPS then
    offer("shifted_by", min(MOST_VECTORS, p.code_instructions // (3 * (y.size + x.size) + 4)))
  end
  local may_clamp = p.op == "max" and y.dilation * x.dilation == 1 and v:has "permute_two"
  if may_clamp and area <= 2 * MOST_CLAMPED_VECTORS * v.lanes then
    offer("shifted_clamped_by", MOST_CLAMPED_VECTORS, true)
    -- With whole rows in each vector, a shift along them permutes only one, always alike.
    local held = v.lanes // p.in_row * p.in_row
    if held > p.in_row then
      add("shifted_clamped_rows", { emit = emit, planes = 1, clamps = true, held = held })
    end
  end
end
