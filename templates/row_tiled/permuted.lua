-- Taps from permutes of two vectors, for short rows at a stride. One vector holds the outputs of
-- several rows. The rows of the input are loaded as they lie, and pooled across and then down.
local axis = require "templates.lib.axis"
local ceil_div = require("templates.lib.util").ceil_div

local MOST_TAPS = 4 -- Along an axis, as each takes a permute; and the longest stride.

---One vector, whose lane i reduces the elements of `row` that `place_of` gives for its taps.
---@param k Kernel
---@param row Row
---@param count integer
---@param taps Index
---@param place_of fun(i: integer, tap: integer): integer? nil past the window's last.
---@return Value
local function reduced(k, row, count, taps, place_of)
  local shuffles, result = k:shuffles(true), nil
  for tap = 0, taps - 1 do
    local function place(i) return place_of(i, tap) or not k.reduction.is_sum and place_of(i, 0) end
    result = shuffles.combined(result, shuffles.picked(row, place, count))
  end
  return assert(result.vector(0))
end

---@type BlockPooler
local function pool(k, block)
  local p, x, shuffles, width = k.p, k.p.x, k:shuffles(true), k.v.lanes
  local down, across = block.down.windows, block.across.windows
  local has_pairs = not (axis.clips(x) or x.is_binned) and (x.size | x.stride | x.input) % 2 == 0
  local widen = has_pairs and k.reduction.paired and k:widening() or nil
  local unit = widen and 2 or 1 -- The elements that a loaded lane stands for.
  local pitch, length = assert(known(x.input)) // unit, #across
  local top, reach = down[1].first, (across[length].last + 1) // unit
  local rows = down[#down].last + 1 - top
  local each = math.min(width // length, math.max(2 * width - reach, 0) // pitch + 1)

  ---A vector of these holds `each` rows, pooled across from two loads.
  local partial = shuffles.row(0, ceil_div(rows, each) * width - 1, function(group)
    local count = math.min(each, rows - group * each)
    local span = (count - 1) * pitch + reach
    local last = (span - 1) // width * width
    local back = last > 0 and last + width - span or 0 -- The last load then needs no mask.
    local loaded = shuffles.row(0, last + width - 1, function(j)
      local place = { y = top + group * each, x = (math.min(j * width, last - back)) * unit }
      return k:load(block.from, place, { count = math.min(span, width) * unit, widen = widen })
    end)
    return reduced(k, loaded, count * length, x.size // unit, function(i, tap)
      local window = across[i % length + 1]
      local at = i // length * pitch + window.first // unit + tap
      return window.first + tap * unit <= window.last and at + (at >= last and back or 0) or nil
    end)
  end)

  local count = #down * length
  local total = reduced(k, partial, count, p.y.size, function(i, tap)
    local window = down[i // length + 1]
    local row = window.first + tap - top
    local at = row // each * width + row % each * length + i % length
    return window.first + tap <= window.last and at or nil
  end)
  local weights = {
    y = k:per_lane(count, function(i) return down[i // length + 1].weight end),
    x = k:per_lane(count, function(i) return across[i % length + 1].weight end),
  }
  local lanes = { count = count, spare = k.may_overrun and width or 0 }
  k:store(block.to, { y = down[1].output }, lanes, total, weights)
end

---@type Variants
return function(p, v, add)
  local y, x = p.y, p.x
  if not (v:has "permute_two" and known(p.in_layer) and p.may_tile) or p.ordered then return end
  if p.has_gaps or v.ways > 1 or v.align > 1 or p.channels * x.dilation * y.dilation > 1 then
    return
  end
  local most = min(v.lanes // x.output, y.output)
  if most < 2 or x.stride == 1 or max(max(y.size, x.size), max(y.stride, x.stride)) > MOST_TAPS then
    return
  end
  for _, height in ipairs { ceil_div(y.output, ceil_div(y.output, most)), most } do
    add(("permuted_%dx%d"):format(height, x.output), {
      down = { edges = "peel", size = height, peels_last = true },
      across = { edges = "peel", size = x.output },
      pool = pool,
      taps = "permutes",
    })
  end
end
