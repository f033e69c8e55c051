-- Windows of any size, on planes of any size. The rows of a band of windows are reduced into
-- lines on the stack, which have room for the padding, and a few passes then go along each line.
local access = require "templates.lib.access"
local axis = require "templates.lib.axis"
local down = require "templates.band_scan.down"
local family = require "templates.lib.family"
local in_place = require "templates.band_scan.in_place"
local lines = require "templates.band_scan.lines"
local rules = require "templates.lib.rules"
local sizing = require "templates.band_scan.sizing"
local threads = require "templates.lib.threads"
local util = require "templates.lib.util"

local MOST_CHEAP_STRIDE, MOST_PICKED_STRIDE = 4, 16
local IN_PLACE_LOADS = 8 -- What the outermost axis costs by itself.

---@param k Kernel
---@param variant BandVariant
---@return string
local function in_bands(k, variant)
  local b, p, y, x = k.b, k.p, k.p.y, k.p.x
  if not variant.channels then
    b:assume("channels", at_most(p.channels, variant.cell), "it is for a few channels")
  end
  local band = lines(k, variant)

  ---Outputs whose dilated windows take their taps from the same rows lie `step` apart.
  local function pool(strip, input, output, start, count)
    local common = axis.common_step(y)
    local step = y.dilation // common
    b:loop("phase", 0, step > 1 and min(step, count) or 1, 1, function(number)
      local first = start + number
      local phase =
        util.changed(strip, { stride = y.stride // common, origin = axis.start(y, first) })
      phase.outputs = b:let("height", util.ceil_div(count - number, step))
      phase.input, phase.output = input, k:at("out_rows", output, { y = first })
      phase.output.row = output.row * step
      function phase.finish(top, rows, oz)
        local to = k:at("out_band", phase.output, { y = top, z = oz })
        strip.finish(to, first + top * step, step, rows)
      end
      if variant.pieces == 1 then return down[variant.descent](k, phase, variant) end
      b:loop("oy", 0, phase.outputs, 1, function(oy)
        strip.lay_pieces(input, axis.start(y, first + oy * step))
        phase.finish(oy, 1)
      end)
    end)
  end

  threads.share(k, "x", x.output, function(start, share)
    local strips = b:let("strips", (share + band.longest - 1) // band.longest)
    local count = b:let("width", max((share + strips - 1) // max(strips, 1), 1))
    b:loop("strip", 0, strips, 1, function(number)
      local first = b:let("first_x", start + min(number * count, share - count))
      local strip = band.strip(first, count)
      local walk = variant.descent == "deep" and k.volumes or k.planes
      walk(k, function(input, output)
        local function block(channel)
          local from = k:at("in_strip", input, { x = strip.left, channel = channel })
          local to = k:at("out_strip", output, { x = first, channel = channel })
          threads.share(k, "y", y.output, function(...) pool(strip, from, to, ...) end)
        end
        if not variant.channels then return block(0) end
        k:steps("channels", "channel", p.channels, variant.channels, block)
      end, true)
    end)
  end)
  local how = { direct = "each window's", running = "a running sum of", scanned = "scans of" }
  how.deep = "running sums of layers and"
  return how[variant.descent] .. " rows into lines on the stack, then passes along each"
end

return family {
  rules = {
    rules.any_order,
    { id = "bins", need = "!binned && known(kh * kw)", why = "its windows must be alike" },
    {
      id = "window",
      need = "kw > 6 * sw || kh > 6 * sh || ew > 16 || eh > 16"
        .. " || known(inner) && inner < lanes && (inner == 1 || kw > 2 * sw)",
      why = "it is for wide windows, and for rows of a few channels",
    },
    {
      id = "alignment",
      need = "align == 1 && ways == 1",
      why = "lines are filled from any address, one plane at a time",
    },
  },

  variants = function(p, v, add)
    -- One window has nothing to share, unless its channels leave lanes to spare.
    if p.y.output * p.x.output == 1 and at_most(v.lanes, p.channels) == true then return end
    if p.channels == 1 and (v.has_wider or p.has_runs) then return end
    local last = in_place.plan(p, v)
    local function offer(name, variant)
      local apart = last and util.changed(variant, { last_axis = last })
      local loads = sizing(p, v, variant)
      if loads < math.huge then add(name, variant) end
      if not last or loads < 2 * IN_PLACE_LOADS then return end
      if sizing(last.others, v, apart) + IN_PLACE_LOADS < loads then
        add("apart_" .. name, apart)
      end
    end
    local channels, stride = known(p.channels), p.x.stride
    local is_dense = both(equal(p.in_pixel, p.channels), equal(p.out_pixel, p.channels)) == true
    local keeps_order = not (v:has "widen_sum" or v:has "extend")
    if is_dense and keeps_order and (channels or v.lanes > 1) then
      local picks = stride == 1 or channels == 1 and stride <= MOST_PICKED_STRIDE and v:has "slide"
      offer("pixels", { cell = channels or v.lanes - 1, picks = picks })
      if picks and stride > MOST_CHEAP_STRIDE then offer("pixels_singly", { cell = 1 }) end
    end
    if is_dense and channels and channels < math.max(v.lanes, 2) then return end
    for vectors = 1, less(v.lanes, p.channels) and access.vectors_per_line(p, v) or 1 do
      local cell = vectors * v.lanes
      offer("channels_by" .. vectors, { cell = cell, channels = math.min(cell, channels or cell) })
    end
  end,

  ---@param variant BandVariant
  emit = function(k, variant)
    local last = variant.last_axis
    if not last then return in_bands(k, variant) end
    local first_pass
    k.b:section(
      "all axes but the outermost",
      function() first_pass = in_bands(k.with(k.reduction, last.others), variant) end
    )
    k.b:section("the outermost axis, in place", function() in_place.emit(k, last) end)
    return first_pass .. ", then scans of the output along its outermost axis"
  end,
}
