-- Global pools of planes of an open size, with lanes along a plane. One loop serves several planes,
-- the mask for their ends is made once, and a vector's worth of them is folded together.
local divisors = require "templates.lib.divisors"
local folding = require "templates.lib.along_rows.folding"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local one_if = require "templates.lib.one_if"
local rules = require "templates.lib.rules"

local MOST_FOLDED = 32
local MOST_STREAMS = 8 -- Each takes a register for its address.

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    rules.whole_planes,
    rules.open_area,
    {
      id = "alignment",
      need = "align == 1 && store_align == 1 && ways == 1 && !scalable && unroll != window",
      why = "it folds many vectors of a known length, from any address",
    },
  },

  variants = function(_, v)
    if v.lanes > MOST_FOLDED then return {} end
    return { { name = "long" }, { name = "short", is_short = true } }
  end,

  emit = function(b, p, v, reduction, variant)
    local area, planes, count = p.taps, p.planes * p.y.output, v.lanes
    local loader = reduction.narrow or v
    local width, streams = loader.lanes, math.min(count, MOST_STREAMS)

    local function load(from, index)
      if loader == v then return reduction.load(from, index) end
      return v:add_groups(loader:load(from, index))
    end

    ---Returns a load of only the lanes from `first`, and before `limit` if that is given.
    ---@param first Index
    ---@param limit? Index
    ---@return fun(from: Pointer, index: Index): Value
    local function masked_load(first, limit)
      local function masked(value)
        if limit then value = loader:first(value, reduction.identity(loader), limit, "inside") end
        return loader:first(reduction.identity(loader), value, first, "own")
      end
      if loader == v then
        return function(from, index) return masked(reduction.load(from, index)) end
      elseif not v:has "add_weighted" then
        return function(from, index) return v:add_groups(masked(loader:load(from, index))) end
      end
      local weights = masked(loader:splat(1, "one"))
      return function(from, index) return v:add_weighted(loader:load(from, index), weights) end
    end

    ---Returns the start of each plane. Each follows from the one before, as a product costs more.
    ---@param from Pointer
    ---@return fun(i: integer): Pointer
    local function starts(from)
      local start
      start = memo(function(i) return i == 0 and from or b:at("plane" .. i, start(i - 1), area) end)
      return start
    end

    ---A plane's last vector steps back, and the lanes that it then shares are masked.
    local function long_planes(first)
      local start, last = starts(b:slice("from", b.input, first * area, count * area)), area - width
      local load_last = masked_load(b:let("shared", (width - 1) - (area - 1) % width))
      if not reduction.is_sum then load_last = load end
      local group = memo(function(g)
        local sums = {}
        for i = g * streams, (g + 1) * streams - 1 do
          sums[i] = b:accumulator("total", load_last(start(i), last))
        end
        b:loop("i", 0, last, width, function(at)
          for i = g * streams, (g + 1) * streams - 1 do
            b:assign(sums[i], reduction.combine(sums[i], load(start(i), at)))
          end
        end)
        return sums
      end)
      return function(i) return group(i // streams)[i] end
    end

    ---A vector starts with its plane, or near the end of the tensor ends with it.
    local function short_planes(first)
      local is_late = one_if(less((planes - first - (count - 1)) * area, width))
      local back = b:let("back", is_late * (width - area))
      local start = starts(b:slice("from", b.input, first * area - back, count * area + width))
      local load_own = masked_load(back, back + area)
      return function(i) return load_own(start(i), 0) end
    end

    if variant.is_short then
      local has_room = at_most(2 * width, (planes - count) * area)
      b:assume("plane", both(at_most(area, width), has_room), "it takes many planes of one vector")
    else
      b:assume("plane", at_most(width, area), "it needs at least one whole vector")
    end
    loops.steps(b, p, in_parts.direction(p), "plane", planes, count, function(first)
      local to = b:slice("to", b.output, first, count)
      local vector_of = (variant.is_short and short_planes or long_planes)(first)
      folding.reduce(
        v,
        reduction,
        variant,
        count,
        vector_of,
        function(_, _, value) v:store(to, 0, reduction.finish(value, divisors.whole(p))) end
      )
    end)
    return ("whole planes as runs of vectors, %d at a time"):format(count)
  end,
}
