-- Small windows along the rows, without shuffles: each tap across is a load, and neighbouring rows
-- share the results. Integers are summed in pairs as they widen: at stride 1, for the even and the
-- odd outputs apart.
local ceil_div = require "templates.lib.ceil_div"
local edges = require "templates.lib.along_rows.edges"
local in_parts = require "templates.lib.in_parts"
local memo = require "templates.lib.memo"
local reduce_windows = require "templates.lib.reduce_windows"
local row_tiles = require "templates.lib.along_rows.row_tiles"
local rules = require "templates.lib.rules"

local TILE_ROWS = 12
local MOST_TAPS = 216 -- Across, in all that is written out: the two borders and a loop between.

---One vector of outputs, in the elements of an input row.
---@class LoadedStretch
---@field taps integer[] Where each tap of its first output is.
---@field outputs integer
---@field limit integer The row ends here, or nothing past it is needed.

---Each returns a function that reduces one row across, to a list of values.
---@alias Method fun(b: Builder, p: Pool, reduction: Reduction, stretch: LoadedStretch): RowReader
---@alias RowReader fun(from: Pointer, row: Index, label: integer): Value[]

---@type Method
local function by_lanes(b, p, reduction, stretch)
  local v = reduction.vector
  return function(from, row, label)
    local result
    for k, at in ipairs(stretch.taps) do
      local skip, count = math.max(-at, 0), math.min(stretch.outputs, stretch.limit - at)
      local function load()
        local name = ("x%d_%d"):format(label, k - 1)
        return edges.load(b, v, reduction.load, from, row + at, skip, count, name)
      end
      local function kept(lane)
        if lane >= stretch.outputs then return nil end
        return lane >= skip and lane < count
      end
      local is_inside = skip == 0 and count == stretch.outputs
      local tap = is_inside and load() or edges.masked(p, reduction, kept, load)
      result = result and tap and reduction.combine(result, tap) or result or tap
    end
    return { result }
  end
end

