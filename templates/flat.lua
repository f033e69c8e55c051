-- Small planes whose outputs lie where their inputs do: stride 1, and padding that keeps the width.
-- A few planes are then one run of memory, with no idle lanes. A tap is that run shifted, with the
-- identity in the lanes where it would come from another row or plane.
local axis = require "templates.lib.axis"
local ceil_div = require "templates.lib.ceil_div"
local divisors = require "templates.lib.divisors"
local edges = require "templates.lib.along_rows.edges"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local max_stages = require "templates.lib.along_rows.max_stages"
local memo = require "templates.lib.memo"
local rules = require "templates.lib.rules"
local shuffles_of = require "templates.lib.along_rows.shuffles"

local MOST_VECTORS = 52 -- In a run.
local MOST_LOADED_TAPS = 5 -- Beyond, doubling the reach by shuffles takes fewer operations.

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
      local vectors, is_whole = ceil_div(planes * area, v.lanes), planes * area % v.lanes == 0
      local turns = ceil_div(known(p.planes) or 1, planes)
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
    local shuffles, width = shuffles_of(v, reduction, false), v.lanes
    local channels = p.inner --[[@as integer]]
    local pitch = p.in_row --[[@as integer]]
    local length = variant.planes * p.in_layer --[[@as integer]]

    ---@param row Row
    ---@param a Axis
    ---@param unit integer From one position on the axis to the next.
    ---@param most_taps integer
    ---@return Row
    local function along(row, a, unit, most_taps)
      local may_grow = not reduction.is_sum and a.dilation == 1
      for _, offsets in ipairs(max_stages.both_ways(a, may_grow and most_taps or a.size)) do
        local result
        for _, offset in ipairs(offsets) do
          local moved = shuffles.shifted(row, offset * unit)
          local function tap(j)
            local function kept(lane)
              local i = j * width + lane
              if i >= length then return nil end
              local position = i // unit % a.input + offset
              return position >= 0 and position < a.input
            end
            return edges.masked(p, reduction, kept, function() return assert(moved.vector(j)) end)
          end
          result =
            shuffles.combined(result, offset == 0 and row or shuffles.row(0, length - 1, tap))
        end
        row = result
      end
      return row
    end

    local function weights_at(i)
      local down = axis.known_window(p, p.y, i // pitch % p.y.input --[[@as integer]])
      local across = axis.known_window(p, p.x, i % pitch // channels)
      return down.weight, across.weight
    end

    loops.steps(b, p, "planes", "plane", p.planes, variant.planes, function(first)
      local from = b:slice("from", b.input, first * p.in_layer, length)
      local to = b:slice("to", b.output, first * p.in_layer, length)
      local load = memo(function(i) return reduction.load(from, i, math.min(width, length - i)) end)
      local run = shuffles.row(0, length - 1, function(j) return load(j * width) end)
      function run.reread(i) return i >= 0 and i + width <= length and load(i) or nil end
      local pooled = along(along(run, p.y, pitch, MOST_LOADED_TAPS), p.x, channels, 3)
      for at = 0, length - 1, width do
        local function weights_of(lane) return weights_at(math.min(at + lane, length - 1)) end
        local divisor = divisors.listed(p, reduction, weights_of)
        local result = reduction.finish(assert(pooled.vector(at // width)), divisor)
        v:store(to, at, result, math.min(width, length - at))
      end
    end)
    return ("%d whole planes at a time, unrolled, as one run of vectors"):format(variant.planes)
  end,
}
