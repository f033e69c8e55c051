---1 if the condition holds, and else 0. One that is decided now is a boolean, and no number to Lua.
---@param condition Condition
---@return Index
return function(condition)
  return condition == true and 1 or condition or 0 --[[@as Index]]
end
