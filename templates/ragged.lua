-- Lanes along rows of an open length, in whole vectors. A load may run on into the next row, and a
-- store into outputs that are written later, so only the tensor's last rows need partial accesses.
local axis = require "templates.lib.axis"
local ceil_div = require "templates.lib.ceil_div"
local distinct = require "templates.lib.distinct"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local one_if = require "templates.lib.one_if"
local open_tile = require "templates.lib.open_planes.open_tile"
local row_spans = require "templates.lib.open_planes.row_spans"
local rules = require "templates.lib.rules"
local shuffles_of = require "templates.lib.along_rows.shuffles"
local span_divisors = require "templates.lib.open_planes.span_divisors"

local MOST_SHORT_VECTORS = 4 -- Of a row that is held whole.
local MOST_TALL_TAPS = 7
local MOST_LOADS = 128 -- For one tile.

---@param p Pool
---@param v Vector
---@return table[]
local function variants_of(p, v)
  local variants, y = {}, p.y
  local function add(name, height, vectors, shape)
    height = math.min(height, known(y.output) or height)
    if p.unroll == "window" then height = 1 end
    if height > 1 and axis.reach(y, height) * vectors > MOST_LOADS then height = 1 end
    shape.name, shape.height = height .. name, height
    variants[#variants + 1] = shape
  end
  add("x1", 1, 1, { width = 1 })
  if p.unroll == "window" then return variants end
  local overlaps = y.stride < y.extent
  if v.ways == 1 then
    -- It holds four copies of its tile.
    local height = not overlaps and 1 or y.stride == 1 and y.size <= MOST_TALL_TAPS and 4 or 2
    add("x2", height, 2 * p.x.stride + 1, { width = 2 })
  end
  for vectors = 1, MOST_SHORT_VECTORS do
    local height = y.size > 4 and y.stride > 1 and 1 or y.stride > 1 and vectors > 1 and 2 or 4
    add("_short" .. vectors, height, vectors, { short = vectors })
  end
  return distinct(variants)
end

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    rules.modest_window,
    rules.open_plane,
    { id = "pitch", need = "known(dense) && dense", why = "rows must follow each other" },
    {
      id = "alignment",
      need = "align == 1 && store_align == 1 && !scalable",
      why = "it shuffles vectors of a known length, from any address",
    },
  },

  variants = variants_of,

  emit = function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes")
    local y, x, width, height = p.y, p.x, v.lanes, variant.height
    local spans = row_spans(b, p, v, variant)
    local shuffles = shuffles_of(v, reduction, axis.clips(x))
    local narrow = reduction.paired
    loops.assume_step(b, y.output, height, "rows")

    ---How many of `count` elements from `at` in the span lie inside the row.
    ---@param span Span
    ---@param at integer
    ---@param count integer
    ---@return Index
    local function real_count(span, at, count)
      if at + count <= span.real then return count end
      return b:let("real", min(max(x.input - span.input - at, 0), count))
    end

    ---Pools a row that is reduced down, and stores it.
    ---@param span Span
    ---@param row Row
    ---@param down Index
    ---@param finish function From `span_divisors`.
    ---@param store fun(at: integer, result: Value, count: integer)
    local function across(span, row, down, finish, store)
      local size = x.size --[[@as integer]]
      local pooled = shuffles.pool(row, -span.pad, size, x.dilation, x.stride, span.outputs)
      local values = {}
      for j = 1, ceil_div(span.outputs, width) do
        values[j] = pooled.vector(j - 1) or reduction.identity()
      end
      finish(
        values,
        down,
        function(j, result) store(j * width, result, math.min(width, span.outputs - j * width)) end
      )
    end

    ---@param oy Index
    ---@param input Pointer
    ---@param output Pointer
    local function tile(oy, input, output)
      local down = open_tile.rows(b, p, reduction, y, oy, height, input, output)
      spans.fastest(function(span)
        ---Reduces down the vectors of `loader`, which `load` turns into those of `v`.
        local function columns(loader, load)
          return memo(function(j)
            local at = j * loader.lanes
            local is_cut = x.clips_after and math.min(at + loader.lanes, span.inputs) > span.real
            local real = is_cut and real_count(span, at, loader.lanes)
            local function tap(i) return load(down.at[i], span.input + at, real, "x" .. i) end
            local reduced = down.reduce(width, tap)
            if not real or loader ~= v then return reduced end
            return function(r) return v:first(reduced(r), reduction.identity(), real, "inside") end
          end)
        end
        local function load(from, index, _, name) return reduction.load(from, index, nil, name) end
        local plain = columns(v, load)
        local paired = narrow
          and columns(narrow, function(from, index, real, name)
            local value = narrow:load(from, index, nil, name)
            if real then value = narrow:first(value, reduction.identity(narrow), real, "inside") end
            return v:add_groups(value)
          end)

        local finish = span_divisors(b, p, v, reduction, span)
        for r, window in ipairs(down.windows) do
          local row = shuffles.row(0, span.inputs - 1, function(j) return plain(j)(r) end)
          if paired then
            row.pairs = shuffles.row(0, (span.inputs - 1) // 2, function(j) return paired(j)(r) end)
          end
          across(
            span,
            row,
            window.weight,
            finish,
            function(at, result, count) v:store(down.to[r], span.output + at, result, count) end
          )
        end
      end)
    end

    ---One row, which touches nothing past its ends.
    ---@param oy Index
    ---@param input Pointer
    ---@param output Pointer
    local function careful_row(oy, input, output)
      local rows = axis.taps(b, p, y, oy)
      local to = b:at("to", output, oy * p.out_row)
      spans.smallest(function(span)
        local totals, reals = {}, {}
        for j = 0, (span.inputs - 1) // width do
          reals[j] = real_count(span, j * width, width)
          totals[j] = b:accumulator("total", reduction.identity())
        end
        b:loop("ky", 0, rows.count, 1, function(ky)
          local from = b:at("from", input, (rows.first + ky * y.dilation) * p.in_row)
          for j = 0, #totals do
            local value = reduction.load(from, min(span.input + j * width, x.input), reals[j])
            b:assign(totals[j], reduction.combine(totals[j], value))
          end
        end)
        local row = shuffles.row(0, span.inputs - 1, function(j)
          if not x.clips_after or reals[j] == width then return totals[j] end
          return v:first(totals[j], reduction.identity(), reals[j], "inside")
        end)
        local finish = span_divisors(b, p, v, reduction, span, true)
        across(span, row, rows.weight, finish, function(at, result, count)
          local first = b:let("first", min(span.output + at, x.output))
          v:store(to, first, result, b:let("count", min(x.output - first, count)))
        end)
      end)
    end

    -- Each way takes a run of planes. The runs overlap if they must.
    local first_plane, planes = in_parts.range(b, p, p.planes)
    local apart = b:let("apart", planes // v.ways)
    local each = b:let("each", planes - (v.ways - 1) * apart)
    local source = b:slice("source", b.input, first_plane * p.in_layer, apart * p.in_layer)
    local result = b:slice("result", b.output, first_plane * p.out_layer, apart * p.out_layer)

    -- From where a span starts, its loads may pass so many whole rows, and its stores so many.
    local step = narrow and narrow.lanes or width
    local loaded = ceil_div(spans.inputs, step) * step
    local skew = variant.short and 0 or 1
    local read, spilt = (loaded - 1) // x.input + skew, (spans.outputs - 1) // x.output + skew
    local unsafe = b:let("unsafe", max(read * axis.sharing_last(p, y), spilt))

    ---Runs `body` on each plane from `first`, with the number of its rows that tiles can take.
    local function each_plane(first, body)
      b:loop("plane", first, each, 1, function(plane)
        local left = each - plane
        local input = b:slice("input", source, plane * p.in_layer, left * p.in_layer)
        local output = b:slice("output", result, plane * p.out_layer, left * p.out_layer)
        local safe = b:let("safe", min(left * y.output - unsafe, y.output))
        body(input, output, b:let("tiled", safe * one_if(at_most(height, safe))))
      end)
    end
    each_plane(0, function(input, output, tiled)
      b:loop(
        "next",
        0,
        tiled,
        height,
        function(next_row)
          tile(
            height == 1 and next_row or b:let("oy", min(next_row, tiled - height)),
            input,
            output
          )
        end
      )
    end)
    each_plane(max(each - unsafe, 0), function(input, output, tiled)
      b:loop("oy", tiled, y.output, 1, function(oy) careful_row(oy, input, output) end)
    end)
    local size = ("%dx%d outputs"):format(height, spans.outputs)
    if v.ways > 1 then size = ("%s of %d planes"):format(size, v.ways) end
    return "whole vectors along the rows, in tiles of " .. size .. " with the windows unrolled"
  end,
}
