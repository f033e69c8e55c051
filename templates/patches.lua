-- Tiles of output pixels on a plane of an open size, with lanes across channels. Overlapping
-- windows share their loads and partial results, and the borders run the same unrolled code.
local axis = require "templates.lib.axis"
local distinct = require "templates.lib.distinct"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local one_if = require "templates.lib.one_if"
local open_tile = require "templates.lib.open_planes.open_tile"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local MOST_LOADS = 256 -- For one tile.
local SHORT_VECTOR_BYTES = 16 -- A longer one is worth running on only if it is half full.
local FEW_VECTORS = 2 -- Of channels. So few do not repay finding a tile's taps.

---@param p Pool
---@param v Vector
---@return table[]
local function variants_of(p, v)
  local variants = {}
  local function add(height, width, walk)
    height = math.min(height, known(p.y.output) or height)
    width = math.min(width, known(p.x.output) or width)
    if axis.reach(p.y, height) * axis.reach(p.x, width) > MOST_LOADS then return end
    local name = ("%dx%d%s"):format(height, width, walk and "_" .. walk or "")
    variants[#variants + 1] = { name = name, height = height, width = width, walk = walk }
  end
  local overlaps, slides = p.y.stride < p.y.extent, p.y.stride == 1 and p.y.size > 1
  add(1, 1)
  add(overlaps and 2 or 1, overlaps and 2 or 4)
  if slides then add(4, 4) end
  if not v.is_scalable then
    add(1, overlaps and 2 or 4, "few")
    if not v.masks then add(1, overlaps and 2 or 4, "short") end
  end
  return distinct(variants)
end

return template {
  rules = {
    rules.any_order,
    rules.modest_window,
    rules.several_windows,
    rules.open_plane,
    rules.aligned_channels,
    rules.unrolled_channels,
  },

  variants = variants_of,

  emit = function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y", "x")
    local y, x, height, width = p.y, p.x, variant.height, variant.width

    ---@param down OpenTile
    ---@param across OpenTile
    ---@param part Part
    local function tile(down, across, part)
      local column = memo(function(j)
        return down.reduce(part.count, function(i)
          local name = ("x%d_%d"):format(i, j)
          return reduction.load(down.at[i], across.at[j] + part.at, part.count, name)
        end)
      end)
      local results = memo(function(r)
        return across.reduce(part.count, function(j) return column(j)(r) end)
      end)
      for c, columns in ipairs(across.windows) do
        for r, rows in ipairs(down.windows) do
          local divisor = divisors.of(p, rows.weight, columns.weight)
          v:store(
            down.to[r],
            across.to[c] + part.at,
            reduction.finish(results(r)(c), divisor),
            part.count
          )
        end
      end
    end

    ---Dropping taps costs enough to give the tiles inside the input their own code.
    ---@param oy Index
    ---@param ox Index
    ---@param input Pointer
    ---@param output Pointer
    ---@param each_part fun(body: fun(part: Part))
    local function tile_at(oy, ox, input, output, each_part)
      local function on(vertical, horizontal)
        local down = open_tile.rows(b, p, reduction, vertical, oy, height, input, output)
        local across = open_tile.columns(b, p, reduction, horizontal, ox, width)
        each_part(function(part) tile(down, across, part) end)
      end
      if not reduction.is_sum then return on(y, x) end
      b:when(
        both(axis.are_inside(y, oy, height), axis.are_inside(x, ox, width)),
        function() on(axis.unclipped(y), axis.unclipped(x)) end,
        function() on(y, x) end
      )
    end

    local function only(count)
      return function(body) body { at = 0, count = count } end
    end

    local function each_part(body)
      b:strip("channel", v, p.inner, { whole_only = true }, function(parts) body(parts[1]) end)
    end

    local function each_row(body) loops.steps(b, p, "y", "oy", y.output, height, body) end

    local function each_tile(oy, input, output, parts)
      local function at(ox) tile_at(oy, ox, input, output, parts) end
      loops.steps(b, p, "x", "ox", x.output, width, at)
    end

    ---@type table<string, fun(input: Pointer, output: Pointer)>
    local walks = {}

    function walks.many(input, output)
      each_row(function(oy) each_tile(oy, input, output, each_part) end)
    end

    function walks.few(input, output)
      b:assume("channels", at_most(p.inner, FEW_VECTORS * v.lanes), "it is for a few channels")
      each_row(function(oy)
        each_part(function(part)
          local source, result = b:at("source", input, part.at), b:at("result", output, part.at)
          each_tile(oy, source, result, only(part.count))
        end)
      end)
    end

    local function careful_pixel(oy, ox, input, output)
      local down, across = axis.taps(b, p, y, oy), axis.taps(b, p, x, ox)
      local from = b:at("from", input, down.first * p.in_row + across.first * p.inner)
      local steps = { taps.walk(y, down.count, p.in_row), taps.walk(x, across.count, p.inner) }
      local part = { at = 0, slot = 0, count = p.inner, is_whole = false }
      local totals = taps.reduce(b, v, reduction, from, steps, { part }, 1)
      local result = reduction.finish(totals[1], divisors.of(p, down.weight, across.weight))
      v:store(output, oy * p.out_row + ox * p.inner, result, p.inner)
    end

    ---Whole vectors run on into the next pixels, but at the end of an image.
    function walks.short(input, output)
      b:assume("parts", not in_parts.forbid_spilling(p), "it stores past each pixel")
      local least = v.lanes * p.element_bytes > SHORT_VECTOR_BYTES and v.lanes // 2 or 0
      local why = ("it is for %d to %d channels"):format(least + 1, v.lanes - 1)
      b:assume("channels", both(less(least, p.inner), less(p.inner, v.lanes)), why)
      local fills = at_most(v.lanes, min(x.input, x.output) * p.inner)
      b:assume("width", fills, "a row must fill a vector")

      local low = b:let("low", max(y.output - axis.sharing_last(p, y), 0))
      local safe = b:let("safe", x.output - (v.lanes - 1) // p.inner * axis.sharing_last(p, x))
      local tiled = b:let("tiled", safe * one_if(at_most(width, safe)))
      loops.assume_step(b, x.output, width, "columns")
      each_row(function(oy)
        local limit = b:let("limit", tiled + (x.output - tiled) * one_if(less(oy, low)))
        b:loop(
          "next",
          0,
          limit,
          width,
          function(next_column)
            tile_at(oy, b:let("ox", min(next_column, limit - width)), input, output, only(v.lanes))
          end
        )
      end)
      b:loop("oy", low, y.output, 1, function(oy)
        b:loop("ox", tiled, x.output, 1, function(ox) careful_pixel(oy, ox, input, output) end)
      end)
    end

    loops.planes(b, p, v, walks[variant.walk or "many"])
    return ("tiles of %dx%d output pixels, with the windows unrolled"):format(height, width)
  end,
}
