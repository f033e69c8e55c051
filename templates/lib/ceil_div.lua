---How many steps of `size` cover `length`. Both must be known.
---@param length Index
---@param size Index
---@return integer
return function(length, size)
  return (length + size - 1) // size --[[@as integer]]
end
