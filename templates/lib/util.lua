-- Small helpers that know nothing of pools.
local util = {}

local NOTHING = {} -- Stands for a nil that was made.

---How many steps of `size` cover `length`. Both must be known.
---@param length Index
---@param size Index
---@return integer
function util.ceil_div(length, size)
  return (length + size - 1) // size --[[@as integer]]
end

---@type fun(a: any, b: any): integer Of two indices that are known.
function util.gcd(a, b) return b == 0 and a or util.gcd(b, a % b) end

---1 if the condition holds, and else 0. One that is decided now is a boolean, and no number to Lua.
---@param condition Condition
---@return Index
function util.one_if(condition)
  return condition == true and 1 or condition or 0 --[[@as Index]]
end

---Returns `original` with some fields changed: it fills in what `changes` lacks.
---@generic T: table
---@param original T
---@param changes table
---@return T
function util.changed(original, changes)
  for key, value in pairs(original) do
    if changes[key] == nil then changes[key] = value end
  end
  return changes
end

---@generic T
---@param list table[]
---@param make fun(item: table, i: integer): T
---@return T[]
function util.map(list, make)
  local made = {}
  for i, item in ipairs(list) do
    made[i] = make(item, i)
  end
  return made
end

---Returns `make` with a memory, so that asking twice for a value emits its code once.
---@generic T
---@param make fun(key: integer): T
---@return fun(key: integer): T
function util.memo(make)
  local made = {}
  return function(key)
    local value = made[key]
    if value == nil then
      value = make(key)
      made[key] = value == nil and NOTHING or value
    end
    if value == NOTHING then return nil end
    return value
  end
end

return util
