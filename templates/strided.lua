-- Lanes along the output's rows, with a strided load for each tap. It needs no shuffles, so it
-- suits vectors of any length. A tap that leaves the input is loaded only for the lanes inside.
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local reduce_windows = require "templates.lib.reduce_windows"
local rules = require "templates.lib.rules"
local strided_columns = require "templates.lib.along_rows.strided_columns"
local tiling = require "templates.lib.tiling"

local MOST_LOADS = 256 -- For one tile.

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    rules.sliding_across,
    {
      id = "masks",
      need = "masks && align == 1 && ways == 1",
      why = "it loads any number of lanes from any address",
    },
    {
      id = "window",
      need = "known(kw) && (known(kh) || binned_h) && max(ew, sw) <= 128",
      why = "a row of the window must be small enough to unroll",
    },
  },

  variants = function(p, v)
    local variants, y = {}, p.y
    if not v:has "shift_in" then return variants end
    for _, height in ipairs { 1, 2, 4, 8 } do
      local rows = axis.reach(y, height)
      local loads = (known(p.z.size) or 1) * rows * p.x.size
      local tiles = tiling.is_known(y) and loads <= MOST_LOADS and p.unroll ~= "window"
      local shares = tiles and height <= (y.stride < y.extent and 8 or 4)
      if height == 1 or shares and less(height // 2, y.output) then
        for _, order in ipairs { "across", "down" } do
          variants[#variants + 1] =
            { name = order .. height, order = order, height = height, tiles = tiles }
        end
      end
    end
    return variants
  end,

  emit = by_layers(function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y")
    local y = p.y

    ---@param down Tile
    ---@param input Pointer
    ---@param output Pointer
    ---@param columns Columns
    local function tile(down, input, output, columns)
      local from = b:at("from", input, down.input * p.in_row + columns.input)
      local to = b:at("to", output, down.output * p.out_row + columns.output)
      local reduced = memo(function(band)
        local function row(iy) return columns.reduce(band, from, iy * p.in_row, iy) end
        return reduce_windows(down.windows, y.dilation, row, reduction.combine)
      end)
      for r, rows in ipairs(down.windows) do
        local result = columns.finish(function(band) return reduced(band)(r) end, rows.weight)
        v:store(to, (down.offset + r - 1) * p.out_row, result, columns.count)
      end
    end

    ---One row of outputs, whose window is too tall to unroll or clipped at run time.
    ---@param oy Index
    ---@param input Pointer
    ---@param output Pointer
    ---@param columns Columns
    local function looped_row(oy, input, output, columns)
      local rows = axis.taps(b, p, y, oy)
      local from = b:at("from", input, rows.first * p.in_row + columns.input)
      local totals = {}
      for band = 1, columns.bands do
        totals[band] = b:accumulator("total", columns.reduce(band, from, 0, 0))
      end
      b:loop("ky", 1, rows.count, 1, function(ky)
        local row = b:at("row", from, ky * y.dilation * p.in_row)
        for band, total in ipairs(totals) do
          b:assign(total, reduction.combine(total, columns.reduce(band, row, 0, 0)))
        end
      end)
      local result = columns.finish(function(band) return totals[band] end, rows.weight)
      v:store(output, oy * p.out_row + columns.output, result, columns.count)
    end

    ---@param body fun(columns: Columns)
    local function each_strip(body)
      b:strip(
        "ox",
        v,
        p.x.output,
        { whole_only = true },
        function(parts) body(strided_columns(b, p, v, reduction, parts[1])) end
      )
    end

    ---@param strips fun(body: fun(columns: Columns))
    local function each_row(strips)
      loops.planes(b, p, v, function(input, output)
        local function walk(run, place)
          strips(function(columns) run(place, input, output, columns) end)
        end
        if variant.tiles then
          tiling.walk(b, p, y, variant.height, false, function(down) walk(tile, down) end)
        else
          loops.outputs(b, p, y, function(oy) walk(looped_row, oy) end)
        end
      end)
    end

    if variant.order == "across" then
      each_row(each_strip)
    else
      each_strip(function(columns)
        each_row(function(body) body(columns) end)
      end)
    end
    return ("lanes along the rows with a strided load for each tap, %s the planes, %s"):format(
      variant.order,
      variant.tiles and variant.height .. " unrolled rows at a time"
        or "looping over a window's rows"
    )
  end),
}
