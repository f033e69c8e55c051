-- Small planes whose outputs lie where their inputs do: stride 1, and padding that keeps the width.
-- A few planes are then one run of memory, with no idle lanes. A tap is that run shifted, with the
-- identity in the lanes where it would come from another row or plane.
local axis = require "templates.lib.axis"
local edges = require "templates.lib.edges"
local in_parts = require "templates.lib.parts"
local lanes_of = require "templates.lib.lanes"
local memo = require "templates.lib.memo"
local rules = require "templates.lib.rules"

local MOST_VECTORS = 52 -- In a run.
local MOST_LOADED_TAPS = 5 -- Beyond, doubling the reach by shuffles takes fewer operations.

---@param a Axis
---@param is_sum boolean
---@param most_taps integer
---@return integer[][] stages The offsets that each combines. Together they make the window.
local function stages_of(a, is_sum, most_taps)
  local before = a.pad_before --[[@as integer]]
  local after = a.extent - 1 - before --[[@as integer]]
  local left, right = before, after
  if not is_sum and a.dilation == 1 and a.size > most_taps then
    left, right = math.min(before, most_taps // 2), math.min(after, most_taps // 2)
  end
  local stages = { {} }
  for offset = -left, right, a.dilation do
    table.insert(stages[1], offset)
  end
  -- A partial result outside the row is lost, so one inside must already reach the edge.
  while left < before or right < after do
    local back, on = math.min(before - left, left + 1), math.min(after - right, right + 1)
    local stage = { 0 }
    if back > 0 then table.insert(stage, -back) end
    if on > 0 then table.insert(stage, on) end
    stages[#stages + 1], left, right = stage, left + back, right + on
  end
  return stages
end

return template {
  rules = {
    rules.any_order,
    {
      id = "layout",
      need = "known(inner) && inner < lanes && ways == 1 && align == 1 && !scalable",
      why = "lanes run along the plane, in one vector of a known length that can start anywhere",
    },
    {
      id = "same-shape",
      need = "known(h * w * kh * kw) && known(dense) && dense && !deep && !binned"
        .. " && sh == 1 && sw == 1 && oh == h && ow == w && clipped",
      why = "every output must have the place of an input",
    },
    {
      id = "plane",
      need = "known(h * w) && h * w * inner <= lanes * "
        .. MOST_VECTORS
        .. " && w * inner % lanes != 0"
        .. " && max(kh, kw) <= 7 && unroll != window",
      why = "it unrolls planes, which pays only for small windows on rows that leave lanes idle",
    },
  },

  variants = function(p, v)
    local area = p.y.input * p.x.input * p.inner --[[@as integer]]
    local per_vector = 3 * (p.y.size + p.x.size) + 4 --[[@as integer]]
    local room = math.min(MOST_VECTORS, p.code_instructions // per_vector)
    local best, least_cost = 1, math.huge
    for planes = 1, math.min(room * v.lanes // area, known(p.planes) or 1) do
      local vectors, is_whole = axis.count(planes * area, v.lanes), planes * area % v.lanes == 0
      local turns = axis.count(known(p.planes) or 1, planes)
      local cost = turns * (vectors + (is_whole and 0.5 or 1.5))
      if cost < least_cost then
        best, least_cost = planes, cost
      end
    end
    return { { name = "by" .. best, planes = best } }
  end,

  emit = function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes")
    v:need "slide"
    local lanes, width = lanes_of(v, reduction, false), v.lanes
    local channels = p.inner --[[@as integer]]
    local pitch = p.in_row --[[@as integer]]
    local length = variant.planes * p.in_layer --[[@as integer]]

    ---@param row Row
    ---@param a Axis
    ---@param unit integer From one position on the axis to the next.
    ---@param most_taps integer
    ---@return Row
    local function along(row, a, unit, most_taps)
      for _, offsets in ipairs(stages_of(a, reduction.is_sum, most_taps)) do
        local result
        for _, offset in ipairs(offsets) do
          local moved = lanes.shifted(row, offset * unit)
          local function tap(j)
            local function kept(lane)
              local i = j * width + lane
              if i >= length then return nil end
              local position = i // unit % a.input + offset
              return position >= 0 and position < a.input
            end
            return edges.masked(p, reduction, kept, function() return assert(moved.vector(j)) end)
          end
          result = lanes.combined(result, offset == 0 and row or lanes.row(0, length - 1, tap))
        end
        row = result
      end
      return row
    end

    local function divisor_at(i)
      local down = axis.known_window(p, p.y, i // pitch % p.y.input --[[@as integer]])
      local across = axis.known_window(p, p.x, i % pitch // channels)
      return axis.divisor(p, down.weight, across.weight)
    end

    axis.steps(b, p, "planes", "plane", p.planes, variant.planes, function(first)
      local from = b:slice("from", b.input, first * p.in_layer, length)
      local to = b:slice("to", b.output, first * p.in_layer, length)
      local load = memo(function(i) return reduction.load(from, i, math.min(width, length - i)) end)
      local run = lanes.row(0, length - 1, function(j) return load(j * width) end)
      function run.reread(i) return i >= 0 and i + width <= length and load(i) or nil end
      local pooled = along(along(run, p.y, pitch, MOST_LOADED_TAPS), p.x, channels, 3)
      for at = 0, length - 1, width do
        local divisors = {}
        for lane = 1, reduction.is_sum and width or 0 do
          divisors[lane] = divisor_at(math.min(at + lane, length) - 1)
        end
        local result = reduction.finish(assert(pooled.vector(at // width)), divisors)
        v:store(to, at, result, math.min(width, length - at))
      end
    end)
    return ("%d whole planes at a time, unrolled, as one run of vectors"):format(variant.planes)
  end,
}
