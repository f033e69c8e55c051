-- Overlapping windows over many channels, a few cache lines of each pixel at a time. Each row is
-- reduced once, into a ring of rows on the stack, and a band of output rows is made from that.
-- The ring's pitch is not the tensor's, so its rows do not crowd into a few sets of the cache.
local abreast = require "templates.lib.abreast"
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local ceil_div = require "templates.lib.ceil_div"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local reduce_windows = require "templates.lib.reduce_windows"
local rules = require "templates.lib.rules"
local tiling = require "templates.lib.tiling"

local MOST_COLUMNS = 24 -- They are unrolled.
local ENOUGH_COLUMNS = 6
local CROWDING_BYTES = 1024 -- Pixels of this size may fall into four sets of a cache, or fewer.
local MOST_TAPS_ABREAST = 5 -- A window keeps about a register for each.

---Runs `body` on tile number `index` of an axis, in a branch for each tile that is clipped or
---short, and one for all others. Positions count from the tile's first tap inside the input.
---@param b Builder
---@param p Pool
---@param a Axis
---@param size integer
---@param index Index
---@param body fun(index: Index, start: Index, windows: Window[])
local function tile_cases(b, p, a, size, index, body)
  local function case(number, like)
    local windows, start = {}, math.max(like * size * a.stride - a.pad_before, 0)
    for i = 1, math.min(size, a.output - like * size) do
      windows[i] = tiling.window(p, a, like * size + i - 1, start)
    end
    body(number, start + (number - like) * size * a.stride, windows)
  end
  local tiles = ceil_div(a.output, size)
  local first_inner = ceil_div(a.pad_before, a.stride * size)
  local past_inner = min(axis.first_clipped(a), a.output) // size --[[@as integer]]
  local has_inner = past_inner - first_inner > 1
  local function from(number)
    if has_inner and number == first_inner then number = past_inner end
    if number == tiles then return case(index, first_inner) end
    local function border() case(number, number) end
    if number == tiles - 1 and not has_inner then return border() end
    b:when(equal(index, number), border, function() from(number + 1) end)
  end
  from(0)
end

---Whether the template `separable` takes the whole plane at once, and so does as well in less code.
---@param p Pool
---@param v Vector
---@return boolean
local function is_separable(p, v)
  local bytes = p.y.input * min(p.x.output, MOST_COLUMNS) * 2 * v.lanes * v.lane_bytes
  local is_crowded = p.inner * p.element_bytes >= CROWDING_BYTES
  return p.x.extent > 2 * p.x.stride and bytes <= p.stack_bytes and not is_crowded
end

return template {
  rules = {
    rules.any_order,
    rules.across_channels,
    rules.aligned_channels,
    rules.modest_window,
    rules.several_windows,
    {
      id = "plane",
      need = "known(h) && known(w) && known(inner) && !scalable && !binned && lanes > 1",
      why = "the ring is sized by the plane and the vector",
    },
    {
      id = "overlap",
      need = "eh > 2 * sh && unroll != window",
      why = "it pays only where rows of windows overlap widely",
    },
    {
      id = "channels",
      need = "inner >= lanes",
      why = "it pays only where the channels fill a vector",
    },
  },

  variants = function(p, v)
    if is_separable(p, v) then return {} end
    local height = less(2 * p.y.stride, p.y.extent - 1) and 4 or 2
    local step = height * p.y.stride
    local slots = ceil_div(step - p.y.stride + p.y.extent, step)
    local variant
    -- Fewer lines are slower to fetch, but leave room for strips that overlap less.
    for _, lines in ipairs { 1, 2, 4 } do
      local block = min(math.max(lines * abreast.LINE_BYTES // p.element_bytes, v.lanes), p.inner)
      local cell = ceil_div(block, v.lanes) * v.lanes
      local fits = p.stack_bytes // (slots * step * cell * v.lane_bytes)
      if fits > 0 and (not variant or fits > min(p.x.extent, ENOUGH_COLUMNS)) then
        variant = {
          name = "by" .. cell // v.lanes,
          height = height,
          width = ceil_div(p.x.output, ceil_div(p.x.output, math.min(fits, MOST_COLUMNS))),
          block = block,
          cell = cell,
          slots = slots,
          group = p.x.extent <= MOST_TAPS_ABREAST and abreast.count(p, v) or 1,
        }
      end
    end
    return { variant }
  end,

  emit = by_layers(function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y", "x")
    local y, x = p.y, p.x
    local height, width, block, cell = variant.height, variant.width, variant.block, variant.cell
    local pitch, step = width * cell, height * y.stride
    local ring_rows = variant.slots * step
    local ring = b:buffer("ring", v, ring_rows * pitch)
    local combine, options = abreast.combine(reduction), { group = variant.group }

    local function along_row(input, strip, iy)
      local to = b:at("to", ring, (iy + y.pad_before) % ring_rows * pitch)
      tile_cases(b, p, x, width, strip, function(_, left, windows)
        local from = b:at("from", input, iy * p.in_row + left * p.inner)
        b:strip("channel", v, block, options, function(parts)
          local function load(ix)
            return abreast.each(
              parts,
              function(part)
                return reduction.load(from, part.at + ix * p.inner, part.count, "x" .. ix)
              end
            )
          end
          local result = reduce_windows(windows, x.dilation, load, combine)
          for c = 1, #windows do
            for i, value in ipairs(result(c)) do
              v:store(to, (c - 1) * cell + parts[i].slot, value)
            end
          end
        end)
      end)
    end

    local function down_columns(output, strip, band, top, windows)
      local skipped = top - (band * step - y.pad_before) --[[@as integer]]
      local slots = {}
      for i = 0, variant.slots - 1 do
        slots[i] = b:at("slot", ring, (band + i) % variant.slots * step * pitch)
      end
      local columns = b:let("width", min(width, x.output - strip * width))
      b:loop("column", 0, columns, 1, function(column)
        local ox = strip * width + column
        local left = ox * x.stride - x.pad_before
        local weight = b:let("columns", axis.weight(p, x, left))
        local to = b:at("to", output, band * height * p.out_row + ox * p.inner)
        b:strip("channel", v, block, options, function(parts)
          local function load(iy)
            local row = iy + skipped
            local at = row % step * pitch + column * cell
            return abreast.each(
              parts,
              function(part) return v:load(slots[row // step], at + part.slot, nil, "x" .. iy) end
            )
          end
          local result = reduce_windows(windows, y.dilation, load, combine)
          for r, rows in ipairs(windows) do
            for i, value in ipairs(result(r)) do
              local divisor = divisors.of(p, rows.weight, weight)
              v:store(
                to,
                (r - 1) * p.out_row + parts[i].at,
                reduction.finish(value, divisor),
                parts[i].count
              )
            end
          end
        end)
      end)
    end

    local function roll(input, output)
      b:loop("strip", 0, ceil_div(x.output, width), 1, function(strip)
        b:loop("band", 0, ceil_div(y.output, height), 1, function(band)
          local function rows_until(number)
            return max(min((number + 1) * step - y.stride + y.extent - y.pad_before, y.input), 0)
          end
          local done = b:let("done", min(band, 1) * rows_until(band - 1))
          local needed = b:let("needed", rows_until(band))
          b:loop("y", done, needed, 1, function(iy) along_row(input, strip, iy) end)
          tile_cases(b, p, y, height, band, function(...) down_columns(output, strip, ...) end)
        end)
      end)
    end

    loops.channel_blocks(b, p, v, "first", block, roll)
    return ("%d channels at a time: along each row into a ring, then down it for %d rows"):format(
      block,
      height
    )
  end),
}
