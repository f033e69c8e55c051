-- Windows that cover planes of a few elements. The planes follow each other, so the whole tensor
-- is one row, pooled with a stride of one plane: each load then serves several planes.
local axis = require "templates.lib.axis"
local lanes_of = require "templates.lib.lanes"
local in_parts = require "templates.lib.parts"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param area integer
---@return string
local function by_strided_loads(b, p, v, reduction, area)
  in_parts.require(b, p)
  b:strip("plane", v, p.planes * p.y.output * p.x.output, {}, function(parts)
    local part = parts[1]
    local from = b:at("from", b.input, part.at * area)
    local function tap(k) return reduction.load_every(from, k, part.count, area, k, "x" .. k) end
    local total = taps.tree(v, reduction, 0, area - 1, tap)
    local result = reduction.finish(total, axis.divisor(p, p.y.size, p.x.size))
    v:store(b.output, part.at, result, part.count)
  end)
  return "a plane in each lane, with an unrolled strided load for each of its elements"
end

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    {
      id = "whole-plane",
      need = "known(whole && dense) && dense && (whole || known(w * kh * kw) && !deep && !binned"
        .. " && !clipped && kh * sh == 1 && kw == sw && ew == kw && ow * kw == w)",
      why = "the windows must be consecutive runs of memory",
    },
    {
      id = "plane",
      need = "known(taps) && taps <= 8 + 56 * masks && align == 1",
      why = "it pays only for planes of a few elements, and starts at any of them",
    },
  },

  emit = function(b, p, v, reduction)
    local area = p.taps --[[@as integer]]
    if v:has "shift_in" then return by_strided_loads(b, p, v, reduction, area) end
    b:assume("plane", area <= 8, "shuffles pay only for planes of up to 8 elements")
    local lanes, width = lanes_of(v, reduction, false), v.lanes
    axis.steps(
      b,
      p,
      in_parts.direction(p),
      "plane",
      p.planes * p.y.output * p.x.output,
      width * v.ways,
      function(first)
        local from = b:slice("from", b.input, first * area, width * area)
        local to = b:slice("to", b.output, first, width)
        local row = lanes.row(
          0,
          width * area - 1,
          function(j) return reduction.load(from, j * width) end
        )
        local narrow = reduction.narrow
        if narrow and narrow.lanes == 2 * width then
          local function pair_sums(j) return v:add_groups(narrow:load(from, j * narrow.lanes)) end
          row.pairs = lanes.row(0, width * area // 2 - 1, pair_sums)
        end
        local totals = assert(lanes.pool(row, 0, area, 1, area, width).vector(0))
        v:store(to, 0, reduction.finish(totals, axis.divisor(p, p.y.size, p.x.size)))
      end
    )
    return ("%d whole planes at a time, unrolled, as one row"):format(width * v.ways)
  end,
}
