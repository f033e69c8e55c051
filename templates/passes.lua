-- Large overlapping windows on a plane of an open size, with lanes across channels. A band of rows
-- is pooled across into a buffer, and that then down, so the cost hardly grows with the window.
local axis = require "templates.lib.axis"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local open_tile = require "templates.lib.open_planes.open_tile"
local rules = require "templates.lib.rules"

local MOST_BUFFER_BYTES = 24576
local TILE = 10 -- Windows that share their taps, in either pass.
local VECTORS = 2 -- Of channels, which tend to fill a cache line.

return template {
  rules = {
    rules.any_order,
    rules.unrolled_channels,
    rules.aligned_channels,
    rules.modest_window,
    rules.open_plane,
    {
      id = "overlap",
      need = "kh > 3 * sh && kw > 3 * sw && !scalable",
      why = "it pays only where windows overlap widely, and sizes its buffer by the vector",
    },
  },

  emit = function(b, p, v, reduction)
    in_parts.require(b, p, "planes", "y")
    local y, x, size, cell = p.y, p.x, TILE, VECTORS * v.lanes
    local buffer_row = size * cell
    local buffer_rows = math.min(p.stack_bytes, MOST_BUFFER_BYTES) // (buffer_row * v.lane_bytes)
    local band = ((buffer_rows - y.extent) // y.stride + 1) // size * size --[[@as integer]]
    b:assume("stack", band > 0, "its buffer outgrows the target's stack budget")
    loops.assume_step(b, y.output, size, "rows")
    local band_rows = (band - 1) * y.stride + y.extent --[[@as integer]]
    local buffer = b:buffer("buffer", v, band_rows * buffer_row)

    ---@param input Pointer
    ---@param rows Index
    ---@param ox Index
    local function across(input, rows, ox)
      local tile = open_tile.columns(b, p, reduction, x, ox, size)
      b:loop("iy", 0, rows, 1, function(iy)
        local from, to = b:at("from", input, iy * p.in_row), b:at("to", buffer, iy * buffer_row)
        for at = 0, cell - 1, v.lanes do
          local function tap(j) return reduction.load(from, tile.at[j] + at, nil, "x" .. j) end
          local result = tile.reduce(v.lanes, tap)
          for c = 1, size do
            v:store(to, (c - 1) * cell + at, result(c))
          end
        end
      end)
    end

    ---@param output Pointer
    ---@param top Index The row of the input that the buffer starts with.
    ---@param oy Index
    ---@param ox Index
    ---@param done Index How many of the columns an earlier tile has done.
    local function down(output, top, oy, ox, done)
      local rows = { name = "row", start = -top * buffer_row, step = buffer_row }
      local results = { name = "result", start = 0, step = p.out_row }
      local tile = open_tile.along(b, p, reduction, y, oy, size, rows, results)
      b:loop("column", done, size, 1, function(column)
        local from = b:at("from", buffer, column * cell)
        local to = b:at("to", output, (ox + column) * p.inner)
        local columns = axis.taps(b, p, x, ox + column)
        for at = 0, cell - 1, v.lanes do
          local function tap(i) return v:load(from, tile.at[i] + at, nil, "x" .. i) end
          local result = tile.reduce(v.lanes, tap)
          for r, window in ipairs(tile.windows) do
            local divisor = divisors.of(p, window.weight, columns.weight)
            v:store(to, tile.to[r] + at, reduction.finish(result(r), divisor))
          end
        end
      end)
    end

    ---@param input Pointer
    ---@param output Pointer
    local function each_band(input, output)
      b:loop("next_band", 0, y.output, band, function(next_band)
        local first = b:let("first", min(next_band, y.output - size))
        local limit = b:let("limit", min(next_band + band, y.output))
        local top = b:let("top", max(first * y.stride - y.pad_before, 0))
        local bottom = min((limit - 1) * y.stride - y.pad_before + y.extent, y.input)
        local from, rows = b:at("band", input, top * p.in_row), b:let("rows", bottom - top)
        b:loop("next_column", 0, x.output, size, function(next_column)
          local ox = b:let("ox", min(next_column, x.output - size))
          b:section("across", function() across(from, rows, ox) end)
          b:loop(
            "next_row",
            first,
            limit,
            size,
            function(next_row)
              down(output, top, b:let("oy", min(next_row, limit - size)), ox, next_column - ox)
            end
          )
        end)
      end)
    end

    loops.assume_step(b, x.output, size, "columns")
    loops.channel_blocks(b, p, v, "channel", cell, each_band)
    return "along the rows into a buffer, then down its columns; the windows are unrolled"
  end,
}
