-- Pooling along a row that is held in vectors, by shuffles alone.
--
-- Even strides split the row into its even and odd elements; long windows double their reach at
-- each step. Rows are lazy, so only the shuffles that a result depends on are emitted.
local max_stages = require "templates.lib.rows.max_stages"
local memo = require("templates.lib.util").memo
local picks = require "templates.lib.rows.picks"

local BLEND_BITS = 64 -- Of the integer that tells `blend` its lanes.
local MOST_PERMUTED = 3 -- Taps. More share enough of their even and odd elements.

---Elements outside `first` to `last` are the identity, or are never needed.
---@class Row
---@field first integer
---@field last integer
---@field vector fun(j: integer): Value? Elements j * lanes onwards; nil stands for the identity.
---@field phases? table<integer, Row> Its even and its odd elements, once they are asked for.
---@field pairs? Row|false The sums of elements 2i and 2i + 1, where there is a short cut to them.
---@field reread? fun(i: integer): Value? Elements i onwards, where a load can stand in for a slide.

---@param k Kernel
---@param is_padded boolean Whether any window reaches outside its row.
return function(k, is_padded)
  local shuffles, reduction, v = {}, k.reduction, k.reduction.vector
  local width, blends = v.lanes, v:has "blend" and v.lanes <= BLEND_BITS

  ---@param first integer
  ---@param last integer
  ---@param make fun(j: integer): Value?
  ---@return Row
  function shuffles.row(first, last, make)
    local function vector(j)
      if j * width <= last and (j + 1) * width > first then return make(j) end
    end
    return { first = first, last = last, vector = memo(vector) }
  end

  ---@param row Row
  ---@param j integer
  ---@return Value
  local function filled(row, j) return row.vector(j) or reduction.identity() end

  ---Two vectors to shuffle together. Without padding, what stands in for a missing one is not used.
  ---@param row Row
  ---@param j integer
  ---@return Value
  ---@return Value
  local function neighbours(row, j)
    local a, b = row.vector(j), row.vector(j + 1)
    local filler = not is_padded and (a or b) or nil
    return a or filler or filled(row, j), b or filler or filled(row, j + 1)
  end

  ---@param a Row?
  ---@param b Row
  ---@return Row
  local function combined(a, b)
    if not a then return b end
    return shuffles.row(math.min(a.first, b.first), math.max(a.last, b.last), function(j)
      local left, right = a.vector(j), b.vector(j)
      return left and right and reduction.combine(left, right) or left or right
    end)
  end

  ---Element i is element i + `by` of `row`.
  ---@param row Row
  ---@param by integer
  ---@return Row
  local function shifted(row, by)
    local whole, rest = by // width, by % width
    local reread = row.reread and function(i) return row.reread(i + by) end
    local result = shuffles.row(row.first - by, row.last - by, function(j)
      if rest == 0 then return row.vector(j + whole) end
      local loaded = reread and reread(j * width)
      if loaded then return loaded end
      local a, b = neighbours(row, j + whole)
      return v:slide(a, b, rest, "moved")
    end)
    result.reread = reread
    return result
  end

  ---Element i is element 2i + `parity` of `row`.
  ---@param row Row
  ---@param parity integer
  ---@return Row
  local function phase(row, parity)
    return shuffles.row(
      (row.first - parity + 1) // 2,
      (row.last - parity) // 2,
      function(j) return (parity == 0 and v.even or v.odd)(v, neighbours(row, 2 * j)) end
    )
  end

  local pick_vector = picks(reduction, filled, blends)

  ---Element i, up to `count`, is element `position(i)` of `row`.
  ---@param row Row
  ---@param position Position
  ---@param count integer
  ---@return Row
  local function picked(row, position, count)
    return shuffles.row(0, count - 1, function(j)
      local first = j * width
      return pick_vector(row, position, first, math.min(width, count - first))
    end)
  end

  shuffles.combined, shuffles.picked, shuffles.shifted = combined, picked, shifted

  ---Element i, up to `count`, is element `start` + i * `stride` of `row`.
  ---@param row Row
  ---@param start integer
  ---@param stride integer
  ---@param count integer
  ---@return Row
  function shuffles.every(row, start, stride, count)
    if stride == 1 then return shifted(row, start) end
    if stride % 2 == 1 then
      return picked(row, function(i) return start + i * stride end, count)
    end
    row.phases = row.phases or { [0] = phase(row, 0), phase(row, 1) }
    return shuffles.every(row.phases[start % 2], start // 2, stride // 2, count)
  end

  ---Keeps one pixel of `channels` elements in every `stride`, up to `count` elements.
  ---@param row Row
  ---@param stride integer
  ---@param channels integer
  ---@param count integer
  ---@return Row
  local function sampled(row, stride, channels, count)
    if stride == 1 then return row end
    return picked(
      row,
      function(i) return i // channels * stride * channels + i % channels end,
      count
    )
  end

  local stages_for = memo(function(step)
    local function takes_shuffle(by) return by * step % width ~= 0 end
    if not v:slides_dearly() then return max_stages.doubling end
    return memo(function(count) return max_stages.cheapest(count, takes_shuffle) end)
  end)

  ---Element i reduces `count` elements of `row`, `step` apart, from i + `start`.
  ---@param row Row
  ---@param start integer
  ---@param count integer
  ---@param step integer
  ---@return Row
  local function sliding(row, start, count, step)
    local result
    if count <= 3 then
      for tap = 0, count - 1 do
        result = combined(result, shifted(row, start + tap * step))
      end
      return result
    end
    local run, reach, done = shifted(row, start), 1, 0
    if not reduction.is_sum then
      for _, stage in ipairs(stages_for(step)(count)) do
        result = run
        for _, by in ipairs(stage) do
          result = combined(result, shifted(run, by * step))
        end
        run = result
      end
      return run
    end
    while 2 * reach <= count do
      if count & reach ~= 0 then
        result, done = combined(result, shifted(run, done * step)), done + reach
      end
      run, reach = combined(run, shifted(run, reach * step)), 2 * reach
    end
    return combined(result, shifted(run, (count - reach) * step))
  end

  ---As `pool`, with a permute for each tap. Past the row, a maximum takes another tap again.
  ---@param row Row
  ---@return Row
  local function by_permutes(row, start, count, step, stride, outputs)
    local result
    for tap = 0, count - 1 do
      local function place(i)
        for other = tap, reduction.is_sum and tap or tap + count - 1 do
          local at = start + i * stride + other % count * step
          if at >= row.first and at <= row.last then return at end
        end
        return not is_padded and row.last
      end
      result = combined(result, picked(row, place, outputs))
    end
    return result
  end

  ---Element i, up to `outputs`, reduces `count` elements of `row`, `step` apart, from
  ---i * `stride` + `start`.
  ---@param row Row
  ---@param start integer
  ---@param count integer
  ---@param step integer
  ---@param stride integer
  ---@param outputs integer
  ---@return Row
  function shuffles.pool(row, start, count, step, stride, outputs)
    local is_one_vector = row.first >= 0 and row.last < width and not row.pairs
    if is_one_vector and stride > 1 and count <= MOST_PERMUTED and v:has "permute_two" then
      return by_permutes(row, start, count, step, stride, outputs)
    end
    if stride % 2 == 1 and count <= stride and stride > 1 and blends then
      if count == stride and step == 1 and stride % 3 == 0 and stride > 3 then
        local threes = shuffles.pool(row, start, 3, 1, 3, stride // 3 * outputs)
        return shuffles.pool(threes, 0, count // 3, 1, stride // 3, outputs)
      end
      local result
      for tap = 0, count - 1 do
        result = combined(result, shuffles.every(row, start + tap * step, stride, outputs))
      end
      return result
    end
    if stride % 2 == 1 then return sampled(sliding(row, start, count, step), stride, 1, outputs) end

    local phases = { [0] = phase(row, 0), phase(row, 1) }
    local result
    local function add(source, from, taps, apart)
      if taps == 0 then return end
      result = combined(result, shuffles.pool(source, from // 2, taps, apart, stride // 2, outputs))
    end
    if step % 2 == 0 then
      add(phases[start % 2], start, count, step // 2)
    elseif step > 1 then
      add(phases[start % 2], start, (count + 1) // 2, step)
      add(phases[(start + 1) % 2], start + step, count // 2, step)
    else
      local leading, trailing = start % 2, (start + count) % 2
      -- Even with odd becomes one operation, which shares no dear shuffle with a phase by itself.
      local first = leading + trailing > 0 and v:slides_dearly() and 1 or 0
      local pairs_of = leading + trailing == 0 and row.pairs
        or combined(phases[first], phases[1 - first])
      add(pairs_of, start + leading, (count - leading - trailing) // 2, 1)
      add(phases[1], start, leading, 1)
      add(phases[0], start + count - 1, trailing, 1)
    end
    return result
  end

  ---Pools a row with two pixels in each vector, at a stride of two. A slide and a blend bring the
  ---halves of two vectors together, for two taps at once.
  ---@param row Row
  ---@param start integer
  ---@param size integer
  ---@param outputs integer
  ---@return Row
  local function by_halves(row, start, size, outputs)
    local half, result = width // 2, nil
    for pair = start // 2, (start + size - 1) // 2 do
      local function taps(j)
        local a, b = neighbours(row, 2 * j + pair)
        local inner = v:slide(a, b, half, "inner")
        if 2 * pair < start then return v:first(inner, b, half, "odd") end
        if 2 * pair + 1 == start + size then return v:first(a, inner, half, "even") end
        return reduction.combine(v:first(a, b, half, "outer"), inner)
      end
      result = combined(result, shuffles.row(0, outputs - 1, taps))
    end
    return result
  end

  ---Pools a row of pixels that have `channels` elements each, into `outputs` elements.
  ---@param row Row
  ---@param a Axis
  ---@param channels integer
  ---@param outputs integer
  ---@return Row
  function shuffles.pool_pixels(row, a, channels, outputs)
    local start, size = -a.pad_before, a.size
    ---@cast start integer
    ---@cast size integer
    if channels == 1 then return shuffles.pool(row, start, size, a.dilation, a.stride, outputs) end
    if 2 * channels == width and a.stride == 2 and a.dilation == 1 then
      return by_halves(row, start, size, outputs)
    end
    local everywhere = sliding(row, start * channels, size, a.dilation * channels)
    return sampled(everywhere, a.stride, channels, outputs)
  end

  ---Pools the bins of a tile, from a row of pixels that starts with the first of them. All are
  ---reduced as if they were short, and the long ones then take their last pixel.
  ---@param row Row
  ---@param tile Tile
  ---@param channels integer
  ---@return Row
  function shuffles.pool_bins(row, tile, channels)
    local shortest, longest = math.maxinteger, 0
    for _, bin in ipairs(tile.windows) do
      shortest = math.min(shortest, bin.last + 1 - bin.first)
      longest = math.max(longest, bin.last + 1 - bin.first)
    end
    local function pick(source, pixel_of)
      return picked(source, function(i)
        local bin = tile.windows[i // channels + 1]
        local pixel = bin and pixel_of(bin)
        return pixel and (pixel - tile.origin) * channels + i % channels
      end, #tile.windows * channels)
    end
    local heads = pick(sliding(row, 0, shortest, channels), function(bin) return bin.first end)
    if shortest == longest then return heads end
    local function last_of(bin)
      return (bin.last + 1 - bin.first == longest or not reduction.is_sum) and bin.last or nil
    end
    return combined(heads, pick(row, last_of))
  end

  return shuffles
end
