-- One output pixel at a time, with lanes across channels, so that every tap is one load.
-- It takes any pool, and with one lane any layout: this is the general kernel.
local axis = require "templates.lib.axis"
local each_plane = require "templates.lib.each_plane"
local in_parts = require "templates.lib.parts"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local CACHE_LINE_BYTES = 64
local MOST_SCALABLE_LOADS = 32 -- Each keeps its offset in a register.

return template {
  rules = { rules.across_channels, rules.aligned_channels },

  variants = function(p, v)
    local variants = { { name = "by1", group = 1 } }
    for _, group in ipairs(v.is_scalable and { 2, 4 } or { 4, 8, 12 }) do
      local smaller = variants[#variants].group
      local is_useful = less(smaller * v.lanes, p.inner) and (group <= 4 or known(p.inner))
      if is_useful and p.unroll ~= "window" then
        variants[#variants + 1] = { name = "by" .. group, group = group, whole_only = v.lanes > 1 }
      end
    end
    -- Leaving out open counts below one vector lets the table give those to a narrower one.
    if not known(p.inner) and v.lanes > 1 and not v.is_scalable then
      variants[#variants + 1] = { name = "whole", group = 1, whole_only = true }
    end
    return variants
  end,

  emit = function(b, p, v, reduction, variant)
    local y, x = p.y, p.x
    local row, full_divisor = p.in_row, axis.divisor(p, y.size, x.size)

    local is_divided, channels = in_parts.direction(p) == "channels", p.inner
    if is_divided then
      local least = math.max(variant.group * v.lanes, CACHE_LINE_BYTES // p.element_bytes)
      channels = math.min(v.lanes > 1 and least or 1, known(p.inner) or least)
      if variant.group > 1 then in_parts.require_steps(b, p.inner, channels) end
    end

    local function pixel(input, to, top, left, rows, columns, divisor)
      local from = b:at("from", input, top * row + left * p.inner)
      local walks = {
        { name = "ky", count = rows, step = y.dilation * row },
        { name = "kx", count = columns, step = x.dilation * p.inner },
      }
      b:strip("channel", v, channels, variant, function(parts)
        -- A load of an open count takes several times the code of a whole one.
        local most = p.code_instructions // ((v.masks or known(parts[1].count)) and 6 or 48)
        if v.is_scalable then most = math.min(most, MOST_SCALABLE_LOADS) end
        local values = taps.reduce(b, v, reduction, from, walks, parts, most)
        for i, part in ipairs(parts) do
          local result = reduction.finish(values[i], divisor)
          v:store(to, part.at, result, part.count)
        end
      end)
    end

    local function clipped_pixel(input, to, top, left)
      local first_row, rows = axis.clip(y, top)
      local first_column, columns = axis.clip(x, left)
      rows, columns = b:let("rows", rows), b:let("columns", columns)
      local down, across = axis.weight(p, y, top, rows), axis.weight(p, x, left, columns)
      pixel(input, to, first_row, first_column, rows, columns, axis.divisor(p, down, across))
    end

    local function each_pixel(input, output)
      axis.each(b, p, y, function(oy)
        local top = b:let("top", oy * y.stride - y.pad_before)
        axis.each(b, p, x, function(ox)
          local left = b:let("left", ox * x.stride - x.pad_before)
          local to = b:at("to", output, oy * p.out_row + ox * p.inner)
          local function inside() pixel(input, to, top, left, y.size, x.size, full_divisor) end
          local function clipped() clipped_pixel(input, to, top, left) end
          b:when(both(axis.is_inside(y, top), axis.is_inside(x, left)), inside, clipped)
        end)
      end)
    end

    each_plane(b, p, v, function(input, output)
      if not is_divided then return each_pixel(input, output) end
      axis.steps(
        b,
        p,
        "channels",
        "first",
        p.inner,
        channels --[[@as integer]],
        function(first) each_pixel(b:at("source", input, first), b:at("result", output, first)) end
      )
    end)
    if not known(y.stride) then return "one output pixel at a time" end
    return "one output pixel at a time; a window inside the input is unrolled, a large one by rows"
  end,
}
