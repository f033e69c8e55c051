-- Global pools of images of an open size, with lanes across channels. The pixels are one run, which
-- is walked a few at a time for as many channels as the registers hold totals.
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local REGISTERS = 8 -- For totals.

return template {
  rules = {
    rules.any_order,
    rules.aligned_channels,
    rules.unrolled_channels,
    rules.whole_planes,
    rules.open_area,
    { id = "lanes", need = "!scalable", why = "its last vectors step back by a known length" },
  },

  emit = function(b, p, v, reduction)
    in_parts.require(b, p, "planes")
    local channels, width, pixels = p.inner, v.lanes, reduction.subtotals and 8 or 2
    local vectors = math.max(2, REGISTERS // v.registers)
    b:assume("whole-vector", at_most(width, channels), "it needs at least one whole vector")
    local turns = b:let("turns", (p.taps - 1) // pixels)
    local rest = b:let("rest", p.taps - turns * pixels)

    ---@param from Pointer
    ---@param to Pointer
    ---@param count integer
    ---@param start_of fun(i: integer): Index
    local function pool(from, to, count, start_of)
      local parts = {}
      for i = 1, count do
        parts[i] = { at = start_of(i - 1), count = width }
      end
      local walks = {
        { name = "turn", count = turns, step = pixels * channels },
        { name = "pixel", count = pixels, step = channels },
      }
      local most = taps.reduce(b, v, reduction, from, walks, parts, math.maxinteger)
      local after = b:at("after", from, turns * pixels * channels)
      local singles = { { name = "pixel", count = rest, step = channels } }
      for i, last in ipairs(taps.reduce(b, v, reduction, after, singles, parts, count)) do
        local total = reduction.combine(most[i], last)
        v:store(to, parts[i].at, reduction.finish(total, divisors.whole(p)))
      end
    end

    loops.steps(b, p, "planes", "image", p.planes * p.y.output, 1, function(image)
      local input = b:slice("source", b.input, image * p.taps * channels, p.taps * channels)
      local output = b:slice("result", b.output, image * channels, channels)
      local group = vectors * width
      local grouped = b:let("grouped", channels // group * group)
      b:loop("channel", 0, grouped, group, function(channel)
        local from, to = b:at("from", input, channel), b:at("to", output, channel)
        pool(from, to, vectors, function(i) return i * width end)
      end)
      b:loop("next", grouped, channels, group // 2, function(first)
        local function start(i) return b:let("at", min(first + i * width, channels - width)) end
        pool(input, output, vectors // 2, start)
      end)
    end)
    return ("%d unrolled pixels of %d vectors at a time"):format(pixels, vectors)
  end,
}
