-- Several vectors that go through the same steps together. Taking one after another would come
-- back to each cache line, which rows or pixels a power of two apart may have evicted by then.
local abreast = {}

abreast.LINE_BYTES = 64

---How many vectors to take together, so as to use up a line if registers allow.
---@param p Pool
---@param v Vector
---@return integer
function abreast.count(p, v)
  return math.max(1, math.min(2, abreast.LINE_BYTES // (v.lanes * p.element_bytes)))
end

---@generic T, U
---@param items T[]
---@param make fun(item: T, i: integer, more: any): U
---@param more? any
---@return U[]
function abreast.each(items, make, more)
  local made = { (make(items[1], 1, more)) } -- Most have just one, and growing a table is slow.
  for i = 2, #items do
    made[i] = make(items[i], i, more)
  end
  return made
end

---@param reduction Reduction
---@return fun(a: Value[], b: Value[]): Value[]
function abreast.combine(reduction)
  local function pair(value, i, others) return reduction.combine(value, others[i]) end
  return function(a, b) return abreast.each(a, pair, b) end
end

return abreast
