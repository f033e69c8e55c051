-- Windows that cover planes of a few elements. The planes follow each other, so the whole tensor
-- is one row, pooled with a stride of one plane: each load then serves several planes.
local axis = require "templates.lib.axis"
local lanes_of = require "templates.lib.lanes"
local rules = require "templates.lib.rules"

return template {
  rules = {
    rules.along_rows,
    rules.whole_planes,
    {
      id = "plane",
      need = "known(taps) && taps <= 8 && align == 1 && !scalable",
      why = "it pays only for planes of a few elements, and starts at any of them",
    },
  },

  emit = function(b, p, v, reduction)
    local lanes, width = lanes_of(v, reduction, false), v.lanes
    local area = p.taps --[[@as integer]]
    axis.steps(b, "plane", p.planes * p.y.output, width * v.ways, function(first)
      local from = b:slice("from", b.input, first * area, width * area)
      local to = b:slice("to", b.output, first, width)
      local row = lanes.row(0, width * area - 1, function(j) return v:load(from, j * width) end)
      local narrow = reduction.is_sum and v.narrow
      if narrow and narrow.lanes == 2 * width then
        local function pair_sums(j) return v:add_groups(narrow:load(from, j * narrow.lanes)) end
        row.pairs = lanes.row(0, width * area // 2 - 1, pair_sums)
      end
      local totals = assert(lanes.pool(row, 0, area, 1, area, width).vector(0))
      v:store(to, 0, reduction.finish(totals, axis.divisor(p, p.y.size, p.x.size)))
    end)
    return ("%d whole planes at a time, unrolled, as one row"):format(width * v.ways)
  end,
}
