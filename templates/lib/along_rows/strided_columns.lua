-- One vector's worth of output columns, pooled across by strided loads.
--
-- Taps that lie inside the input for the same outputs form a band. Each band is reduced by itself,
-- in as many lanes as it has, and only then moved into place and padded with the identity.
local axis = require "templates.lib.axis"
local divisors = require "templates.lib.divisors"
local memo = require "templates.lib.memo"
local reduction_of = require "templates.lib.reducing.reduction"
local taps = require "templates.lib.taps"

---@class Columns
---@field input Index Where to point in a row of the input.
---@field output Index
---@field count Index
---@field bands integer
---@field reduce fun(band: integer, from: Pointer, row: Index, label: integer): Value
---@field finish fun(band_of: (fun(band: integer): Value), down: Index): Value
---@field divide fun(value: Value, down: Index): Value Finishes a value whose lanes are in place.
---@field tap fun(k: integer, from: Pointer, row: Index, label: string): Value? In its lanes.
---@field of_first_tap fun(value_of: fun(k: integer): Value): Value For each lane's first real tap.

---@class Band
---@field first Index The first output for which its taps are inside.
---@field limit Index
---@field offsets Index[] Of its taps, from an output's number times the stride.

---The outputs whose tap at `offset` lies before `position`.
---@param x Axis
---@param offset Index
---@param position Index
---@return Index
local function outputs_before(x, offset, position)
  return min(x.output, (max(position - offset, 0) + (x.stride - 1)) // x.stride)
end

---Groups the taps by the outputs for which they lie from `low` up to `high`, where those are given.
---@param x Axis
---@param low Index?
---@param high Index?
---@return Band[]
local function bands_of(x, low, high)
  local bands = {}
  for k = 0, x.size - 1 do
    local offset = k * x.dilation - x.pad_before
    local first = low and outputs_before(x, offset, low) or 0
    -- The last window ends at most this far past the input, even in ceil mode.
    local overhang = x.pad_after + (x.stride - 1)
    local may_pass = k > 0 and less((x.size - 1 - k) * x.dilation, overhang)
    local limit = high and may_pass and outputs_before(x, offset, high) or x.output
    local band = bands[#bands]
    if band and equal(band.first, first) == true and equal(band.limit, limit) == true then
      band.offsets[#band.offsets + 1] = offset
    elseif less(first, limit) then
      bands[#bands + 1] = { first = first, limit = limit, offsets = { offset } }
    end
  end
  return bands
end

---A tap's place in a group of `stride` elements that lies inside the row for all of its band.
---@param x Axis
---@param band Band
---@param offset Index
---@return integer?
local function phase_of(x, band, offset)
  local lead, trail = band.offsets[1], band.offsets[#band.offsets]
  local before, after = offset - lead, trail - offset
  if known(x.input) then
    before, after =
      band.first * x.stride + offset, x.input - 1 - (band.limit - 1) * x.stride - offset
  end
  local phase = max((offset - lead) % x.stride, x.stride - 1 - after) --[[@as integer]]
  return phase <= before and phase or nil
end

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param part Part
---@return Columns
return function(b, p, v, reduction, part)
  local x = p.x

  ---The lanes that come before output `column`.
  ---@param name string
  ---@param column Index
  ---@return Index
  local function lanes_before(name, column)
    if equal(column, x.output) == true then return part.count end
    return b:let(name, min(max(column - part.at, 0), part.count))
  end

  ---@param bands Band[]
  ---@return {skip: Index, stop: Index}[]
  local function spans_of(bands)
    local spans = {}
    for i, band in ipairs(bands) do
      spans[i] =
        { skip = lanes_before("skip", band.first), stop = lanes_before("stop", band.limit) }
      if equal(band.first, 0) ~= true and equal(band.limit, x.output) ~= true then
        spans[i].stop = b:let("stop", max(spans[i].stop, spans[i].skip))
      end
    end
    return spans
  end

  ---Moves a band's value to its own lanes.
  ---@param by Reduction
  ---@param value Value
  ---@param span {skip: Index, stop: Index}
  ---@return Value
  local function placed(by, value, span)
    if span.skip ~= 0 then value = by.vector:shift_in(value, by.identity(), span.skip, "moved") end
    if equal(span.stop, part.count) == true then return value end
    return by.vector:first(value, by.identity(), span.stop, "inside")
  end

  ---@param by Reduction
  ---@param spans {skip: Index, stop: Index}[]
  ---@param value_of fun(band: integer): Value
  ---@return Value
  local function merged(by, spans, value_of)
    return taps.tree(v, by, 1, #spans, function(i) return placed(by, value_of(i), spans[i]) end)
  end

  local bands = bands_of(x, x.clips_before and 0 or nil, x.clips_after and x.input or nil)
  local spans = spans_of(bands)

  ---Divides by each column's own divisor. Few differ, so each is tried and its lanes are picked.
  ---@return fun(sum: Value, down: Index): Value
  local function known_divisors()
    local runs, column = {}, 0
    local first_clipped = axis.first_clipped(x)
    while column < x.output do
      local left = column * x.stride - x.pad_before
      local weight = axis.weight(p, x, left)
      if #runs == 0 or runs[#runs].weight ~= weight then
        runs[#runs + 1] = { weight = weight, start = lanes_before("edge", column) }
      end
      column = math.max(column + 1, left >= 0 and first_clipped or 0)
    end
    return function(sum, down)
      local mean = memo(
        function(weight) return reduction.finish(sum, divisors.of(p, down, weight)) end
      )
      local result = mean(runs[#runs].weight)
      for i = #runs - 1, 1, -1 do
        local stop = runs[i + 1].start
        if equal(stop, part.count) == true then
          result = mean(runs[i].weight)
        elseif equal(stop, runs[i].start) ~= true then
          result = v:first(mean(runs[i].weight), result, stop, "merged")
        end
      end
      return result
    end
  end

  ---The same for rows of any length: the divisors are the pool of a row of ones.
  ---@return fun(sum: Value, down: Index): Value
  local function open_divisors()
    local counted = p.divisor == "valid" and bands or bands_of(x, nil, x.input + x.pad_after)
    local across = merged(
      reduction_of(v, { is_sum = true, finish = reduction.finish }),
      counted == bands and spans or spans_of(counted),
      function(i) return v:splat(#counted[i].offsets, "taps") end
    )
    across = v:max(across, v:splat(1, "one"), "across") -- Unused lanes must not divide by zero.
    return function(sum, down)
      local divisor = divisors.computed(p, v, down, across)
      return reduction.finish(sum, divisor)
    end
  end

  local varies = p.divisor == "valid" and axis.clips(x) or p.divisor == "padded" and x.clips_after
  local divide = reduction.is_sum
    and varies
    and (known(x.input) and known_divisors or open_divisors)()

  local function finish(value, down)
    if divide then return divide(value, down) end
    return reduction.finish(value, divisors.of(p, down, x.size))
  end

  local function load(i, offset, from, row, name)
    local span, phase = spans[i], phase_of(x, bands[i], offset)
    local index = row + span.skip * x.stride + offset
    return reduction.load_every(from, index, span.stop - span.skip, x.stride, phase, name)
  end

  ---Which tap of the window has this offset.
  local function number_of(offset) return (offset + x.pad_before) // x.dilation end

  return {
    input = part.at * x.stride,
    output = part.at,
    count = part.count,
    bands = #bands,
    reduce = function(i, from, row, label)
      local offsets = bands[i].offsets
      return taps.tree(
        v,
        reduction,
        1,
        #offsets,
        function(k) return load(i, offsets[k], from, row, ("x%d_%d"):format(label, k - 1)) end
      )
    end,
    finish = function(band_of, down) return finish(merged(reduction, spans, band_of), down) end,
    divide = finish,
    tap = function(k, from, row, label)
      for i, band in ipairs(bands) do
        local offset = band.offsets[k - number_of(band.offsets[1]) + 1]
        if offset then
          local value = load(i, offset, from, row, ("x%s_%d"):format(label, k))
          return placed(reduction, value, spans[i])
        end
      end
    end,
    of_first_tap = function(value_of)
      local value = value_of(number_of(bands[1].offsets[1]))
      for i = 2, #bands do
        local skip = spans[i - 1].skip
        if skip == 0 then break end
        value = v:first(value_of(number_of(bands[i].offsets[1])), value, skip, "first")
      end
      return value
    end,
  }
end
