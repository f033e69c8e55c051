-- Ways to grow a sliding maximum. Each stage combines the partial result with one or
-- two shifted copies of itself, which may overlap it.

local STAGE_COST = 0.01 -- Breaks ties: shifts of one value can share steps, and run side by side.

local growth = {}

---Keeps the fewest values alive, which matters most where a shuffle is one operation.
---@param count integer The taps to reach.
---@return integer[][] stages The shifts of each.
function growth.doubling(count)
  local stages, reach = {}, 1
  while reach < count do
    stages[#stages + 1], reach = { math.min(reach, count - reach) }, 2 * reach
  end
  return stages
end

---@param count integer
---@param takes_shuffle fun(by: integer): boolean
---@return integer[][]
function growth.cheapest(count, takes_shuffle)
  local function cost_of(by) return takes_shuffle(by) and 2 or 1 end
  local best = { { cost = 0 } }
  local function offer(reach, from, shifts, cost)
    cost = best[from].cost + cost + STAGE_COST
    if reach <= count and (not best[reach] or cost < best[reach].cost) then
      best[reach] = { cost = cost, from = from, shifts = shifts }
    end
  end
  for from = 1, count - 1 do
    for by = 1, math.min(from, count - from) do
      offer(from + by, from, { by }, cost_of(by))
      offer(from + 2 * by, from, { by, 2 * by }, cost_of(by) + cost_of(2 * by))
    end
  end
  local stages, last = {}, best[count]
  while last.from do
    table.insert(stages, 1, last.shifts)
    last = best[last.from]
  end
  return stages
end

return growth
