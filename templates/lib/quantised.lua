-- Zero points and scales. A window is reduced in narrow integer lanes, and only its result is
-- taken through wider ones and floats.
local clamp = require "templates.lib.clamp"
local reduction = require "templates.lib.reduction"

local quantised = {}

---@alias Step fun(v: Vector, value: Value, divisor: Divisor): Value

---Applies `step` in lanes of at least `bytes`, to the even and the odd lanes in turn if need be.
---@param bytes integer
---@param step Step
---@return Step
local function in_lanes_of(bytes, step)
  local function apply(v, value, divisor)
    if v.lane_bytes >= bytes then return step(v, value, divisor) end
    v:need "wide_even"
    local function half(pick, first)
      local share = is_value(divisor) and pick(v, divisor, "divisors") or divisor
      if type(divisor) == "table" then
        share = {}
        for i = first, #divisor, 2 do
          share[#share + 1] = divisor[i]
        end
      end
      return apply(v.wide, pick(v, value, first == 1 and "evens" or "odds"), share)
    end
    return v:interleave(half(v.wide_even, 1), half(v.wide_odd, 2), "joined")
  end
  return apply
end

---@param v Vector
---@param value Value
---@param number integer
---@return Value
function quantised.plus(v, value, number)
  return number == 0 and value or v:add(value, v:splat(number, "offset"), "shifted")
end

---Adds `number` for each tap that the divisor counts.
---@param v Vector
---@param sum Value
---@param number integer
---@param divisor Divisor
---@return Value
function quantised.plus_each(v, sum, number, divisor)
  if number == 0 then return sum end
  if
    known(divisor --[[@as Index]])
  then
    return quantised.plus(v, sum, number * divisor --[[@as integer]])
  end
  if type(divisor) == "table" then
    local offsets = {}
    for i, count in ipairs(divisor) do
      offsets[i] = number * count
    end
    return v:add(sum, v:splat(offsets, "offsets"), "shifted")
  end
  local counts = is_value(divisor) and divisor or v:splat(divisor, "counts")
  return v:add(sum, v:mul(counts --[[@as Value]], v:splat(number, "offset"), "offsets"), "shifted")
end

---How results become codes. They are limited only if they need it, and as late as lanes allow.
---@class Output
---@field early? {low: number, high: number} For results without the zero point, in wide lanes.
---@field late? {low: number, high: number}

---@param p Pool
---@param lane_bytes integer Where the zero point is added.
---@return Output
local function output_of(p, lane_bytes)
  local codes, from, to = assert(p.codes), p.quant_in, p.quant_out
  local range = p.clamp or codes
  local growth = from.scale / to.scale
  if p.divisor == "number" then
    growth = growth * (known(p.taps) or math.maxinteger) / p.divisor_number
  end
  local low, high = (codes.low - from.zero_point) * growth, (codes.high - from.zero_point) * growth
  if math.max(-low, high) > (lane_bytes == 2 and 2 ^ 14 or 2 ^ 20) then
    return { early = { low = range.low - to.zero_point, high = range.high - to.zero_point } }
  end
  local fits = low + to.zero_point > range.low - 0.1 and high + to.zero_point < range.high + 0.1
  return { late = not fits and range or nil }
end

---Scales in floats, and rounds to nearest even.
---@param output Output
---@param scale Step
---@return Step
local function through_floats(output, scale)
  return in_lanes_of(4, function(v, value, divisor)
    v:need "round"
    if is_value(divisor) then
      divisor = v:to_float(divisor --[[@as Value]], "counts")
    end
    local real = scale(v.floats, v:to_float(value, "real"), divisor)
    return v:round(clamp(v.floats, output.early)(real), "rounded")
  end)
end

---@param p Pool
---@param v Vector
---@param output Output
---@param value Value
---@return Value
local function code_of(p, v, output, value)
  return clamp(v, output.late)(quantised.plus(v, value, p.quant_out.zero_point))
end

---Returns what finishes a requantised maximum.
---@param p Pool
---@param v Vector
---@return fun(value: Value): Value
function quantised.maximum(p, v)
  local bytes = math.max(v.lane_bytes, 2 * p.element_bytes)
  local output = output_of(p, bytes)
  local slowly = through_floats(
    output,
    function(floats, real) return assert(floats:requantise(real)) end
  )
  local finish = in_lanes_of(bytes, function(wide, code)
    local value = quantised.plus(wide, code, -p.quant_in.zero_point)
    if p.quant_in.scale ~= p.quant_out.scale then
      value = not output.early and wide:requantise(value) or slowly(wide, value, 1)
    end
    return code_of(p, wide, output, value)
  end)
  return function(value) return finish(v, value, 1) end
end

---Returns what finishes the roundings `scaled` and `tflite-mean`, from a sum without zero points.
---Where the order of taps is proved not to matter, `ort` and `qdq` are the same as `scaled`.
---@param p Pool
---@param v Vector
---@return fun(sum: Value, divisor: Divisor): Value
function quantised.mean(p, v)
  local output = output_of(p, v.lane_bytes)
  local scale = p.rounding ~= "tflite_mean" and through_floats(output, v.scale_mean)
    or in_lanes_of(
      4,
      function(wide, sum, divisor)
        return clamp(wide, output.early)(wide:fixed_point_mean(sum, divisor))
      end
    )
  return function(sum, divisor) return code_of(p, v, output, scale(v, sum, divisor)) end
end

---The roundings `ort` and `qdq`, which sum real values. The template must keep the taps in order.
---@param p Pool
---@param v Vector
---@return Reduction
function quantised.dequantising(p, v)
  v:need "round"
  local floats, range, zero_point =
    assert(v.floats), assert(p.clamp or p.codes), p.quant_out.zero_point
  local before = p.rounding == "ort" and zero_point or 0
  local after = zero_point - before
  local output, is_precise = output_of(p, 4), at_most(p.taps, 1 << 20 - 8 * p.element_bytes)
  local fits = is_precise == true and not (output.early or output.late)
  local limit =
    clamp(floats, not fits and { low = range.low - after, high = range.high - after } or nil)
  local in_scale = floats:splat(p.quant_in.scale, "in_scale")
  local out_scale = floats:splat(p.quant_out.scale, "out_scale")
  return reduction(v, {
    is_sum = true,
    vector = floats,
    prepare = function(tap)
      local steps = v:to_float(quantised.plus(v, tap, -p.quant_in.zero_point), "steps")
      return floats:mul_unfused(steps, in_scale, "real")
    end,
    finish = function(sum, divisor)
      local counts = is_value(divisor) and v:to_float(divisor --[[@as Value]], "counts")
        or floats:splat(divisor, "counts")
      local steps = floats:div(floats:div(sum, counts, "mean"), out_scale, "steps")
      -- A division by a power of two is a product to a compiler, but an exact one.
      local rounded = v:round(limit(quantised.plus(floats, steps, before)), "rounded")
      return quantised.plus(v, rounded, after)
    end,
  })
end

return quantised
