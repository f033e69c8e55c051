-- Widely overlapping windows, with lanes across channels, in two passes through a buffer on the
-- stack. That holds every row of a strip of columns if it can; else a ring of rows, whose pitch
-- keeps them from crowding the cache; and on an open plane, a band of rows.
local access = require "templates.lib.access"
local axis = require "templates.lib.axis"
local ceil_div = require("templates.lib.util").ceil_div
local clamp = require "templates.lib.edges.clamp"
local family = require "templates.lib.family"
local operand = require "templates.lib.operand"
local peel = require "templates.lib.edges.peel"
local rules = require "templates.lib.rules"
local threads = require "templates.lib.threads"
local tiling = require "templates.lib.tiling"
local two_pass = require "templates.lib.two_pass"

local MOST_PEELED = 24 -- Windows in a tile, in either pass.
local CLAMPED = 10 -- The same on an open plane.
local ENOUGH_COLUMNS = 6
local CROWDING_BYTES = 1024 -- Pixels of this size may fall into four sets of a cache, or fewer.
local MOST_GROUPED_TAPS = 5 -- A window keeps about a register for each.
local MOST_BAND_BYTES = 24576

---Returns a `Passes.channels` that takes the vectors of a group one after another.
---@param v Vector
---@param group Lanes[]
---@return fun(body: fun(group: Lanes[]))
local function one_by_one(v, group)
  return function(body)
    for i, lanes in ipairs(group) do
      lanes.slot = (i - 1) * v.lanes
      body { lanes }
    end
  end
end

---Walks strips of columns through the buffer.
---@param k Kernel
---@param passes Passes
---@param how Tiling
---@param band RowBand
local function each_strip(k, passes, how, band)
  k:tiles(k.p.x, how, function(across)
    local first = across.first or across.output + across.windows[1].output
    local width = across.size or #across.windows
    two_pass(k, passes, { first = first, width = width, tile = across }, band)
  end)
end

---@alias Schedule fun(k: Kernel, variant: table, passes: Passes)

---@type Schedule
local function whole_height(k, variant, passes)
  local function tiles(body) k:tiles(k.p.y, { edges = "peel", size = MOST_PEELED }, body) end
  local how = { group = variant.vectors, whole_only = true }
  local band = { limit = k.p.y.input, tiles = tiles }
  k.b:strip("channel", k.v, passes.block, how, function(group)
    passes.channels = one_by_one(k.v, group)
    each_strip(k, passes, { edges = "peel", size = variant.width }, band)
  end)
end

---@type Schedule
local function in_bands(k, variant, passes)
  local b, y, input, height = k.b, k.p.y, passes.input, variant.height
  k:assume_step(y.output, CLAMPED, "rows")
  function passes.channels(body)
    b:strip("channel", k.v, passes.block, { group = 2 }, function(group)
      for _, lanes in ipairs(group) do
        body { lanes }
      end
    end)
  end
  if variant.vectors * k.v.lanes * k.p.element_bytes <= access.LINE_BYTES then
    local is_roomy = less(k.p.in_pixel * k.p.element_bytes, CROWDING_BYTES)
    b:assume("channels", is_roomy, "single lines of such large pixels would crowd a cache")
  end
  b:loop("next_band", 0, y.output, height, function(next_band)
    local first = b:let("band", min(next_band, y.output - CLAMPED))
    local limit = b:let("limit", min(next_band + height, y.output))
    local top = b:let("band_top", max(axis.start(y, first), 0))
    local view = operand.copy(passes.buffer)
    passes.input, view.shift = k:at("in_band", input, { y = top }), -top * view.row
    local function tiles(body)
      b:loop("next_oy", first, limit, CLAMPED, function(next_oy)
        local oy = b:let("oy", min(next_oy, limit - CLAMPED))
        body(clamp.tile(y, oy, CLAMPED), view)
      end)
    end
    local rows = b:let("rows", min(axis.start(y, limit - 1) + y.extent, y.input) - top)
    each_strip(k, passes, { edges = "clamp", size = CLAMPED }, { limit = rows, tiles = tiles })
  end)
end