---@type Method
local function by_pairs(b, p, reduction, stretch)
  local v, narrow = reduction.vector, assert(reduction.narrow)
  local function load(...) return narrow:load(...) end
  local stride = p.x.stride
  local elements = ceil_div(stretch.outputs * stride, 2) * 2

  local all = {}

  ---Numbers a load from `at`, of which each pair gives its `first`, its `second`, or both.
  local function term(at, first, second)
    local weights, is_whole = {}, true
    local skip = math.max(-at, 0)
    local count = math.min(elements, stretch.limit - at)
    for i = 0, narrow.lanes - 1 do
      local is_tap = i % 2 == 0 and first or i % 2 == 1 and second
      local is_inside = i >= skip and (i < count or i >= elements)
      weights[i + 1] = is_tap and is_inside and 1 or 0
      is_whole = is_whole and weights[i + 1] == 1
    end
    if count <= skip then return nil end
    local factors = not is_whole and narrow:splat(weights, "weights") or nil
    all[#all + 1] = { at = at, skip = skip, count = count, weights = factors }
    return #all
  end
  local whole_pair = memo(function(at) return term(at, true, true) end)

  local terms = { {}, stride == 1 and {} or nil }
  for parity, list in ipairs(terms) do
    local taps, k = stretch.taps, 1
    local middle = taps[stride == 1 and #taps // 2 + 1 or 1]
    while taps[k] do
      local at = taps[k] + parity - 1
      local is_pair = taps[k + 1] == taps[k] + 1 and (at - middle) % 2 == 0
      if is_pair then
        list[#list + 1] = whole_pair(at)
      else
        list[#list + 1] = term(at - parity + 1, parity == 1, parity == 2)
      end
      k = k + (is_pair and 2 or 1)
    end
  end

  return function(from, row, label)
    local loaded, sums = {}, {}
    local value_of = memo(function(index)
      local t = all[index]
      loaded[t.at] = loaded[t.at]
        or edges.load(b, narrow, load, from, row + t.at, t.skip, t.count, "x" .. label)
      if not t.weights then return v:add_groups(loaded[t.at]) end
      return v:add_weighted(loaded[t.at], t.weights, "some")
    end)
    for parity, list in ipairs(terms) do
      for _, t in ipairs(list) do
        sums[parity] = sums[parity] and reduction.combine(sums[parity], value_of(t)) or value_of(t)
      end
    end
    return { sums[1], terms[2] and (sums[2] or sums[1]) }
  end
end

return template {
  rules = {
    rules.any_order,
    {
      id = "layout",
      need = "known(inner) && inner < lanes && align == 1 && !scalable",
      why = "lanes run along rows, in vectors of a known length that can start anywhere",
    },
    rules.known_borders,
    rules.sliding_across,
    {
      id = "window",
      need = "known(w * kh * kw) && !deep && kw > 1 && max(kh, kw) <= 3 + 4 * (op == avg)"
        .. " && sh < kh && (sw == 1 || sw == 2 && inner == 1) && unroll != window",
      why = "it pays only for small windows that overlap, at a stride of 1 or 2 across",
    },
  },

  variants = function(p, v)
    local is_paired = p.op == "avg" and v:has "add_weighted" and v.narrow.lanes == 2 * v.lanes
    if not is_paired and (p.x.stride > 1 or p.x.size > 3 or not v:slides_dearly()) then
      return {}
    end
    local rows, span = known(p.y.output), is_paired and 2 * v.lanes // p.x.stride or v.lanes
    local vectors = ceil_div(p.x.output * p.inner, span)
    local width = vectors <= 4 and p.x.output or max(1, 2 * span // p.inner)
    local taps = math.min(vectors, 4) * p.x.size * p.y.stride --[[@as integer]]
    local most = math.max(1, MOST_TAPS // taps)
    local height = rows and rows <= most and rows or math.min(TILE_ROWS, ceil_div(most, 3))
    return {
      { name = height .. "x" .. width, height = height, width = width, is_paired = is_paired },
    }
  end,

  emit = function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y")
    local y, x = p.y, p.x
    local channels = p.inner --[[@as integer]]
    local is_paired = variant.is_paired and reduction.narrow ~= nil
    b:assume("stride", is_paired or x.stride == 1, "only sums of plain integers can skip outputs")
    local parts = is_paired and 2 // x.stride or 1
    local stored = parts == 2 and assert(reduction.narrow) or v
    local span = stored.lanes

    local function combine(above, below)
      local sums = {}
      for i = 1, parts do
        sums[i] = reduction.combine(above[i], below[i])
      end
      return sums
    end

    ---@param down Tile
    ---@param across Tile
    ---@param from Pointer
    ---@param to Pointer
    local function tile(down, across, from, to)
      local outputs = #across.windows * channels
      local reach = across.origin + (#across.windows - 1) * x.stride + x.extent --[[@as integer]]
      local limit = math.min(reach, across.room or reach) * channels
      local results = memo(function(at)
        local stretch = { taps = {}, outputs = math.min(span, outputs - at), limit = limit }
        for k = 0, x.size - 1 do
          stretch.taps[k + 1] = (across.origin + k * x.dilation) * channels + at * x.stride
        end
        local read = (is_paired and by_pairs or by_lanes)(b, p, reduction, stretch)
        local function row(iy) return read(from, iy * p.in_row, iy) end
        return reduce_windows(down.windows, y.dilation, row, combine)
      end)
      for r = 1, #down.windows do
        for at = 0, outputs - 1, span do
          local values = {}
          for part, sum in ipairs(results(at)(r)) do
            local divisor = row_tiles.divisors(p, reduction, down, across, r, at + part - 1, parts)
            values[part] = reduction.finish(sum, divisor)
          end
          local result = parts == 2 and stored:interleave(values[1], values[2], "both") or values[1]
          row_tiles.store(p, stored, down, across, to, r, at, result)
        end
      end
    end

    local tiles = { height = variant.height, width = variant.width, peels = true }
    row_tiles.each(b, p, reduction, tiles, tile)
    return ("lanes along the rows, across first by loads, in unrolled tiles of %s outputs"):format(
      variant.name
    )
  end,
}
