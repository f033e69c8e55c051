-- Large overlapping windows, with lanes across channels: along each row into a buffer, then down
-- each column of that. Both passes share partial results, so the cost hardly grows with the window.
local abreast = require "templates.lib.abreast"
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local changed = require "templates.lib.changed"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local reduce_windows = require "templates.lib.reduce_windows"
local rules = require "templates.lib.rules"
local tiling = require "templates.lib.tiling"

local MOST_UNROLLED = 24 -- Windows, in either pass.

return template {
  rules = {
    rules.any_order,
    rules.across_channels,
    rules.aligned_channels,
    rules.modest_window,
    rules.several_windows,
    rules.sliding_across,
    {
      id = "plane",
      need = "known(h) && known(w) && !scalable",
      why = "the buffer is sized by the plane and the vector",
    },
    {
      id = "overlap",
      need = "eh > 2 * sh && ew > 2 * sw && unroll != window",
      why = "it pays only where windows overlap widely",
    },
  },

  variants = function(p, v)
    local variants = {}
    local groups = less(v.lanes, p.inner) and { 1, 2 } or { 1 }
    -- Single lines of large pixels fall into too few sets of a cache.
    local is_line = 2 * v.lanes * p.element_bytes == abreast.LINE_BYTES
    if is_line and (known(p.inner) or 0) >= 8 * v.lanes then groups[3] = 4 end
    for _, group in ipairs(groups) do
      local fits = p.stack_bytes // (p.y.input * group * v.lanes * v.lane_bytes)
      local width = min(min(fits, p.x.output), MOST_UNROLLED)
      if width > 0 then
        variants[#variants + 1] = { name = "by" .. group, group = group, width = width }
      end
    end
    return variants
  end,

  emit = by_layers(function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y", "x")
    local undivided = p.parts == 1 and p or changed(p, { parts = 1 })
    local y, x = p.y, p.x
    local row, output_row = p.in_row, p.out_row
    local cell = variant.group * v.lanes
    local buffer_row = variant.width * cell
    local buffer = b:buffer("buffer", v, y.input * buffer_row --[[@as integer]])

    local function along_rows(input, across, parts)
      b:loop("y", 0, y.input, 1, function(iy)
        local from = b:at("from", input, iy * row + across.input * p.inner)
        local to = b:at("to", buffer, iy * buffer_row)
        for i, part in ipairs(parts) do
          local function load(ix)
            local index = part.at + ix * p.inner
            return reduction.load(from, index, part.count, "x" .. ix)
          end
          local result = reduce_windows(across.windows, x.dilation, load, reduction.combine)
          for c = 1, #across.windows do
            v:store(to, (c - 1) * cell + (i - 1) * v.lanes, result(c))
          end
        end
      end)
    end

    local function down_column(output, column, ox, parts)
      local weight = b:let("columns", axis.weight(p, x, ox * x.stride - x.pad_before))
      tiling.walk(b, undivided, y, MOST_UNROLLED, false, function(down)
        local from = b:at("from", buffer, down.input * buffer_row + column * cell)
        local to = b:at("to", output, down.output * output_row + ox * p.inner)
        for i, part in ipairs(parts) do
          local function load(iy)
            return v:load(from, iy * buffer_row + (i - 1) * v.lanes, nil, "x" .. iy)
          end
          local result = reduce_windows(down.windows, y.dilation, load, reduction.combine)
          for r, rows in ipairs(down.windows) do
            local value = reduction.finish(result(r), divisors.of(p, rows.weight, weight))
            v:store(to, part.at + (down.offset + r - 1) * output_row, value, part.count)
          end
        end
      end)
    end

    local function both_passes(channels, input, output)
      b:strip("channel", v, channels, { group = variant.group, whole_only = true }, function(parts)
        tiling.walk(b, undivided, x, variant.width, false, function(across)
          along_rows(input, across, parts)
          local function down(column)
            down_column(output, column, across.output + across.offset + column, parts)
          end
          b:loop("column", 0, #across.windows, 1, down)
        end)
      end)
    end

    if in_parts.direction_in_plane(p) then
      b:assume("parts", p.inner ~= 1, "it has no channels to divide")
      loops.channel_blocks(b, p, v, "first", cell, function(...) both_passes(cell, ...) end)
    else
      loops.planes(b, p, v, function(...) both_passes(p.inner, ...) end)
    end
    return "along the rows into a buffer, then down its columns; the windows are unrolled"
  end),
}
