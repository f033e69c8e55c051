local NOTHING = {} -- Stands for a nil that was made.

---Returns `make` with a memory, so that asking twice for a value emits its code once.
---@generic T
---@param make fun(key: integer): T
---@return fun(key: integer): T
return function(make)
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
