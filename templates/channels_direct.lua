-- One output pixel at a time, with lanes across channels, so that every tap is one load. It takes
-- any pool, and with one lane any layout, so it also makes the general kernels.
local access = require "templates.lib.access"
local axis = require "templates.lib.axis"
local buffered = require "templates.channels_direct.buffered"
local family = require "templates.lib.family"
local operand = require "templates.lib.operand"
local rules = require "templates.lib.rules"
local threads = require "templates.lib.threads"
local tiling = require "templates.lib.tiling"
local walk = require "templates.lib.walk"
local window = require "templates.lib.window"

local MOST_SCALABLE_LOADS = 32 -- Each keeps its offset in a register.
local MOST_SCALAR_LOADS = 128 -- At open offsets, each of which takes code to find.
local MOST_MISJUDGED_EXTENT = 16 -- The loops of a larger window cost little more than its taps.
local LARGE_PLANE = 256 -- Pixels.
local TOTAL_REGISTERS = 8
local STEP_PIXELS = 2 -- In one turn of the loop over a run.
local LONG_GROUP_BYTES = 512 -- A longer one saves nothing more, and compilers spill it.

---@type Emitter
local function by_windows(k, variant)
  local p, v, z, y, x = k.p, k.v, k.p.z, k.p.y, k.p.x
  local channels = p.channels
  if k.divide == "channels" then
    local least = math.max(variant.group * v.lanes, access.LINE_BYTES // p.element_bytes)
    channels = math.min(v.lanes > 1 and least or 1, known(p.channels) or least)
    if variant.group > 1 then threads.require_steps(k, p.channels, channels) end
  end

  local function pixel(input, to, deep, down, across)
    local pool = k:pool_window(input, to, { z = deep, y = down, x = across })
    local function vectors(group)
      -- A load of an open count takes several times the code of a whole one.
      local most = p.code_instructions // ((v.masks or known(group[1].count)) and 6 or 48)
      if v.is_scalable then most = math.min(most, MOST_SCALABLE_LOADS) end
      if v.lanes == 1 and not known(p.channels) then most = math.min(most, MOST_SCALAR_LOADS) end
      pool(group, most)
    end
    if not variant.is_short then return k.b:strip("channel", v, channels, variant, vectors) end
    k.b:assume("channels", less(channels, v.lanes), "it is for less than a vector of channels")
    vectors { { count = channels } }
  end

  local function each_window(a, body)
    k:outputs(a, function(output) body(output, axis.window(k, a, output)) end)
  end

  local function each_pixel(input, output)
    each_window(z, function(oz, deep)
      each_window(y, function(oy, down)
        each_window(x, function(ox, across)
          local to = k:at("to", output, { z = oz, y = oy, x = ox })
          local function inside(columns) pixel(input, to, deep.whole, down.whole, columns) end
          local function clipped()
            pixel(input, to, deep.clipped(), down.clipped(), across.clipped())
          end
          if variant.unrolls_bins then return k:cases(x, ox, inside) end
          local is_inside = both(both(deep.is_inside, down.is_inside), across.is_inside)
          k:split(is_inside, function() inside(across.whole) end, clipped)
        end)
      end)
    end)
  end

  k:volumes(function(input, output)
    if k.divide ~= "channels" then return each_pixel(input, output) end
    k:channel_blocks(input, output, channels --[[@as integer]], each_pixel)
  end)
  return "one output pixel at a time"
end

---A window that is one run of pixels needs only one loop, which takes a few of them at a time.
---@type Emitter
local function by_runs(k)
  local b, p, channels, width = k.b, k.p, k.p.channels, k.v.lanes
  local pixels = k.reduction.subtotals and 8 or STEP_PIXELS
  local vectors = math.max(2, math.min(TOTAL_REGISTERS, p.registers // 2) // k.v.registers)
  b:assume("whole-vector", at_most(width, channels), "it needs at least one whole vector")
  local steps = b:let("steps", (p.taps - 1) // pixels)
  local rest = { window.run("pixel", b:let("rest", p.taps - steps * pixels), 1) }
  local most = { window.run("step", steps, pixels), window.run("pixel", pixels, 1) }

  local function run(from, to, count, first)
    local group = {}
    for i = 0, count - 1 do
      local at = first and b:let("at" .. i, min(first + i * width, channels - width)) or i * width
      group[i + 1] = { at = at, count = width, number = i }
    end
    local totals = k:reduce_window(from, most, group, pixels * count)
    local after = k:at("after", from, { x = steps * pixels })
    for i, last in ipairs(k:reduce_window(after, rest, group, pixels * count)) do
      k:store(to, {}, group[i], k.reduction.combine(totals[i], last))
    end
  end

  k:units(walk.runs(p, "planes"), 1, function(source, output)
    local input, size = operand.by_elements(source, channels), vectors * width
    local grouped = b:let("grouped", channels // size * size)
    b:loop("channel", 0, grouped, size, function(channel)
      local place = { channel = channel }
      run(k:at("in_block", input, place), k:at("out_block", output, place), vectors)
    end)
    local function last(first) run(input, output, vectors // 2, first) end
    b:loop("next_channel", grouped, channels, size // 2, last)
  end)
  return ("%d unrolled pixels of %d vectors at a time"):format(pixels, vectors)
end

---Each group of a global pool is a pass over its whole plane, so fewer are faster. Only the widest
---vectors have the registers for it.
---@param p Pool
---@param v Vector
---@return boolean
local function repays_longest_group(p, v)
  local is_wide = v.registers == 1 and v.lanes * p.element_bytes == access.LINE_BYTES
  local is_large = both(less(12 * v.lanes, p.channels), at_most(LARGE_PLANE, p.taps)) == true
  return p.has_runs and is_wide and is_large
end

---Whether a global pool's unrolled taps would have compilers pair its loads, and spill them.
---@param p Pool
---@param v Vector
---@return boolean
local function needs_one_loop(p, v)
  local is_large = both(at_most(4 * v.lanes, p.channels), at_most(16, p.taps)) == true
  return is_large and p.parts == 1 and window.may_pair(p, v)
end

return family {
  rules = { rules.across_channels, rules.aligned_channels },

  variants = function(p, v, add)
    local y, x, is_plain = p.y, p.x, p.may_tile and not p.ordered and not v.is_scalable
    -- Estimates follow the middle pixel, but much of a small open plane is border, and loops.
    local is_small = at_most(max(y.extent, x.extent), MOST_MISJUDGED_EXTENT) == true
    local is_open = is_small and tiling.can_clamp(p) and (y.clips_after or x.clips_after)
    local is_misjudged = is_plain and is_open and v.align == 1 and not v.masks and v:has "first"
    if is_misjudged then add("short", { group = 1, is_short = true }) end

    local function groups(suffix, unrolls_bins)
      local function vectors(name, group, whole_only)
        local variant = { group = group, whole_only = whole_only, unrolls_bins = unrolls_bins }
        variant.is_last_resort = is_misjudged
        add(name .. suffix, variant)
      end
      vectors("by1", 1)
      local smaller = 1
      for _, group in ipairs(not p.may_tile and {} or v.is_scalable and { 2, 4 } or { 4, 8, 12 }) do
        local is_filled = less(smaller * v.lanes, p.channels) and (group <= 4 or known(p.channels))
        local is_long = smaller > 4 and smaller * v.lanes * p.element_bytes >= LONG_GROUP_BYTES
        if is_filled and not is_long then vectors("by" .. group, group, v.lanes > 1) end
        smaller = group
      end
      if is_plain and repays_longest_group(p, v) then vectors("by16", 16, true) end
      -- Leaving out open counts below one vector lets the table give those to a narrower one.
      if not (known(p.channels) or v.lanes == 1 or v.is_scalable) then vectors("whole", 1, true) end
    end
    -- A known window does better in one tree if it is one step, of integers, or short of registers.
    local taps = known(p.taps)
    local prefers_tree = taps and (taps <= STEP_PIXELS or p.codes or p.registers <= TOTAL_REGISTERS)
    local is_run = is_plain and p.has_runs and v.lanes > 1 and not prefers_tree
    if not (is_run and needs_one_loop(p, v)) then groups("", false) end
    if x.is_binned and known(x.input) and p.may_tile then groups("_unrolled", true) end
    if is_run then add("run", { emit = by_runs }) end
    if is_plain then buffered(p, v, add) end
  end,

  emit = by_windows,
}
