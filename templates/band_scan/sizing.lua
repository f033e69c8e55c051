-- Shares the stack between the height of a band and the width of a strip. Strips overlap by a
-- window, so they want to be wide; bands share the rows of their windows, so they want to be tall.
local axis = require "templates.lib.axis"
local passes = require "templates.band_scan.passes"
local util = require "templates.lib.util"

local MOST_BYTES = 24576 -- While that is enough, it leaves some of the first cache to the tensors.
local MOST_LINES, SHORT_PIECE = 32, 8
local MOST_FLOAT_TERMS = 64 -- That are added one after another.
local MOST_SHUFFLED_STRIDES = 4
local INPUT_LOADS = 2 -- What a load of the input costs, as it seldom comes from the first cache.
local LINE_LOADS, BAND_LOADS = 24, 8 -- What it costs to start a line, and a column of a band.

---@class BandVariant
---@field channels? integer Taken at a time. Without it, a line holds a row's pixels as they are.
---@field cell integer The lanes of a pixel in a line; if the channels are open, the most.
---@field picks? boolean Whether outputs are made a vector at a time, rather than a pixel.
---@field last_axis? LastAxis Left to be pooled afterwards.
---@field descent "direct"|"running"|"deep"|"scanned"
---@field height integer The lines of a band.
---@field block integer The windows that share their middle rows.
---@field pitch integer The lanes of a line,
---@field slack integer and how many of them are only for whole vectors to run into.
---@field pieces integer A window too long for a line is cut into so many, laid on each other,
---@field rest integer and these taps more.
---@field last Pass
---@field spans integer The lines for the passes' results,
---@field state integer for what lasts from band to band,
---@field weights integer and for each lane's factor in the divisor.

---Fills in the rest of a variant from its `channels`, `cell` and `picks`.
---@param p Pool
---@param v Vector
---@param variant BandVariant
---@return number loads For each vector of outputs, roughly. Infinite if nothing fits.
return function(p, v, variant)
  local x, y, cell, is_sum = p.x, p.y, variant.cell, p.op ~= "max"
  local size, rows, outputs = assert(known(x.size)), assert(known(y.size)), known(x.output)
  local stride = y.stride // axis.common_step(y)
  local terms = is_sum and not p.codes and MOST_FLOAT_TERMS or math.maxinteger
  local windows = math.min(rows // stride - 1, known(y.output) or rows)
  variant.weights = variant.picks and is_sum and axis.weights_vary(p, x) and 1 or 0
  local least, layers = math.huge, (known(p.z.size) or 1) * INPUT_LOADS

  local z = p.z
  local can_run_deep = is_sum
    and p.codes
    and known(z.size)
    and z.size > z.stride
    and z.dilation == 1
    and rows >= stride
    and p.parts == 1
  local period = v.lanes // util.gcd(x.dilation * cell, v.lanes)
  local is_known = variant.channels or known(p.channels)
  local overrun = variant.picks and x.stride > 1 and x.stride + 2 or 2

  local function try(bytes, last, descent, height, block, loads)
    local pieces, rest = size // last.size, size % last.size
    local state = (descent == "running" or block > height) and 1 or 0
    local spans, others = last.before and 1 or 0, state + variant.weights + math.min(rest, 1)
    local room, extent = bytes // v.lane_bytes // v.lanes, (last.size - 1) * x.dilation + 1
    local slack = variant.channels and 0 or (overrun + last.number) * v.lanes
    local pitch = room // (height + spans + others) * v.lanes
    local count = ((pitch - slack) // cell - extent) // x.stride + 1
    if count < 1 then return end
    if outputs then count = util.ceil_div(outputs, util.ceil_div(outputs, count)) end
    local span = (count - 1) * x.stride + extent
    if is_known then pitch = util.ceil_div(span * cell, v.lanes) * v.lanes + slack end
    local inside = math.min(span, known(x.input) or span)
    if block > height and inside * cell > (count * cell - v.lanes) * height then return end
    local cost = inside * pieces * loads + span * last.cost + count * x.stride * rest * loads
    cost = (cost + LINE_LOADS * (pieces + rest) * v.lanes / cell) / count
    if cost * (bytes > MOST_BYTES and 1.1 or 1) >= least then return end
    -- A pass over a short line would wait for the stores of the one before, so lines take turns.
    if (height * 2 + others) * pitch <= room * v.lanes then spans = spans * height end
    least, variant.last, variant.pieces, variant.rest = cost, last, pieces, rest
    variant.descent, variant.height, variant.block = descent, height, block
    variant.pitch, variant.slack, variant.spans, variant.state = pitch, slack, spans, state
  end

  local whole = passes.plan(size, is_sum, period)
  if variant.picks and x.stride > 1 and size <= MOST_SHUFFLED_STRIDES * x.stride then
    whole = { size = size, parts = { 0 }, singles = 0, number = 1, cost = 2, by_shuffles = size }
  end
  for _, bytes in ipairs { math.min(p.stack_bytes, MOST_BYTES), p.stack_bytes } do
    for height = 1, math.min(MOST_LINES, known(y.output) or MOST_LINES) do
      local setup = BAND_LOADS / height
      try(bytes, whole, "direct", height, height, rows * layers + 1 + setup / 4)
      if can_run_deep then
        local loads = (2 * stride + (rows - stride) / height) * INPUT_LOADS + 4 + setup
        try(bytes, whole, "deep", height, height, 2 * z.stride * loads)
      end
      if is_sum and p.codes and windows > 1 then
        try(bytes, whole, "running", height, height, 2 * stride * layers + 2 + setup)
      elseif height <= windows and windows > 1 then
        local loads, block = 2 * stride * layers + 3 + setup, math.min(windows // height, terms)
        local middle = (rows - (height + 1) * stride) * layers
        try(bytes, whole, "scanned", height, height, loads + middle / height)
        if height > 1 and block > 1 and (not is_sum or p.dtype == "f32") then
          loads = loads + stride * layers + setup + middle / (block * height * block)
          try(bytes, whole, "scanned", height, min(windows, (block + 1) * height - 1), loads)
        end
      end
    end
  end

  -- Few long pieces share the most, but short ones take less of a small stack.
  local longest = math.min(size // 2, p.stack_bytes // v.lane_bytes // cell // x.dilation // 4)
  for piece = 1, size > 1 and math.max(longest, 1) or 0 do
    local is_tried = piece <= SHORT_PIECE or piece > longest - SHORT_PIECE or size % piece == 0
    if is_tried and math.max(size // piece // 2, size % piece) <= terms then
      try(p.stack_bytes, passes.plan(piece, is_sum, period), "direct", 1, 1, rows * layers + 3)
    end
  end
  return least
end
