-- Reducing overlapping windows so that each costs a few operations, however long it is.
--
-- Windows that straddle one pivot form a group. Each is then a run down to the pivot and a run up
-- from it, and each run is one step longer than another (van Herk, Gil and Werman).

---@class Group
---@field pivot integer
---@field size integer
---@field number integer

---The group of each window. The list keeps them, as it is reduced again for every column.
---@param windows Window[]|{groups: Group[]?}
---@param step integer
---@return Group[]
local function groups_of(windows, step)
  -- Dilated windows share taps only with those of the same phase.
  local groups, latest = {}, {}
  for i, window in ipairs(windows) do
    local phase = window.first % step
    local group = latest[phase]
    if not group or window.first >= group.pivot then
      group = { pivot = window.last, size = 0, number = i }
    end
    group.size = group.size + 1
    groups[i], latest[phase] = group, group
  end
  windows.groups = groups
  return groups
end

---@param windows Window[]|{groups: Group[]?} In order.
---@param step integer Between taps.
---@param tap fun(position: integer): Value Called once for each position.
---@param combine fun(a: Value, b: Value): Value
---@return fun(i: integer): Value result Emits only what window `i` still lacks.
return function(windows, step, tap, combine)
  local groups = windows.groups or groups_of(windows, step)
  local taps, results, runs = {}, {}, {}

  ---Returns the reduction from `start` to `position`, in the direction `by`.
  ---@param made? Value[] Keeps those on the way.
  ---@param start integer
  ---@param by integer
  ---@param position integer
  ---@return Value
  local function run(made, start, by, position)
    local total
    for at = start, position, by do
      local earlier = made and made[at]
      if earlier then
        total = earlier
      else
        local value = taps[at] or tap(at)
        taps[at] = value
        total = total and combine(total, value) or value
        if made then made[at] = total end
      end
    end
    return total
  end

  return function(i)
    if results[i] then return results[i] end
    local window, group = windows[i], groups[i]
    local result
    if group.size == 1 then
      result = run(nil, window.first, step, window.last)
    else
      -- The run down and the run up have no position in common.
      local made = runs[group.number] or {}
      runs[group.number] = made
      result = run(made, group.pivot, -step, window.first)
      if window.last ~= group.pivot then
        result = combine(result, run(made, group.pivot + step, step, window.last))
      end
    end
    results[i] = result
    return result
  end
end
