-- Reducing the taps of one window: unrolled where they are known and few, and else in loops.
local taps = {}

-- A long run is read at several places at once, which brings it from the second cache sooner.
local STREAMS, STREAM_TAPS = 4, 2
local TURN_TAPS = STREAMS * STREAM_TAPS
local LONGEST_CHAIN = 12

---One direction of the block.
---@class Walk
---@field name string
---@field count Index
---@field step Index In elements.
---@field unit? Index What a step adds to a tap's index, if that is wanted.

---A tap that is written out.
---@class Unrolled
---@field offset Index In elements.
---@field index Index
---@field name string

---@param a Axis
---@param count Index
---@param step Index From one position to the next, in elements.
---@return Walk
function taps.walk(a, count, step)
  return { name = "k" .. a.name, count = count, step = a.dilation * step }
end

---Combines `first` to `last` as a balanced tree, which keeps dependency chains short; or one after
---another, where an addition can widen its own operand or the reduction is serial. Taps stay in
---pairs if those widen together.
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
  local in_pairs = v:has "widen_sum"
  local function tree(from, to)
    if from == to then return tap(from) end
    local middle = (from + to) // 2
    if in_pairs and to - from > 1 and (middle - from) % 2 == 0 then middle = middle + 1 end
    if reduction.is_serial and to - from < LONGEST_CHAIN then middle = to - 1 end
    local left = tree(from, middle)
    return reduction.combine(left, tree(middle + 1, to))
  end
  local result = tree(first, last)
  return total and reduction.combine(total, result) or result
end

---Writes out walks, from the innermost, and returns those that are left to loop over.
---@param walks Walk[] Outermost first.
---@param most integer How many taps to write out.
---@param keeps_order boolean If so, no walk outside a loop is written out.
---@return Walk[]
---@return Unrolled[]
function taps.unroll(walks, most, keeps_order)
  local loops, unrolled = {}, { { offset = 0, index = 0, name = "" } }
  for i = #walks, 1, -1 do
    local walk, count = walks[i], known(walks[i].count)
    local may_unroll = count and count * #unrolled <= most and not (keeps_order and loops[1])
    if count == 1 or may_unroll then
      local more = {}
      for k = 0, count - 1 do
        for _, tap in ipairs(unrolled) do
          local joint = count > 10 and tap.name ~= "" and "_" or ""
          more[#more + 1] = {
            offset = k * walk.step + tap.offset,
            index = k * (walk.unit or 0) + tap.index,
            name = k .. joint .. tap.name,
          }
        end
      end
      unrolled = more
    else
      table.insert(loops, 1, walk)
    end
  end
  return loops, unrolled
end

---Runs `body` inside the loops, if there are any.
---@param b Builder
---@param from Pointer
---@param loops Walk[]
---@param body fun(pointer: Pointer, index: Index)
function taps.nest(b, from, loops, body)
  local function nest(depth, offset, index)
    local walk = loops[depth]
    if not walk then return body(b:at("tap", from, offset), index) end
    b:loop(
      walk.name,
      0,
      walk.count,
      1,
      function(k) nest(depth + 1, offset + k * walk.step, index + k * (walk.unit or 0)) end
    )
  end
  if #loops > 0 then nest(1, 0, 0) end
end

---Returns the one walk that `walks` amount to, if they are known and each continues the next.
---@param walks Walk[] Outermost first.
---@return Walk?
local function as_one_run(walks)
  local count, step = 1, walks[#walks].step
  for i = #walks, 1, -1 do
    local walk = walks[i]
    if not known(walk.count) or walk.count > 1 and walk.step ~= count * step then return nil end
    count = count * walk.count --[[@as integer]]
  end
  return { name = "tap", count = count, step = step }
end

---Sums a run that is too long for the lanes of `reduction.subtotals`, in pieces that are not.
---@param b Builder
---@param v Vector
---@param reduction Reduction
---@param from Pointer
---@param run Walk
---@param parts Part[]
---@return Value[]
local function in_streams(b, v, reduction, from, run, parts)
  local short, step = assert(reduction.subtotals), run.step
  local turns, most_turns = run.count // TURN_TAPS, short.capacity // TURN_TAPS
  local length, totals = turns * STREAM_TAPS, {}
  for i = 1, #parts do
    totals[i] = b:accumulator("total", reduction.identity())
  end
  local function add(first, walks)
    local start = b:at("start", from, first * step)
    local sums = taps.reduce(b, short.vector, short, start, walks, parts, TURN_TAPS * #parts)
    for i, sum in ipairs(sums) do
      b:assign(totals[i], reduction.combine(totals[i], v:extend(sum, "subtotal")))
    end
  end
  local function piece(first, count)
    add(first * STREAM_TAPS, {
      { name = "turn", count = count, step = STREAM_TAPS * step },
      { name = "stream", count = STREAMS, step = length * step },
      { name = "tap", count = STREAM_TAPS, step = step },
    })
  end
  local whole = turns - turns % most_turns
  b:loop("piece", 0, whole, most_turns, function(first) piece(first, most_turns) end)
  if whole < turns then piece(whole, turns - whole) end
  local rest = run.count % TURN_TAPS
  if rest > 0 then add(STREAMS * length, { { name = "tap", count = rest, step = step } }) end
  return totals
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
  local short = not reduction.deepen and reduction.subtotals
  local run = short and as_one_run(walks)
  if short and run and run.count > short.capacity then
    return in_streams(b, v, reduction, from, run, parts)
  end
  local loops, unrolled = taps.unroll(walks, most // #parts, false)

  local function block(pointer, part, total)
    local function loader(of)
      return function(i)
        return of.load(pointer, part.at + unrolled[i].offset, part.count, "x" .. unrolled[i].name)
      end
    end
    if not short then return taps.tree(v, reduction, 1, #unrolled, loader(reduction), total) end
    for first = 1, #unrolled, short.capacity do
      local last = math.min(first + short.capacity - 1, #unrolled)
      local subtotal =
        v:extend(taps.tree(short.vector, short, first, last, loader(short)), "subtotal")
      total = total and reduction.combine(total, subtotal) or subtotal
    end
    return total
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

  taps.nest(b, from, loops, function(pointer)
    for i, part in ipairs(parts) do
      b:assign(results[i], block(pointer, part, results[i]))
    end
  end)
  return results
end

return taps
