-- Loading and masking vectors that hang over a known edge of a row or plane.
local edges = {}

---Whether a lane keeps its value or becomes the identity; nil if that does not matter.
---@alias Kept fun(lane: integer): boolean?

---Loads a vector of which only the lanes from `skip` up to `count` are needed, or sure to exist.
---@param b Builder
---@param v Vector
---@param load fun(from: Pointer, index: Index, count: integer, name: string): Value
---@param from Pointer
---@param index Index
---@param skip integer
---@param count integer
---@param name string
---@return Value
function edges.load(b, v, load, from, index, skip, count, name)
  if skip == 0 or b:reaches_back(from, index) then return load(from, index, count, name) end
  local inside = load(from, index + skip, count - skip, "inside")
  return v:slide(inside, inside, v.lanes - skip, name)
end

---Where `kept` changes, and what it starts as.
---@param lanes integer
---@param kept Kept
---@return integer[]
---@return boolean?
local function changes_of(lanes, kept)
  local changes, first, previous = {}, nil, nil
  for lane = 0, lanes - 1 do
    local state = kept(lane)
    if state ~= nil then
      if previous == nil then first = state end
      if previous ~= nil and state ~= previous then changes[#changes + 1] = lane end
      previous = state
    end
  end
  return changes, first
end

---Returns the value with the identity in the lanes that are not kept; nil if no lane is.
---@param p Pool
---@param reduction Reduction
---@param kept Kept
---@param value_of fun(): Value
---@return Value?
function edges.masked(p, reduction, kept, value_of)
  local v = reduction.vector
  local changes, is_kept = changes_of(v.lanes, kept)
  if #changes == 0 then return is_kept and value_of() or nil end
  local value = value_of()
  if #changes > 1 and p.codes and p.op ~= "l2" and v:has "literal" then
    local on, off, numbers = 1, 0, {}
    if not reduction.is_sum then
      on, off = p.codes.high, p.codes.low
    end
    for lane = 1, v.lanes do
      numbers[lane] = kept(lane - 1) == false and off or on
    end
    return (reduction.is_sum and v.mul or v.min)(v, value, v:splat(numbers, "mask"), "kept")
  end
  local result = is_kept and value or reduction.identity()
  for _, lane in ipairs(changes) do
    is_kept = not is_kept
    result = v:first(result, is_kept and value or reduction.identity(), lane, "kept")
  end
  return result
end

return edges
