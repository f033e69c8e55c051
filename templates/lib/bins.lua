-- The bins of an adaptive axis. Output o of O covers floor(o * I / O) up to ceil((o + 1) * I / O).
-- Their lengths are the axis's `size`, or one less.
local bins = {}

---How many outputs the pattern of bins takes to repeat, and how far it moves on in the input.
---@param a Axis Its input must be known.
---@return integer outputs
---@return integer inputs
function bins.period(a)
  local divisor, rest = a.input, a.output
  while rest ~= 0 do
    divisor, rest = rest, divisor % rest
  end
  local outputs, inputs = a.output // divisor, a.input // divisor
  ---@cast outputs integer
  ---@cast inputs integer
  return outputs, inputs
end

---@param a Axis
---@param edge Index Between two outputs.
---@param up 0|1 Whether to round up.
---@return Index
local function position(a, edge, up)
  if known(a.input) then
    local outputs, inputs = bins.period(a)
    return wide_quotient(edge * inputs + up * (outputs - 1), outputs)
  end
  -- The remainder's product seldom needs 64 bits, where the input's always might.
  local rest = edge * (a.input % a.output) + up * (a.output - 1)
  return edge * (a.input // a.output) + wide_quotient(rest, a.output)
end

---@param a Axis
---@param output Index
---@return Index
function bins.first(a, output) return position(a, output, 0) end

---@param a Axis
---@param output Index
---@return Index
function bins.limit(a, output) return position(a, output + 1, 1) end

return bins
