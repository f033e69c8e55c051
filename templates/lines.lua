-- Lanes along the rows of a plane of any size. The rows of a window are reduced into one line on
-- the stack, which has room for the padding; the pass along that line then has no borders.
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"
local shuffles_of = require "templates.lib.along_rows.shuffles"
local taps = require "templates.lib.taps"

local MOST_BUFFER_BYTES = 4096
local MOST_UNROLLED_ROWS = 16

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    rules.sliding_across,
    rules.modest_row,
    {
      id = "alignment",
      need = "align == 1 && ways == 1 && !scalable",
      why = "the line is filled from any address, one plane and a known width at a time",
    },
  },

  emit = by_layers(function(b, p, v, reduction)
    in_parts.require(b, p, "planes", "y")
    local y, x = p.y, p.x
    local shuffles, width = shuffles_of(v, reduction, false), v.lanes
    local size, extent = x.size, x.extent
    ---@cast size integer
    ---@cast extent integer
    local room = math.min(p.stack_bytes // 2, MOST_BUFFER_BYTES) // v.lane_bytes
    local longest = math.max(width, (room - extent) // x.stride // width * width)
    longest = math.min(longest, known(x.output) or longest)

    ---How much of the line the pass along it reads, for `count` outputs.
    ---@param count Index
    ---@return Index
    local function reach(count)
      return (v.masks and count + width or max(count, width)) * x.stride + (extent + width)
    end
    local line = b:buffer("line", v, reach(longest) + width --[[@as integer]])

    local function clear(count)
      b:loop("i", 0, reach(count), width, function(i) v:store(line, i, reduction.identity()) end)
    end

    local function put(offset, part, value)
      if not part.is_whole then
        value = v:first(value, reduction.identity(), part.count, "inside")
      end
      v:store(line, offset + part.at, value)
    end

    local function along_line(part)
      local from = b:at("from", line, part.at * x.stride)
      local function load(at) return v:load(from, at, nil, "x" .. at) end
      if x.stride == 1 and size <= 5 then
        return taps.tree(v, reduction, 0, size - 1, function(k) return load(k * x.dilation) end)
      end
      local last = (width - 1) * x.stride + extent - 1
      local row = shuffles.row(0, last, function(j) return load(j * width) end)
      return assert(shuffles.pool(row, 0, size, x.dilation, x.stride, width).vector(0))
    end

    ---Each column's factor in the divisor is the pool of a line that is 1 wherever taps count.
    local function count_columns(origin, limit, count)
      local counted = p.divisor == "valid" or p.divisor == "padded"
      if not (reduction.is_sum and counted and axis.clips(x)) then return end
      local first = p.divisor == "valid" and max(origin, 0) or origin
      local last = min(limit, x.input + (p.divisor == "padded" and x.pad_after or 0))
      local weights, one = b:buffer("weights", v, longest + width), v:splat(1, "one")
      clear(count)
      b:strip("i", v, last - first, {}, function(parts) put(first - origin, parts[1], one) end)
      b:strip("i", v, count, {}, function(parts)
        local weight = v:max(along_line(parts[1]), one) -- Unused lanes must not divide by zero.
        v:store(weights, parts[1].slot, weight)
      end)
      return weights
    end

    local count = b:let("count", min(x.output, longest))
    b:loop("next", 0, x.output, longest, function(next_column)
      local ox = b:let("ox", min(next_column, x.output - count))
      local origin = b:let("origin", ox * x.stride - x.pad_before)
      local limit = origin + (count - 1) * x.stride + extent
      local left = b:let("left", max(origin, 0))
      local length = b:let("length", min(limit, x.input) - left)
      local weights = count_columns(origin, limit, count)
      clear(count)

      local function fill_line(input, rows)
        local from = b:at("from", input, rows.first * p.in_row + left)
        local walks = { taps.walk(y, rows.count, p.in_row) }
        b:strip("x", v, length, {}, function(parts)
          local values = taps.reduce(b, v, reduction, from, walks, parts, MOST_UNROLLED_ROWS)
          put(left - origin, parts[1], values[1])
        end)
      end

      loops.planes(b, p, v, function(input, output)
        loops.outputs(b, p, y, function(oy)
          local window = axis.window(b, p, y, oy)
          local rows = window.clipped()
          b:when(
            window.is_inside,
            function() fill_line(input, window.whole) end,
            function() fill_line(input, rows) end
          )

          local down = rows.weight
          local to = b:at("to", output, oy * p.out_row + ox)
          b:strip("x", v, count, {}, function(parts)
            local part = parts[1]
            local across = weights and v:load(weights, part.slot, nil, "across")
            local divisor = across and divisors.computed(p, v, down, across)
              or divisors.of(p, down, size)
            v:store(to, part.at, reduction.finish(along_line(part), divisor), part.count)
          end)
        end)
      end)
    end)
    return "a window's rows into one line on the stack, then along it; the window is unrolled"
  end),
}
