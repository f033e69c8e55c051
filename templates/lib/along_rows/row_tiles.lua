-- Walking a plane in tiles whose lanes run along rows, and finishing and storing those.
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local tiling = require "templates.lib.tiling"

local row_tiles = {}

---Runs `body` on each tile of each plane. Drops a sum whose divisors are not known yet.
---@param b Builder
---@param p Pool
---@param reduction Reduction
---@param size {height: integer, width: integer, peels: boolean} The last keeps the bottom apart.
---@param body fun(down: Tile, across: Tile, from: Pointer, to: Pointer)
function row_tiles.each(b, p, reduction, size, body)
  local is_known = not reduction.is_sum or known(divisors.of(p, 1, 1)) ~= nil
  b:assume("divisors", is_known, "the divisor of each lane must be known in advance")
  loops.planes(b, p, reduction.vector, function(input, output)
    tiling.walk(b, p, p.y, size.height, size.peels, function(down)
      tiling.walk(b, p, p.x, size.width, false, function(across)
        local from = b:at("from", input, down.input * p.in_row + across.input * p.inner)
        local to = b:at("to", output, down.output * p.out_row + across.output * p.inner)
        body(down, across, from, to)
      end)
    end)
  end)
end

---The divisors of every `step`th element of row `r` of a tile, from element `first`.
---@param p Pool
---@param reduction Reduction
---@param down Tile
---@param across Tile
---@param r integer
---@param first integer
---@param step integer
---@return integer[]
function row_tiles.divisors(p, reduction, down, across, r, first, step)
  local weight, windows = down.windows[r].weight, across.windows
  local channels = p.inner --[[@as integer]]
  return divisors.listed(
    p,
    reduction,
    function(lane)
      return weight, windows[math.min((first + lane * step) // channels + 1, #windows)].weight
    end
  )
end

---Stores row `r` of a tile from element `at`. A short vector may spill over outputs that are still
---to be written.
---@param p Pool
---@param v Vector
---@param down Tile
---@param across Tile
---@param to Pointer
---@param r integer
---@param at integer
---@param value Value
function row_tiles.store(p, v, down, across, to, r, at, value)
  local is_in_order = r == #down.windows or #across.windows == p.x.output
  local spare = is_in_order and not in_parts.forbid_spilling(p) and v.lanes or 0
  local index = (down.offset + r - 1) * p.out_row + across.offset * p.inner + at
  v:store(to, index, value, min(v.lanes, #across.windows * p.inner - at), spare)
end

return row_tiles
