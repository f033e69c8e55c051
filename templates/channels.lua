-- One output pixel at a time, with lanes across channels, so that every tap is one load.
-- It takes any pool, and with one lane any layout: this is the general kernel.
local abreast = require "templates.lib.abreast"
local axis = require "templates.lib.axis"
local divisors = require "templates.lib.divisors"
local in_order = require "templates.lib.ordered.in_order"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local open_tile = require "templates.lib.open_planes.open_tile"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local MOST_SCALABLE_LOADS = 32 -- Each keeps its offset in a register.
local MOST_SCALAR_LOADS = 128 -- At open offsets, each of which takes code to find.
local ORDERED_TAP_SIZE = 3 -- Times the code of a plain one.

return template {
  rules = { rules.across_channels, rules.aligned_channels },

  variants = function(p, v)
    -- Estimates miss what clipped windows cost here.
    if open_tile.suits(p, v) and (p.y.clips_after or p.x.clips_after) then
      return { { name = "short", group = 1, is_short = true } }
    end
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
    for i = 1, p.x.is_binned and known(p.x.input) and p.unroll ~= "window" and #variants or 0 do
      local group, whole_only = variants[i].group, variants[i].whole_only
      variants[#variants + 1] = {
        name = variants[i].name .. "_unrolled",
        group = group,
        whole_only = whole_only,
        unrolls_bins = true,
      }
    end
    return variants
  end,

  emit = function(b, p, v, reduction, variant)
    local z, y, x = p.z, p.y, p.x
    local is_divided, channels = in_parts.direction(p) == "channels", p.inner
    if is_divided then
      local least = math.max(variant.group * v.lanes, abreast.LINE_BYTES // p.element_bytes)
      channels = math.min(v.lanes > 1 and least or 1, known(p.inner) or least)
      if variant.group > 1 then in_parts.require_steps(b, p.inner, channels) end
    end

    local order = p.ordered and in_order(b, p, v, reduction)

    ---Where a pixel's channels start.
    ---@class Start
    ---@field input Pointer
    ---@field output Pointer
    ---@field plane Index
    ---@field channel Index

    ---@param start Start
    ---@param at Index In the output.
    ---@param to Pointer
    ---@param deep Taps
    ---@param down Taps
    ---@param across Taps
    local function pixel(start, at, to, deep, down, across)
      local corner = deep.first * p.in_layer + down.first * p.in_row + across.first * p.inner
      local from = b:at("from", start.input, corner)
      local divisor = divisors.of(p, deep.weight * down.weight, across.weight)
      local walk = order and order.walk or taps.walk
      local walks = { walk(y, down.count, p.in_row), walk(x, across.count, p.inner) }
      if deep.count ~= 1 then table.insert(walks, 1, walk(z, deep.count, p.in_layer)) end

      local function in_any_order(parts, most)
        local values = taps.reduce(b, v, reduction, from, walks, parts, most)
        for i, part in ipairs(parts) do
          v:store(to, part.at, reduction.finish(values[i], divisor), part.count)
        end
      end

      local function in_turn(parts, most)
        assert(order)
        local function visit(i, pointer, place, take)
          local part = parts[i]
          take(reduction.load(pointer, part.at + place.offset, part.count, "x" .. place.name), 0)
        end
        local results = order.reduce(from, walks, #parts, most, order.offset(0), visit)
        local origin = { plane = start.plane, z = deep.first, y = down.first, x = across.first }
        local step = order.units.channel
        local store_indices = order.indices(at + start.channel, origin, step)
        for i, part in ipairs(parts) do
          v:store(to, part.at, reduction.finish(results[i].value, divisor), part.count)
          store_indices(part.at, results[i].offset, part.count, (start.channel + part.at) * step)
        end
      end

      local function pool(parts)
        -- A load of an open count takes several times the code of a whole one.
        local most = p.code_instructions // ((v.masks or known(parts[1].count)) and 6 or 48)
        if v.is_scalable then most = math.min(most, MOST_SCALABLE_LOADS) end
        if v.lanes == 1 and not known(p.inner) then most = math.min(most, MOST_SCALAR_LOADS) end
        if order then return in_turn(parts, most // ORDERED_TAP_SIZE) end
        in_any_order(parts, most)
      end
      if not variant.is_short then return b:strip("channel", v, channels, variant, pool) end
      b:assume("channels", less(channels, v.lanes), "it is for less than a vector of channels")
      pool { { at = 0, count = channels } }
    end

    local function each_window(a, body)
      loops.outputs(b, p, a, function(output) body(output, axis.window(b, p, a, output)) end)
    end

    ---@param start Start
    local function each_pixel(start)
      each_window(z, function(oz, deep)
        each_window(y, function(oy, down)
          each_window(x, function(ox, across)
            local at = oz * p.out_layer + oy * p.out_row + ox * p.inner
            local to = b:at("to", start.output, at)
            local function inside(columns) pixel(start, at, to, deep.whole, down.whole, columns) end
            if variant.unrolls_bins then return axis.cases(b, p, x, ox, inside) end
            b:when(
              both(both(deep.is_inside, down.is_inside), across.is_inside),
              function() inside(across.whole) end,
              function() pixel(start, at, to, deep.clipped(), down.clipped(), across.clipped()) end
            )
          end)
        end)
      end)
    end

    loops.planes(b, p, v, function(input, output, plane)
      local function from_channel(first)
        local source, result = b:at("source", input, first), b:at("result", output, first)
        each_pixel { input = source, output = result, plane = plane, channel = first }
      end
      if not is_divided then return from_channel(0) end
      loops.steps(b, p, "channels", "first", p.inner, channels --[[@as integer]], from_channel)
    end)
    return "one output pixel at a time"
  end,
}
