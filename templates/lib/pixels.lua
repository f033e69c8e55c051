-- Pooling pixels with lanes across channels: from the loads to the stores, in any order of taps
-- that the pool allows.
local divisors = require "templates.lib.divisors"
local in_order = require "templates.lib.ordered.in_order"
local util = require "templates.lib.util"

local pixels = {}

local ORDERED_TAP_SIZE = 3 -- Times the code of a plain one.

---Returns what pools one window into `to`, for a group of vectors, unrolling up to `most` loads.
---@param k Kernel
---@param input Operand
---@param to Operand
---@param taps {z?: Taps, y: Taps, x: Taps}
---@return fun(group: Lanes[], most: integer)
function pixels.window(k, input, to, taps)
  local corner, box, weights = {}, {}, {}
  for _, name in ipairs { "y", "x", taps.z and "z" } do
    corner[name], box[name], weights[name] = taps[name].first, taps[name].count, taps[name].weight
  end
  local from = k:at("from", input, corner)
  return function(group, most)
    if not k.p.ordered then
      return k:store_group(to, {}, group, k:reduce_window(from, box, group, most), weights)
    end
    local order = in_order(k)
    local function visit(i, source, place, take) take(k:load(source, place, group[i]), 0) end
    local results =
      order.window(from, box, #group, most // ORDERED_TAP_SIZE, order.offset {}, visit)
    local store = order.storer(from, to, order.units.channel)
    for i, lanes in ipairs(group) do
      store({}, lanes, results[i], weights)
    end
  end
end

---Returns what pools some windows of a block with their taps in order, and what tells which need
---that. In an average, often only the divisors at the borders make the order matter.
---@param k Kernel
---@param block Block
---@param lanes Lanes
---@return fun(down: Window[], across: Window[])
---@return fun(rows: Window, columns: Window): boolean
local function ordered_windows(k, block, lanes)
  local order, taps = in_order(k), {}
  local function tap(y, x)
    taps[y] = taps[y]
      or util.memo(function(at) return k:load(block.from, { y = y, x = at }, lanes) end)
    return taps[y](x)
  end
  local function pool(down, across)
    local store = order.storer(block.from, block.to, order.units.channel)
    order.tile(down, across, order.offset {}, tap, function(rows, columns, result)
      local place, corner =
        { y = rows.output, x = columns.output }, { y = rows.first, x = columns.first }
      store(place, lanes, result, { y = rows.weight, x = columns.weight }, corner)
    end)
  end
  local function needs_order(rows, columns)
    local divisor = divisors.of(k, { y = rows.weight, x = columns.weight }) --[[@as integer]]
    return not (k.reduction.unordered and known(divisor)) or k.reduction.is_ordered(divisor)
  end
  return pool, needs_order
end

---Pools a block for a group of vectors, down and then across, so that its windows share work.
---@param k Kernel
---@param block Block
---@param group Lanes[] Only one, if the pool is ordered.
---@param how {overruns?: boolean, totals?: fun(r: integer, c: integer): Value}
function pixels.block(k, block, group, how)
  assert(not (block.down.taps or block.across.taps), 'k:pool_block cannot take the edges "clip"')
  local down, across, pool_in_order, needs_order =
    block.down.windows, block.across.windows, nil, nil
  if k.p.ordered then
    pool_in_order, needs_order = ordered_windows(k, block, group[1])
    local all = true
    for i = 0, #down * #across - 1 do
      all = all and needs_order(down[i // #across + 1], across[i % #across + 1])
    end
    if all then return pool_in_order(down, across) end
    k = k.with(k.reduction.unordered())
  end

  local function read(from, y, x) return k:load_group(from, { y = y, x = x }, group) end
  local column = k:reduce_down(block, read, { lanes = group[1].count })
  local row = util.memo(function(r)
    return k:reduce_along(block.across, function(x) return column(r, x) end, group[1].count)
  end)
  for c, columns in ipairs(across) do
    if how.overruns then -- A short vector may run over pixels that are still to be written.
      group[1].spare = #down == 1 and k.may_overrun and k.v.lanes or (#across - c) * k.p.channels
    end
    for r, rows in ipairs(down) do
      if pool_in_order and needs_order and needs_order(rows, columns) then
        pool_in_order({ rows }, { columns })
      else
        local totals = how.totals and how.totals(r, c) or row(r)(c)
        local weights = { y = rows.weight, x = columns.weight }
        k:store_group(block.to, { y = rows.output, x = columns.output }, group, totals, weights)
      end
    end
  end
end

return pixels
