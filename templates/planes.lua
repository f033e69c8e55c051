-- Windows that cover a whole plane: each plane is one run of memory, summed in vectors. Several
-- planes are then folded together, so that one vector ends up with a result in each lane.
-- A window of whole rows counts as a plane.
local ceil_div = require "templates.lib.ceil_div"
local divisors = require "templates.lib.divisors"
local folding = require "templates.lib.along_rows.folding"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"
local search = require "templates.lib.ordered.search"
local taps = require "templates.lib.taps"

local MOST_UNROLLED_LOADS = 256

return template {
  rules = {
    {
      id = "order",
      when = "ordered",
      need = "(indices == plane || indices == tensor) && ways == 1 && align == 1",
      why = "it can search only for row-major indices, one plane at a time",
    },
    rules.along_rows,
    rules.whole_planes,
    {
      id = "alignment",
      need = "taps % align == 0 && store_align == 1",
      why = "every plane must start at an aligned address, and results go anywhere",
    },
  },

  variants = function(p, v)
    if p.ordered then return { { name = "search" } } end
    return folding.groupings(p, v, v.lanes <= 16 and v.lanes or 1)
  end,

  emit = function(b, p, v, reduction, variant)
    if p.ordered then return search.planes(b, p, v, reduction, variant) end
    local planes, area = variant.size, p.taps
    local loader = reduction.narrow or v

    ---Reduces the parts of one plane to a vector.
    local function gather(from, plane, parts)
      return taps.tree(v, reduction, 1, #parts, function(i)
        local part = parts[i]
        local index = plane * area + part.at
        if loader == v then
          return folding.masked(v, reduction, reduction.load(from, index, part.count), part)
        end
        return folding.grouped(v, reduction, loader:load(from, index, part.count), part)
      end)
    end

    local function store(to, vector_of)
      local divisor = divisors.whole(p)
      folding.reduce(v, reduction, variant, planes, vector_of, function(first, count, value)
        local result = reduction.finish(value, divisor)
        v:store(to, first, result, count)
      end)
    end

    local vectors = known(area) and ceil_div(area, loader.lanes)
    local is_unrolled = vectors
      and vectors * planes <= (v.is_scalable and 2 * planes or MOST_UNROLLED_LOADS)
    loops.steps(
      b,
      p,
      in_parts.direction(p),
      "plane",
      p.planes * p.y.output,
      planes * v.ways,
      function(first)
        local from = b:slice("from", b.input, first * area, planes * area)
        local to = b:slice("to", b.output, first, planes)
        if is_unrolled then
          return b:strip("i", loader, area, { group = vectors, least_lanes = true }, function(parts)
            store(to, function(plane) return gather(from, plane, parts) end)
          end)
        end
        local sums = {}
        for plane = 0, planes - 1 do
          sums[plane] = b:accumulator("total", reduction.identity())
        end
        b:strip(
          "i",
          loader,
          area,
          { group = (planes == 1 and 8 or 2) // (v.is_scalable and 2 or 1) },
          function(parts)
            for plane = 0, planes - 1 do
              b:assign(sums[plane], reduction.combine(sums[plane], gather(from, plane, parts)))
            end
          end
        )
        store(to, function(plane) return sums[plane] end)
      end
    )
    return ("whole planes as runs of vectors, %d at a time%s"):format(
      planes * v.ways,
      is_unrolled and ", each unrolled" or ""
    )
  end,
}
