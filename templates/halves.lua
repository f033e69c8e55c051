-- Windows that tile the tensor, where every size is a power of two. A window is then a set of bits
-- in an element's index, and each step pools one bit away, from two vectors into one. Lanes stay in
-- their blocks of 16 bytes, where shuffles are cheap, and are put in order once, at the end.
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"

local BLOCK_BYTES = 16
local MOST_LOADS = 64

---@param count Index
---@return integer? bits nil unless it is a power of two
local function log2(count)
  for bits = 0, 30 do
    if 1 << bits == count then return bits end
  end
end

---The bits of an element's index that tell the taps of a window apart, and how many bits span them.
---@param p Pool
---@return table<integer, boolean>?
---@return integer
local function window_bits(p)
  local pooled, span = {}, 0
  for _, a in ipairs { p.x, p.y } do
    local first, count = log2(a == p.x and p.inner or p.in_row), log2(a.size)
    if a.size ~= 1 and not (first and count) then return nil, 0 end
    for bit = first or 0, a.size ~= 1 and first + count - 1 or -1 do
      pooled[bit], span = true, bit + 1
    end
  end
  return pooled, span
end

---Two vectors that lie `apart` become one. Without a `group`, no lane need move.
---@class Halving
---@field apart integer
---@field group? integer

---@param v Vector
---@param pooled table<integer, boolean>
---@param span integer
---@param low integer How many bits a load has pooled already.
---@return Halving[]
---@return integer? zipped The size of the groups that the blocks must then deal out.
---@return integer[] spare The bits below the span that are left to tell vectors apart.
---@return integer bits That all of this spans.
local function plan(v, pooled, span, low)
  local steps, places, lane_bits = {}, {}, log2(v.lanes) --[[@as integer]]
  local block_bits = math.min(lane_bits, log2(BLOCK_BYTES // v.lane_bytes) --[[@as integer]])
  for i = 1, lane_bits do
    places[i] = low + i - 1
  end
  local spare, bits = {}, math.max(span, low + lane_bits)
  for bit = low + lane_bits, span - 1 do
    table.insert(pooled[bit] and steps or spare, pooled[bit] and { apart = 1 << bit } or bit)
  end
  for i = lane_bits, 1, -1 do
    if pooled[places[i]] then
      local bit = table.remove(spare, 1) or bits
      bits = math.max(bits, bit + 1)
      table.remove(places, i)
      table.insert(places, math.max(i, block_bits), bit)
      steps[#steps + 1] = { apart = 1 << bit, group = 1 << i - 1 }
    end
  end
  local rank = 0
  for _, bit in ipairs(places) do
    rank = rank + (bit < places[lane_bits] and 1 or 0)
  end
  return steps, rank < lane_bits - 1 and 1 << rank or nil, spare, bits
end

return template {
  rules = {
    rules.any_order,
    {
      id = "tiling",
      need = "known(h * w * kh * kw * inner) && known(dense) && dense && !deep && !binned"
        .. " && !clipped && eh == kh && ew == kw && oh * kh == h && ow * kw == w"
        .. " && (sh == kh || oh == 1) && (sw == kw || ow == 1)"
        .. " && kw > 1 && inner < lanes && ways == 1 && align == 1",
      why = "the windows must tile the tensor, with several taps in a vector",
    },
  },

  variants = function(p, v)
    return v:has "even_groups" and window_bits(p) and { { name = "" } } or {}
  end,

  emit = function(b, p, v, reduction)
    local pooled, span = window_bits(p)
    assert(pooled)
    local narrow = pooled[0] and reduction.paired
    local steps, zipped, spare, bits = plan(v, pooled, span, narrow and 1 or 0)
    b:assume("window", 1 << #steps + #spare <= MOST_LOADS, "it unrolls too many rows")

    local function halved(from, at, count)
      if count == 0 then
        return narrow and v:add_groups(narrow:load(from, at)) or reduction.load(from, at)
      end
      local step = steps[count]
      local left, right = halved(from, at, count - 1), halved(from, at + step.apart, count - 1)
      if not step.group then return reduction.combine(left, right) end
      return reduction.combine(
        v:even_groups(left, right, step.group, "even"),
        v:odd_groups(left, right, step.group, "odd")
      )
    end

    local taps = p.taps --[[@as integer]]
    local unit = 1 << span
    local units = p.planes * (p.in_layer // unit)
    loops.steps(b, p, in_parts.direction(p), "unit", units, 1 << bits - span, function(first)
      local from = b:slice("from", b.input, first * unit, 1 << bits)
      local to = b:slice("to", b.output, first * (unit // taps), (1 << bits) // taps)
      for j = 0, (1 << #spare) - 1 do
        local at = 0
        for i, bit in ipairs(spare) do
          at = at + ((j >> i - 1 & 1) << bit)
        end
        local value = halved(from, at, #steps)
        if zipped then value = v:zip_blocks(value, zipped, "ordered") end
        v:store(to, j * v.lanes, reduction.finish(value, divisors.whole(p)))
      end
    end)
    return ("%d elements at a time, unrolled, halved until a window is one"):format(1 << bits)
  end,
}