---@type Schedule
local function in_a_ring(k, variant, passes)
  local b, y, x, ring = k.b, k.p.y, k.p.x, passes.buffer
  local height, width, step = variant.height, variant.width, variant.height * y.stride
  function passes.channels(body) b:strip("channel", k.v, passes.block, variant, body) end

  ---The ring, with the rows of one tile of windows in their positions.
  local function view_of(down, band)
    local view, slots = operand.copy(ring), {}
    for i = 0, variant.rows // step - 1 do
      slots[i] = k:at("slot" .. i, ring, { y = (band + i) % (variant.rows // step) * step }).pointer
    end
    view.tables = { pointers = {}, y = {} }
    for row = -down.origin, variant.rows - 1 do
      view.tables.pointers[row + down.origin] = slots[row // step]
      view.tables.y[row + down.origin] = row % step * ring.row
    end
    return view
  end

  b:loop("strip", 0, ceil_div(x.output, width), 1, function(strip)
    local columns =
      { first = strip * width, width = b:let("width", min(width, x.output - strip * width)) }
    function columns.cases(body) peel.branch(k, x, width, strip, body) end
    b:loop("band", 0, ceil_div(y.output, height), 1, function(band)
      local function rows_until(number)
        return max(min(axis.start(y, (number + 1) * height - 1) + y.extent, y.input), 0)
      end
      two_pass(k, passes, columns, {
        first = b:let("done", min(band, 1) * rows_until(band - 1)),
        limit = b:let("needed", rows_until(band)),
        slot = function(iy) return (iy + y.pad_before) % variant.rows end,
        tiles = function(body)
          local function tile(down, number) body(down, view_of(down, number)) end
          peel.branch(k, y, height, band, tile)
        end,
      })
    end)
  end)
end

---@type Variants
local function ring_variant(p, v, add)
  local height = less(2 * p.y.stride, p.y.extent - 1) and 4 or 2
  local step = height * p.y.stride
  local rows, best = ceil_div(axis.span(p.y, height), step) * step, nil
  -- Fewer lines are slower to fetch, but leave room for strips that overlap less.
  for _, lines in ipairs { 1, 2, 4 } do
    local block = min(math.max(lines * access.LINE_BYTES // p.element_bytes, v.lanes), p.channels)
    local vectors = ceil_div(block, v.lanes)
    local fits = p.stack_bytes // (rows * vectors * v.lanes * v.lane_bytes)
    if fits > 0 and (not best or fits > min(p.x.extent, ENOUGH_COLUMNS)) then
      local width = ceil_div(p.x.output, ceil_div(p.x.output, math.min(fits, MOST_PEELED)))
      best = { walk = in_a_ring, rows = rows, height = height, width = width }
      best.block, best.vectors = block, vectors
      best.group = p.x.extent <= MOST_GROUPED_TAPS and access.vectors_per_line(p, v) or 1
    end
  end
  if best then add("ring_by" .. best.vectors, best) end
end

return family {
  rules = {
    rules.any_order,
    rules.across_channels,
    rules.aligned_channels,
    rules.known_lanes,
    rules.unrolled_window,
    rules.several_windows,
    rules.sliding_across,
    {
      id = "overlap",
      need = "eh > 2 * sh && unroll != window",
      why = "it shares unrolled work between windows that overlap by more than half",
    },
  },

  variants = function(p, v, add)
    local y, x, channels, vector_bytes = p.y, p.x, known(p.channels), v.lanes * v.lane_bytes
    if tiling.can_clamp(p) and v.lanes > 1 and y.size > 3 * y.stride and x.size > 3 * x.stride then
      for _, vectors in ipairs { 2, math.max(2 * access.LINE_BYTES // vector_bytes, 2) } do
        local bytes = vectors > 2 and p.stack_bytes or math.min(p.stack_bytes, MOST_BAND_BYTES)
        local room = bytes // (CLAMPED * vectors * vector_bytes)
        local height = ((room - y.extent) // y.stride + 1) // CLAMPED * CLAMPED
        local variant = { walk = in_bands, height = height, width = CLAMPED, vectors = vectors }
        variant.rows, variant.block = axis.span(y, height), vectors * v.lanes
        if height > 0 then add(vectors > 2 and "band_by" .. vectors or "band", variant) end
      end
    end
    if not known(y.input * x.input) then return end

    local overlaps_across = x.extent > 2 * x.stride
    local is_cramped = y.input * min(x.output, MOST_PEELED) * 2 * vector_bytes > p.stack_bytes
    if channels and channels >= v.lanes and v.lanes > 1 and not y.is_binned then
      local is_crowded = channels * p.element_bytes >= CROWDING_BYTES
      is_cramped = is_cramped and 2 * channels * p.element_bytes >= access.LINE_BYTES
      if is_cramped or is_crowded or not overlaps_across then ring_variant(p, v, add) end
    end
    -- Single lines of large pixels fall into too few sets of a cache.
    local fills_line = 2 * v.lanes * p.element_bytes == access.LINE_BYTES
    local most = less(v.lanes, p.channels) and 2 or 1
    if fills_line and (channels or 0) >= 8 * v.lanes then most = 4 end
    for _, vectors in ipairs(overlaps_across and { 1, 2, 4 } or {}) do
      local fits = p.stack_bytes // (y.input * vectors * vector_bytes) --[[@as integer]]
      local width = axis.fitted(x, fits)
      local variant = { walk = whole_height, rows = y.input, vectors = vectors }
      variant.width = math.min(width, MOST_PEELED)
      if vectors <= most and width > 0 then add("plane_by" .. vectors, variant) end
    end
  end,

  emit = function(k, variant)
    local p, cell = k.p, variant.vectors * k.v.lanes
    local buffer = k:buffer("buffer", variant.rows, variant.width, cell)
    k:planes(function(input, output)
      local block = variant.block or k.divide and cell
      local function run(from, to)
        local passes = { input = from, output = to, buffer = buffer, block = block or p.channels }
        variant.walk(k, variant, passes)
      end
      if not block then return run(input, output) end
      k.b:assume("parts", not k.divide or p.channels ~= 1, "it has no channels to divide")
      if k.divide then threads.require_steps(k, p.channels, block) end
      k:channel_blocks(input, output, block, run)
    end)
    return "along the rows into a buffer, then down its columns; the windows are unrolled"
  end,
}
