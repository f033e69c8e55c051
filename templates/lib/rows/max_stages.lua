-- Plans for growing a sliding maximum. Each stage combines the partial result with shifted copies
-- of itself, which may overlap it.

local STAGE_COST = 0.01 -- Breaks ties: shifts of one value can share steps, and run side by side.

local max_stages = {}

---Keeps the fewest values alive, which matters most where a shuffle is one operation.
---@param count integer The taps to reach.
---@return integer[][] stages The shifts of each.
function max_stages.doubling(count)
  local stages, reach = {}, 1
  while reach < count do
    stages[#stages + 1], reach = { math.min(reach, count - reach) }, 2 * reach
  end
  return stages
end

---Takes the fewest operations, where a shift that needs a shuffle costs one more.
---@param count integer
---@param takes_shuffle fun(by: integer): boolean
---@return integer[][]
function max_stages.cheapest(count, takes_shuffle)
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

---Grows from an output's own place, for rows outside which no partial result is kept.
---@param a Axis
---@param most_taps Index For the first stage. If the window has no more, it is the only one.
---@param clamps? boolean Whether a shift that leaves the row takes the result at its edge.
---@return integer[][] stages The offsets that each combines.
function max_stages.both_ways(a, most_taps, clamps)
  local before = a.pad_before --[[@as integer]]
  local after = a.extent - 1 - before --[[@as integer]]
  local left, right = before, after
  if a.size > most_taps then
    local half = most_taps // 2 --[[@as integer]]
    left, right = math.min(before, half), math.min(after, half)
  end
  local stages = { {} }
  for offset = -left, right, a.dilation do
    table.insert(stages[1], offset)
  end
  -- Otherwise, where a shift leaves the row, the unshifted result must already reach the edge.
  while left < before or right < after do
    local back = math.min(before - left, left + 1 + (clamps and right or 0))
    local on = math.min(after - right, right + 1 + (clamps and left or 0))
    local meets = clamps and math.min(back, on) > 0 and back + on <= left + right + 1
    local stage = meets and {} or { 0 }
    if back > 0 then table.insert(stage, -back) end
    if on > 0 then table.insert(stage, on) end
    stages[#stages + 1], left, right = stage, left + back, right + on
  end
  return stages
end

return max_stages
