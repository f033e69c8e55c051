-- Windows that are runs of vectors: masking their ends, and folding the lanes of each to a result.
local folding = {}

---How many results are made at a time, and whether each by a `total` rather than by folding.
---@class Grouping
---@field name string
---@field size integer
---@field totals? boolean

---@param p Pool
---@param v Vector
---@param most integer The largest group worth folding.
---@return Grouping[]
function folding.groupings(p, v, most)
  local has_totals = v:has "total_max"
  local groupings = { { name = "by1", size = 1, totals = has_totals } }
  if p.unroll == "window" then return groupings end
  if most > 1 and (v:has "fold_low" or v:has "even") then
    groupings[#groupings + 1] = { name = "by" .. most, size = most }
  end
  if has_totals then groupings[#groupings + 1] = { name = "each4", size = 4, totals = true } end
  return groupings
end

---Sets the lanes that are not a part's own to the identity. A sum must not take an element twice.
---@param v Vector
---@param reduction Reduction
---@param value Value
---@param part Part
---@return Value
function folding.masked(v, reduction, value, part)
  if not part.is_whole then return v:first(value, reduction.identity(v), part.count, "inside") end
  if not reduction.is_sum or part.slot - part.at == 0 then return value end
  return v:first(reduction.identity(v), value, part.slot - part.at, "fresh")
end

---Sums groups of a part's own lanes, which a narrow vector holds.
---@param v Vector
---@param reduction Reduction
---@param value Value
---@param part Part
---@return Value
function folding.grouped(v, reduction, value, part)
  local narrow = assert(reduction.narrow)
  local first, limit = known(part.slot - part.at), known(part.count)
  local is_cut = first and limit and (first > 0 or limit < narrow.lanes)
  if not (is_cut and v:has "add_weighted") then
    return v:add_groups(folding.masked(narrow, reduction, value, part))
  end
  local weights = {}
  for lane = 0, narrow.lanes - 1 do
    weights[lane + 1] = lane >= first and lane < limit and 1 or 0
  end
  return v:add_weighted(value, narrow:splat(weights, "weights"), "groups")
end

---Returns a vector whose lane i is the total of vector i.
---@param v Vector
---@param reduction Reduction
---@param count integer
---@param vector_of fun(i: integer): Value
---@return Value
local function folded(v, reduction, count, vector_of)
  local function fold(first, length, stage)
    if length == 1 then return vector_of(first) end
    local half = length // 2
    local left = fold(first, half, stage - 1)
    local right = first + half < count and fold(first + half, half, stage - 1) or left
    if not v:has "fold_low" then
      return reduction.combine(v:even(left, right, "low"), v:odd(left, right, "high"))
    end
    return reduction.combine(
      v:fold_low(left, right, stage, "low"),
      v:fold_high(left, right, stage, "high")
    )
  end
  local stages = 0
  while 1 << stages < v.lanes do
    stages = stages + 1
  end
  return fold(0, v.lanes, stages)
end

---Returns a vector whose lane 0 is the total of `value`.
---@param v Vector
---@param reduction Reduction
---@param value Value
---@return Value
function folding.of_one(v, reduction, value)
  if v:has "total_max" then return reduction.total(value) end
  return folded(v, reduction, 1, function() return value end)
end

---Finishes `count` vectors, numbered from 0. Results that can be lined up finish together.
---@param v Vector
---@param reduction Reduction
---@param grouping Grouping
---@param count integer
---@param vector_of fun(i: integer): Value
---@param store fun(first: integer, count: integer, value: Value) Gets them unfinished.
function folding.reduce(v, reduction, grouping, count, vector_of, store)
  if not grouping.totals then return store(0, count, folded(v, reduction, count, vector_of)) end
  local lines_up, row = v:has "shift_in" and count <= v.lanes, nil
  for i = count - 1, 0, -1 do
    local total = reduction.total(vector_of(i))
    if lines_up then
      row = row and v:shift_in(row, total, 1, "row") or total
    else
      store(i, 1, total)
    end
  end
  if row then store(0, count, row) end
end

return folding
