-- Walking a row of an open length in spans of whole vectors.
local axis = require "templates.lib.axis"
local ceil_div = require "templates.lib.ceil_div"

local MOST_PADS = 2 -- Each is a copy of the code for the start of a row.

---Some vectors of a row's outputs, and the vectors of the input that they need.
---@class Span: Stretch
---@field input Index Where those start.
---@field outputs integer
---@field inputs integer Elements, like `outputs`.

---@class Spans
---@field outputs integer The most in one span.
---@field inputs integer The most that one reads, from its start or the row's.
---@field fastest fun(body: fun(span: Span))
---@field smallest fun(body: fun(span: Span)) With the least code.

---The least power of two from `count` up.
---@param count integer
---@return integer
local function rounded_up(count) return count <= 1 and 1 or 2 * rounded_up((count + 1) // 2) end

---@param b Builder
---@param p Pool
---@param v Vector
---@param variant {width?: integer, short?: integer} Vectors in a span's outputs, or in a whole row.
---@return Spans
return function(b, p, v, variant)
  local x, width = p.x, v.lanes
  local most_pad, most_past = axis.overhang(p, x)
  local least_pad = most_pad - axis.most_pad(x, most_pad - x.pad_before)
  b:assume("borders", most_pad - least_pad < MOST_PADS, "its padding must be all but known")

  local function inputs_for(outputs) return (outputs - 1) * x.stride + x.extent end

  -- How many outputs and inputs the span that starts a row has. A short row has no other.
  local leading, longest = (variant.width or 1) * width, variant.short and variant.short * width
  local shortest = longest and longest - width + 1 or 1
  if longest then
    local why = ("it takes rows of %d to %d elements"):format(shortest, longest)
    b:assume("width", both(at_most(shortest, x.input), at_most(x.input, longest)), why)
    local outputs = (longest + most_pad + most_past - x.extent) // x.stride + 1 --[[@as integer]]
    b:assume("width", outputs > 0, "the window must fit its vectors")
    leading = math.min(rounded_up(outputs), ceil_div(outputs, width) * width)
  end

  ---@param outputs integer
  ---@param is_inside boolean
  ---@param body fun(span: Span)
  local function first_span(outputs, is_inside, body)
    local function from(pad)
      local inputs = longest or inputs_for(outputs) - pad
      local span = { output = 0, input = 0, outputs = outputs, inputs = inputs, pad = pad }
      span.real = is_inside and inputs or shortest
      local function case() body(span) end
      if pad == most_pad then return b:section(nil, case) end
      b:when(equal(x.pad_before, pad), case, function() from(pad + 1) end)
    end
    from(least_pad)
  end

  ---@param ox Index
  ---@param outputs integer
  ---@param past integer How many of its inputs may lie past the row.
  ---@return Span
  local function later_span(ox, outputs, past)
    local inputs, left = inputs_for(outputs), b:let("left", ox * x.stride - x.pad_before)
    local span = { output = ox, input = left, outputs = outputs, inputs = inputs, pad = 0 }
    span.real = math.max(inputs - past, 1)
    return span
  end

  local border = ceil_div(most_pad, width * x.stride) * width

  ---Takes one vector at a time, of which the last may be partial.
  ---@param body fun(span: Span)
  ---@param spares_masks? boolean
  local function each_vector(body, spares_masks)
    if longest then return first_span(leading, false, body) end
    if border > 0 then first_span(border, false, body) end
    local rest = border --[[@as Index]]
    if spares_masks and x.clips_after then
      local first, inside = rest, (x.input + x.pad_before - x.extent + x.stride) // x.stride
      rest = b:let("rest", max(inside // width * width, first))
      b:loop("ox", first, rest, width, function(ox) body(later_span(ox, width, 0)) end)
    end
    local past = inputs_for(width)
    b:loop("ox", rest, x.output, width, function(ox) body(later_span(ox, width, past)) end)
  end

  ---Takes two vectors at a time. The last two step back, so only they can be clipped.
  ---@param body fun(span: Span)
  local function each_pair(body)
    local before, after = ceil_div(most_pad, x.stride), ceil_div(most_past, x.stride)
    local least = leading + math.max(before, after)
    b:assume("borders", math.max(before, after) <= width + 1, "a tile must hold a whole border")
    b:assume("width", at_most(least, x.output), ("it needs rows of %d outputs"):format(least))
    local first, last = before > 0 and leading or 0, b:let("last", x.output - leading)
    if first > 0 then first_span(first, true, body) end
    b:loop("ox", first, last - width, leading, function(ox) body(later_span(ox, leading, 0)) end)
    local single = b:let("single", (last + (width - 1)) // leading * leading)
    b:when(
      both(at_most(first, single), less(single, last)),
      function() body(later_span(single, width, 0)) end
    )
    b:section(nil, function() body(later_span(last, leading, most_past)) end)
  end

  return {
    outputs = longest and leading or math.max(leading, border),
    inputs = longest or inputs_for(leading),
    fastest = variant.width == 2 and each_pair or function(body) each_vector(body, true) end,
    smallest = each_vector,
  }
end
