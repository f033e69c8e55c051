-- One vector's worth of output columns, with a vector for each tap of a row: from strided loads, or
-- from whole loads and shuffles. Where a tap is padding, its lane holds the identity.
local axis = require "templates.lib.axis"
local divisors = require "templates.lib.divisors"
local memo = require "templates.lib.memo"
local shuffles_of = require "templates.lib.along_rows.shuffles"
local strided_columns = require "templates.lib.along_rows.strided_columns"

local row_taps = {}

---@class RowTaps
---@field input Index Where to point in a row of the input.
---@field origin Index The column of the first lane's first tap, which may be padding.
---@field output Index Where to point in a row of the output.
---@field offset integer Where the results go from there.
---@field count Index
---@field row fun(from: Pointer, index: Index, label: string): fun(k: integer): Value?
---@field first fun(order: table): Value The offset of each lane's first tap that is not padding.
---@field starts? integer[] For bins: how far each lane's taps lie from the first lane's.
---@field finish fun(value: Value, down: Index): Value

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param part Part
---@return RowTaps
function row_taps.strided(b, p, v, reduction, part)
  local columns, x = strided_columns(b, p, v, reduction, part), p.x
  return {
    input = columns.input,
    origin = columns.input - x.pad_before,
    output = columns.output,
    offset = 0,
    count = columns.count,
    row = function(from, index, label)
      return function(k) return columns.tap(k, from, index, label) end
    end,
    first = function(order)
      return columns.of_first_tap(
        function(k) return order.offset(k * x.dilation * order.units.x) end
      )
    end,
    finish = columns.divide,
  }
end

---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param tile Tile
---@param reloads boolean Load again for each stride's worth of taps, rather than slide.
---@return RowTaps
function row_taps.shuffled(p, v, reduction, tile, reloads)
  local x, width, windows, origin = p.x, v.lanes, tile.windows, tile.origin
  local shuffles = shuffles_of(reduction.vector, reduction, axis.clips(x))
  local needed = x.is_binned and windows[#windows].last
    or origin + (#windows - 1) * x.stride + x.extent - 1
  local last = math.min(needed --[[@as integer]], (tile.room or math.maxinteger) - 1)

  ---Where the loads start that tap `k` is picked from. They end with a tap, where they can.
  ---@param k integer
  ---@return integer
  local function start_of(k)
    local extent = x.extent --[[@as integer]]
    local group = math.min(k * x.dilation // x.stride * x.stride, extent - x.stride)
    return math.max(origin + (reloads and not x.is_binned and math.max(group, 0) or 0), 0)
  end

  local function row(from, index, label)
    local loaded = memo(function(at)
      local inside = last + 1 - at
      local name = ("x%s_%d"):format(label, at)
      local value = reduction.load(from, index + at, math.min(width, inside), name)
      if last == needed or inside >= width then return value end
      return reduction.vector:first(value, reduction.identity(), inside, "inside")
    end)
    local from_start = memo(function(start)
      return shuffles.row(0, last - start, function(j) return loaded(start + j * width) end)
    end)
    return function(k)
      local start = start_of(k)
      if not x.is_binned then
        local at = origin + k * x.dilation - start
        return shuffles.every(from_start(start), at, x.stride, #windows).vector(0)
      end
      local function position(i)
        local bin = windows[i + 1]
        return bin and bin.first + k <= bin.last and bin.first + k - start or nil
      end
      return shuffles.picked(from_start(start), position, #windows).vector(0)
    end
  end

  local function each_lane(of)
    local numbers = {}
    for lane = 1, width do
      local i = math.min(lane, #windows)
      numbers[lane] = of(windows[i], i - 1)
    end
    return numbers
  end

  return {
    input = tile.input,
    origin = tile.input + origin,
    output = tile.output,
    offset = tile.offset,
    count = #windows,
    row = row,
    first = function(order)
      if origin >= 0 then return order.offset(0) end
      local skipped = each_lane(function(window, i) return window.first - origin - i * x.stride end)
      return order.columns(skipped)
    end,
    starts = x.is_binned and each_lane(function(bin) return bin.first - origin end) or nil,
    finish = function(value, down)
      if not reduction.is_sum then return reduction.finish(value, 1) end
      local weights = each_lane(function(window) return window.weight end)
      local is_uniform = math.min(table.unpack(weights)) == math.max(table.unpack(weights))
      if is_uniform or p.divisor == "number" then
        return reduction.finish(value, divisors.of(p, down, weights[1]))
      end
      local function weights_of(lane) return down, weights[lane + 1] end
      local divisor = known(down) and divisors.listed(p, reduction, weights_of)
        or divisors.computed(p, v, down, v:splat(weights, "across"))
      return reduction.finish(value, divisor)
    end,
  }
end

return row_taps
