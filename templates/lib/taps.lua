-- Reducing a block of taps, unrolled where its size is known and small and looped elsewhere.
local taps = {}

---One direction of the block.
---@class Walk
---@field name string
---@field count Index
---@field step Index In elements.

---Combines `first` to `last` as a balanced tree, which keeps dependency chains short; or one after
---another, where an addition can widen its own operand.
---@param v Vector
---@param reduction Reduction
---@param first integer
---@param last integer
---@param tap fun(i: integer): Value
---@param total? Value To be included.
---@return Value
function taps.tree(v, reduction, first, last, tap, total)
  if reduction.is_sum and v:has "add_wide" then
    for i = first, last do
      total = total and reduction.combine(total, tap(i)) or tap(i)
    end
    return assert(total)
  end
  local function tree(from, to)
    if from == to then return tap(from) end
    local left = tree(from, (from + to) // 2)
    return reduction.combine(left, tree((from + to) // 2 + 1, to))
  end
  local result = tree(first, last)
  return total and reduction.combine(total, result) or result
end

---Reduces, for each part, the taps that `walks` reach from `from`.
---@param b Builder
---@param v Vector
---@param reduction Reduction
---@param from Pointer
---@param walks Walk[] Outermost first.
---@param parts Part[]
---@param most integer How many loads to write out.
---@return Value[]
function taps.reduce(b, v, reduction, from, walks, parts, most)
  local loops, unrolled = {}, { { offset = 0, name = "" } }
  for i = #walks, 1, -1 do
    local walk, count = walks[i], known(walks[i].count)
    if count and (count == 1 or count * #unrolled * #parts <= most) then
      local more = {}
      for k = 0, count - 1 do
        for _, tap in ipairs(unrolled) do
          local joint = count > 10 and tap.name ~= "" and "_" or ""
          more[#more + 1] = { offset = k * walk.step + tap.offset, name = k .. joint .. tap.name }
        end
      end
      unrolled = more
    else
      table.insert(loops, 1, walk)
    end
  end

  local function block(pointer, part, total)
    local function tap(i)
      return reduction.load(
        pointer,
        part.at + unrolled[i].offset,
        part.count,
        "x" .. unrolled[i].name
      )
    end
    return taps.tree(v, reduction, 1, #unrolled, tap, total)
  end

  local results = {}
  for i, part in ipairs(parts) do
    if #loops == 0 then
      results[i] = block(from, part)
    else
      local start = reduction.is_sum and reduction.identity()
        or reduction.load(from, part.at, part.count)
      results[i] = b:accumulator("total", start)
    end
  end

  local function nest(depth, offset)
    local walk = loops[depth]
    if walk then
      return b:loop(
        walk.name,
        0,
        walk.count,
        1,
        function(k) nest(depth + 1, offset + k * walk.step) end
      )
    end
    local pointer = b:at("tap", from, offset)
    for i, part in ipairs(parts) do
      b:assign(results[i], block(pointer, part, results[i]))
    end
  end
  if #loops > 0 then nest(1, 0) end
  return results
end

return taps
