-- A tile of output pixels at a time, with lanes across channels. Overlapping windows share their
-- loads and partial results. Borders are peeled where they are known, and clamped on an open plane.
local access = require "templates.lib.access"
local axis = require "templates.lib.axis"
local clamp = require "templates.lib.edges.clamp"
local combine = require "templates.lib.combine"
local family = require "templates.lib.family"
local rules = require "templates.lib.rules"
local tiling = require "templates.lib.tiling"
local util = require "templates.lib.util"

local MOST_LOADS, MOST_CLAMPED_LOADS = 256, 144 -- For one tile.
local SMALL_PIXEL_BYTES = 8 -- Storing one so small by itself wastes most of a store.
local SHORT_VECTOR_BYTES = 16 -- A longer one is worth overrunning only if it is half full.
local FEW_VECTORS = 2 -- Of channels. So few do not repay finding a tile's taps for each pixel.

---Reduces a window whose row fits a vector: down by one load for each row, then across by slides.
---@param k Kernel
---@param block Block
---@return fun(r: integer, c: integer): Value
local function by_slides(k, block)
  local channels, dilation = k.p.channels, k.p.x.dilation
  return function(r, c)
    local first, last = block.across.windows[c].first, block.across.windows[c].last
    local lanes = { count = (last + 1 - first) * channels }
    local function row(y) return k:load(block.from, { y = y, x = first }, lanes) end
    local rows = k:reduce_along(block.down, row)(r)
    local function pixel(i)
      return i == 0 and rows or k.v:slide(rows, rows, i * dilation * channels, "pixel" .. i)
    end
    return combine.all(k.reduction, 0, (last - first) // dilation, pixel)
  end
end

---Takes less than a vector of channels in whole vectors, which run on into the next pixels. The
---last pixels of an image have none, so they are left out of the tiles and taken one by one.
---@param k Kernel
---@param variant table
---@param input Operand
---@param output Operand
local function overrunning(k, variant, input, output)
  local b, p, y, x, lanes, width = k.b, k.p, k.p.y, k.p.x, k.v.lanes, variant.width
  b:assume("parts", k.may_overrun, "it stores past each pixel")
  local least = lanes * p.element_bytes > SHORT_VECTOR_BYTES and lanes // 2 or 0
  local why = ("it is for %d to %d channels"):format(least + 1, lanes - 1)
  b:assume("channels", both(less(least, p.channels), less(p.channels, lanes)), why)
  b:assume("width", at_most(lanes, min(x.input, x.output) * p.channels), "a row must fill a vector")

  local low = b:let("first_short_row", max(y.output - axis.sharing_last(p, y), 0))
  local safe = b:let("safe_columns", x.output - (lanes - 1) // p.channels * axis.sharing_last(p, x))
  local tiled = b:let("tiled_columns", safe * util.one_if(at_most(width, safe)))
  k:assume_step(x.output, width, "columns")
  local function pool(block) k:pool_block(block, { { count = lanes } }, {}) end
  local function row(down)
    local limit = b:let("columns", tiled + (x.output - tiled) * util.one_if(less(down.first, low)))
    b:loop("next_ox", 0, limit, width, function(next_ox)
      local across = clamp.tile(x, b:let("ox", min(next_ox, limit - width)), width)
      k:enter(input, output, down, across, pool)
    end)
  end
  local function rows() k:tiles(y, { edges = "clamp", size = 1 }, row) end
  b:region("whole vectors, which run on into the next pixel", rows)

  local function pixel(oy, ox)
    local taps = { y = k:taps(y, oy), x = k:taps(x, ox) }
    local to = k:at("to", output, { y = oy, x = ox })
    k:pool_window(input, to, taps)({ { count = p.channels } }, 1)
  end
  b:region("the last pixels, in partial vectors", function()
    b:loop("oy", low, y.output, 1, function(oy)
      b:loop("ox", tiled, x.output, 1, function(ox) pixel(oy, ox) end)
    end)
  end)
end

---Whether one load can take a row of a window, and no other window has much use for it.
---@param p Pool
---@param v Vector
---@return boolean
local function holds_window_row(p, v)
  local x, channels = p.x, known(p.channels)
  if p.ordered or x.is_binned or not channels or not v:has "slide" then return false end
  if known(p.in_pixel) ~= channels then return false end
  local fills = channels * p.element_bytes > SMALL_PIXEL_BYTES and v.lanes // (x.extent * channels)
  return fills == 1 and x.size > 1 and x.extent <= x.stride + 1
end

---@type Variants
local function peeled_variants(p, v, add)
  local y, x, channels, per_line = p.y, p.x, known(p.channels), access.vectors_per_line(p, v)
  local function tiles(height, width, group, more)
    local loads = (known(p.z.size) or 1) * axis.reach(y, height) * axis.reach(x, width) * group
    -- A tile more than twice the output is the same kernel as a smaller one.
    local is_used = at_most(height // 2 + 1, y.output) and at_most(width // 2 + 1, x.output)
    local variant, fits = more or {}, loads <= (v.lanes > 1 and MOST_LOADS or MOST_LOADS // 4)
    variant.edges, variant.height, variant.width, variant.group = "peel", height, width, group
    variant.overruns = channels and channels < v.lanes and not v.is_scalable
    if variant.slides then return add("1x4_slid", variant) end
    if is_used and fits then add(height .. "x" .. width, variant) end
  end
  -- Where no distance between taps is known, clamped tiles find theirs with fewer products.
  local is_open = not channels and tiling.can_clamp(p) and not p.adaptive and v.align == 1
  if not p.may_tile or is_open and not v.masks and v:has "first" then return tiles(1, 1, 1) end
  if v.lanes == 1 or not axis.rewards_sharing(y) or x.output == 1 then
    tiles(1, 1, channels and 4 or 1)
    local is_pair = channels == 2 * v.lanes and channels * p.element_bytes >= access.LINE_BYTES
    if v.lanes > 1 or known(x.output) then tiles(1, 4, is_pair and 2 or 1) end
  end
  if v.lanes == 1 then return end
  if less(y.stride, y.extent) then
    tiles(2, 2, per_line)
    -- A tile of one column reads and writes each row in order, as prefetchers need. Without a loop
    -- over its channels, gcc would carry a column's taps to the next tile, and spill them.
    if (channels or 0) >= 4 * v.lanes and not p.ordered then
      tiles(2, 1, channels >= 8 * v.lanes and 4 or 2, { together = true })
      if y.stride == 1 and y.size > 2 then tiles(4, 1, per_line, { together = true }) end
    end
    tiles(2, 4, 1)
    tiles(4, 4, 1)
  end
  if holds_window_row(p, v) then tiles(1, 4, 1, { slides = true }) end
  if y.size == 1 and less(3 * x.stride, x.extent) then tiles(1, 8, 1) end
end

---@type Variants
local function clamped_variants(p, v, add)
  local function tiles(height, width, channels)
    height, width = axis.fitted(p.y, height), axis.fitted(p.x, width)
    if axis.reach(p.y, height) * axis.reach(p.x, width) > MOST_CLAMPED_LOADS then return end
    local name = ("clamped_%dx%d%s"):format(height, width, channels and "_" .. channels or "")
    add(name, { edges = "clamp", height = height, width = width, channels = channels })
  end
  local overlaps = p.y.stride < p.y.extent
  tiles(1, 1)
  tiles(overlaps and 2 or 1, overlaps and 2 or 4)
  if p.y.stride == 1 and p.y.size > 1 then tiles(4, 4) end
  if not v.is_scalable then tiles(1, overlaps and 2 or 4, "few") end
  if not (v.is_scalable or v.masks) then tiles(1, overlaps and 2 or 4, "short") end
end

return family {
  rules = {
    rules.across_channels,
    rules.aligned_channels,
    rules.unrolled_window,
    rules.several_windows,
    { id = "order", when = "ordered", need = "!deep", why = "it takes a window's depth first" },
  },

  variants = function(p, v, add)
    if tiling.can_clamp(p) and v.lanes > 1 and p.may_tile then clamped_variants(p, v, add) end
    if tiling.can_peel(p) then peeled_variants(p, v, add) end
  end,

  emit = function(k, variant)
    local b, p, v = k.b, k.p, k.v
    local function channels(body)
      b:strip("channel", v, p.channels, { group = variant.group, whole_only = true }, body)
    end

    local function each_tile(input, output, down, body)
      local how = { edges = variant.edges, size = variant.width, reads_back = true }
      how.peels_last = variant.overruns and down.room ~= nil
      k:tiles(p.x, how, function(across) k:enter(input, output, down, across, body) end)
    end

    local function channels_inside(input, output, down)
      each_tile(input, output, down, function(block)
        local how = { overruns = variant.overruns, totals = variant.slides and by_slides(k, block) }
        channels(function(group)
          if variant.together then return k:pool_block(block, group, how) end
          for _, lanes in ipairs(group) do
            k:pool_block(block, { lanes }, how)
          end
        end)
      end)
    end

    local function channels_outside(input, output, down)
      b:assume("channels", at_most(p.channels, FEW_VECTORS * v.lanes), "it is for a few channels")
      channels(function(group)
        local place = { channel = group[1].at }
        local from, to = k:at("in_block", input, place), k:at("out_block", output, place)
        local function pool(block) k:pool_block(block, { { count = group[1].count } }, {}) end
        each_tile(from, to, down, pool)
      end)
    end

    k:planes(function(input, output)
      if variant.channels == "short" then return overrunning(k, variant, input, output) end
      local row = variant.channels == "few" and channels_outside or channels_inside
      local how = { edges = variant.edges, size = variant.height, peels_last = variant.overruns }
      k:tiles(p.y, how, function(down) row(input, output, down) end)
    end)
    local size = variant.height .. "x" .. variant.width
    return ("unrolled tiles of %s output pixels, with %sed borders"):format(size, variant.edges)
  end,
}
