-- Fills one vector with any elements of a row, by constant permutes and blends.
local memo = require("templates.lib.util").memo

local NOWHERE = math.mininteger

---A lane's place in a row; nil for the identity. With `permute_two`, true stands for any value.
---@alias Position fun(i: integer): integer|boolean?

---Each of the `used` lanes takes the element of `row` at `position(first + lane)`.
---@alias Pick fun(row: Row, position: Position, first: integer, used: integer): Value?

---@param reduction Reduction
---@param filled fun(row: Row, j: integer): Value A vector of a row, or the identity.
---@param blends boolean Whether the vector can `blend`.
---@return Pick
return function(reduction, filled, blends)
  local v = reduction.vector
  local width = v.lanes

  ---One vector with each of `places` in its own lane, unless two share one.
  ---@param row Row
  ---@param places integer[]
  ---@return Value?
  local function blended(row, places)
    local taken, masks, order = 0, {}, {}
    for _, at in ipairs(places) do
      local j, bit = at // width, 1 << at % width
      if taken & bit ~= 0 then return nil end
      if not masks[j] then order[#order + 1] = j end
      taken, masks[j] = taken | bit, (masks[j] or 0) | bit
    end
    local result = filled(row, order[1])
    for i = 2, #order do
      result = v:blend(result, filled(row, order[i]), masks[order[i]], "mixed")
    end
    return result
  end

  ---By a permute of two for each further vector that holds some of the elements.
  ---@type Pick
  local function gathered(row, position, first, used)
    local holders, numbers, owners, sources, is_in_place = {}, {}, {}, {}, true
    for lane = 1, used do
      local at = position(first + lane - 1) or NOWHERE + lane - 1
      if at ~= true then
        if not numbers[at // width] then
          table.insert(holders, at // width)
          numbers[at // width] = #holders
        end
        owners[lane], sources[lane] = numbers[at // width], at % width
        is_in_place = is_in_place and at % width == lane - 1
      end
    end
    local function order(number)
      local lanes = {}
      for lane = 1, width do
        local is_first = owners[lane] == 1 and number <= 2
        lanes[lane] = is_first and sources[lane]
          or owners[lane] == number and width + sources[lane]
          or lane - 1
      end
      return lanes
    end
    local result = row.vector(holders[1])
    if #holders == 1 and result and not is_in_place then return v:permute(result, order(1)) end
    for i = 2, #holders do
      result = v:permute_two(result or reduction.identity(), filled(row, holders[i]), order(i))
    end
    return result
  end

  ---By permutes of one vector: once after a blend, or else each before they are merged.
  ---@type Pick
  local function merged(row, position, first, used)
    local sources, is_in_place = {}, true
    for lane = 0, width - 1 do
      sources[lane + 1] = (position(first + lane) or lane) % width
      is_in_place = is_in_place and (lane >= used or sources[lane + 1] == lane)
    end
    if blends and not is_in_place then
      local places = {}
      for lane = 0, used - 1 do
        places[#places + 1] = position(first + lane)
      end
      local mixed = #places == used and blended(row, places)
      if mixed then return v:permute(mixed, sources) end
    end
    local ordered = memo(function(source)
      if source == NOWHERE then return reduction.identity() end
      return is_in_place and filled(row, source) or v:permute(filled(row, source), sources)
    end)
    local result, previous, has_any
    for lane = 0, used - 1 do
      local at = position(first + lane)
      local source = at and at // width or NOWHERE
      if source ~= previous then
        result = result and v:first(result, ordered(source), lane, "merged") or ordered(source)
        previous, has_any = source, has_any or at ~= nil
      end
    end
    return has_any and result or nil
  end

  return v:has "permute_two" and gathered or merged
end
