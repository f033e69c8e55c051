---Returns `original` with some fields changed: it fills in what `changes` lacks.
---@generic T: table
---@param original T
---@param changes table
---@return T
return function(original, changes)
  for key, value in pairs(original) do
    if changes[key] == nil then changes[key] = value end
  end
  return changes
end
