-- Large windows over many channels: one row of the window at a time, gathered in a buffer. Only a
-- row's worth of addresses is read at once, each upwards, which suits caches and prefetchers.
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local each_plane = require "templates.lib.each_plane"
local in_parts = require "templates.lib.parts"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local MOST_BUFFER_BYTES = 8192

return template {
  rules = {
    rules.any_order,
    rules.across_channels,
    rules.aligned_channels,
    {
      id = "clipping",
      need = "known(clipped_h || clipped_w) && !(clipped_h || clipped_w) && !binned_h && !binned_w",
      why = "the windows must all be alike, and lie inside the input",
    },
    {
      id = "window",
      need = "known(kh * kw) && kh >= 3 && kw <= 16 && kh * kw >= 16 && unroll != window",
      why = "it pays only for large windows, and unrolls their rows",
    },
    {
      id = "channels",
      need = "!scalable && known(inner) && inner >= 8 * lanes",
      why = "it pays only for many channels, whose buffer is sized by the vector",
    },
  },

  emit = by_layers(function(b, p, v, reduction)
    in_parts.require(b, p, "planes", "y", "x")
    local y, x = p.y, p.x
    local row = p.in_row
    local room = math.max(1, math.min(p.stack_bytes, MOST_BUFFER_BYTES) // (v.lanes * v.lane_bytes))
    local vectors = axis.count(p.inner, v.lanes)
    local rounds = axis.count(vectors, room)
    local size = axis.count(vectors, rounds) * v.lanes
    local length = min(size, p.inner) --[[@as integer]]
    local buffer = b:buffer("buffer", v, size)
    local walks = { { name = "kx", count = x.size, step = x.dilation * p.inner } }

    local function window_row(corner, ky, is_first, to)
      local from = b:at("from", corner, ky * y.dilation * row)
      b:strip("channel", v, length, { group = 2 }, function(parts)
        for i, value in ipairs(taps.reduce(b, v, reduction, from, walks, parts, math.maxinteger)) do
          local part = parts[i]
          if not is_first then
            value = reduction.combine(v:load(buffer, part.slot, nil, "above"), value)
          end
          if to then
            v:store(
              to,
              part.at,
              reduction.finish(value, axis.divisor(p, y.size, x.size)),
              part.count
            )
          else
            v:store(buffer, part.slot, value)
          end
        end
      end)
    end

    each_plane(b, p, v, function(input, output)
      axis.each(b, p, y, function(oy)
        axis.each(b, p, x, function(ox)
          axis.steps(b, p, nil, "first", p.inner, length, function(first)
            local corner =
              b:at("corner", input, oy * y.stride * row + ox * x.stride * p.inner + first)
            local to = b:at("to", output, oy * p.out_row + ox * p.inner + first)
            window_row(corner, 0, true)
            b:loop("ky", 1, y.size - 1, 1, function(ky) window_row(corner, ky, false) end)
            window_row(corner, y.size - 1, false, to)
          end)
        end)
      end)
    end)
    return "one unrolled row of the window at a time, across the channels, gathered in a buffer"
  end),
}
