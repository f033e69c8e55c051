-- Taps from shuffles, on rows of any length. A load may run on into the next row, and a store into
-- outputs that are written later, so only the tensor's last rows need partial vectors.
local axis = require "templates.lib.axis"
local overrun = require "templates.lib.edges.overrun"
local tiling = require "templates.lib.tiling"
local util = require "templates.lib.util"

local MOST_SHORT_VECTORS = 4 -- Of a row that is held whole.
local MOST_TALL_TAPS = 7
local MOST_LOADS = 128 -- For one tile.

---A block whose rows are clipped is one of the last, and touches nothing past their ends.
---@type BlockPooler
local function pool(k, block)
  local b, x, width, narrow = k.b, k.p.x, k.v.lanes, k.reduction.paired
  local across = block.across --[[@as OverrunTile]]
  local shuffles, is_last = k:shuffles(axis.clips(x)), block.down.taps ~= nil

  ---How many lanes of each vector of `step` lie inside the row; nil if it cannot matter.
  local function real_counts(step)
    return util.memo(function(j)
      local last = is_last and (j + 1) * step or math.min((j + 1) * step, across.inputs)
      if last <= across.real or not (is_last or x.clips_after) then return nil end
      return b:let("real" .. j, min(max(x.input - across.input - j * step, 0), step))
    end)
  end
  local real, real_pairs = real_counts(width), real_counts(2 * width)
  local count, size = (across.inputs - 1) // width + 1, assert(known(x.size))
  for j = 0, is_last and count - 1 or -1 do
    real(j)
  end

  local plain = k:reduce_down(block, function(from, y, column)
    local at = (column - 1) * width
    if not is_last then return k:load(from, { y = y, x = at }, {}) end
    return k:load(from, { x = min(at, x.input - across.input) }, { count = real(column - 1) })
  end, { columns = count, is_rare = true })
  local function pair_sums(from, y, j)
    local function widen(value) return k.v:add_groups(k:keep(value, nil, real_pairs(j), narrow)) end
    return k:load(from, { y = y, x = 2 * j * width }, { widen = widen })
  end
  local paired = narrow and not is_last and k:reduce_down(block, pair_sums)

  local with_weights = overrun.weights(k, across, is_last)
  for r, rows in ipairs(block.down.windows) do
    local function inside(j) return k:keep(plain(r, j + 1), nil, x.clips_after and real(j)) end
    local row, totals = shuffles.row(0, across.inputs - 1, inside), {}
    row.pairs = paired and shuffles.row(0, row.last // 2, function(j) return paired(r, j) end)
    local pooled = shuffles.pool(row, across.origin, size, x.dilation, x.stride, across.outputs)
    for j = 0, (across.outputs - 1) // width do
      totals[j] = pooled.vector(j) or k.reduction.identity()
    end
    with_weights(rows.weight, function(weights_of)
      for j = 0, #totals do
        ---@type Index, Index
        local at, lanes = j * width, math.min(width, across.outputs - j * width)
        if is_last then
          at = b:let("first" .. j, min(at, x.output - across.output))
          lanes = b:let("count" .. j, min(x.output - across.output - at, lanes))
        end
        k:store(block.to, { y = rows.output, x = at }, { count = lanes }, totals[j], weights_of(j))
      end
    end)
  end
end

---@type Variants
return function(p, v, add)
  local y = p.y
  if not (tiling.can_clamp(p) and axis.can_unroll(y)) or p.channels > 1 then return end
  if p.has_gaps or v.is_scalable or v.align > 1 or v.store_align > 1 then return end
  local function tiles(name, height, vectors, across)
    height, across.edges = axis.fitted(y, height), "overrun"
    if axis.reach(y, height) * vectors > MOST_LOADS then height = 1 end
    local down = { edges = "clamp", size = height }
    local variant = { down = down, across = across, rows = overrun.rows, pool = pool }
    variant.taps = "shuffles of whole vectors"
    add("overrun_" .. height .. name, variant)
  end
  tiles("x1", 1, 1, { size = v.lanes })
  if not p.may_tile then return end
  if not v.has_wider and v.ways == 1 then -- It holds four copies of its tile.
    local height = y.stride == 1 and y.size <= MOST_TALL_TAPS and 4 or 2
    tiles("x2", y.stride < y.extent and height or 1, 2 * p.x.stride + 1, { size = 2 * v.lanes })
  end
  for vectors = 1, MOST_SHORT_VECTORS do
    local height = y.size > 4 and y.stride > 1 and 1 or y.stride > 1 and vectors > 1 and 2 or 4
    tiles("_short" .. vectors, height, vectors, { longest = vectors * v.lanes })
  end
end
