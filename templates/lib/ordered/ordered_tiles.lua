-- The windows of a tile of pixels whose taps must come in order. In an average, often only the
-- divisors at the borders make that so.
local divisors = require "templates.lib.divisors"
local in_order = require "templates.lib.ordered.in_order"
local memo = require "templates.lib.memo"

---@class PixelTile
---@field down Tile
---@field across Tile
---@field plane Index
---@field part Part
---@field tap fun(y: integer, x: integer): Value
---@field store fun(r: integer, c: integer, value: Value)

---Each emits windows and returns true, or returns false if their order does not matter.
---@class OrderedWindows
---@field all fun(): boolean Only if it matters for every one.
---@field one fun(r: integer, c: integer): boolean

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@return fun(tile: PixelTile): OrderedWindows
return function(b, p, v, reduction)
  local order = in_order(b, p, v, reduction)
  local is_ordered = memo(function(divisor) return b:is_window_ordered(divisor) end)

  return function(tile)
    local down, across, part, units = tile.down, tile.across, tile.part, order.units
    local taps = memo(function(y)
      return memo(function(x) return tile.tap(y, x) end)
    end)
    local function tap(y, x) return taps(y)(x) end

    local function needs_order(r, c)
      local divisor = known(divisors.of(p, down.windows[r].weight, across.windows[c].weight))
      return not (reduction.unordered and divisor) or is_ordered(divisor)
    end

    ---The windows follow row `above` and column `left` of the tile.
    local function emit(rows, columns, above, left)
      local corner = { plane = tile.plane, z = 0, y = down.input, x = across.input }
      local at = down.output * p.out_row + across.output * p.inner
      local store_indices = order.indices(at, corner, units.channel)
      order.tile(rows, columns, order.offset(0), tap, function(r, c, running)
        local shift = rows[r].first * units.y + columns[c].first * units.x
        local y, x = down.offset + above + r - 1, across.offset + left + c - 1
        tile.store(above + r, left + c, running.value)
        local index = y * p.out_row + x * p.inner + part.at
        store_indices(index, running.offset, part.count, shift + part.at * units.channel)
      end)
      return true
    end

    return {
      all = function()
        for r = 1, #down.windows do
          for c = 1, #across.windows do
            if not needs_order(r, c) then return false end
          end
        end
        return emit(down.windows, across.windows, 0, 0)
      end,
      one = function(r, c)
        return needs_order(r, c) and emit({ down.windows[r] }, { across.windows[c] }, r - 1, c - 1)
      end,
    }
  end
end
