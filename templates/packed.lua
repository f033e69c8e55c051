-- Windows that cover planes of a few elements. The planes follow each other, so the whole tensor
-- is one row, pooled with a stride of one plane: each load then serves several planes.
local divisors = require "templates.lib.divisors"
local edges = require "templates.lib.along_rows.edges"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"
local shuffles_of = require "templates.lib.along_rows.shuffles"
local taps = require "templates.lib.taps"

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param area integer
---@return string
local function by_strided_loads(b, p, v, reduction, area)
  in_parts.require(b, p)
  b:strip("plane", v, p.planes * p.y.output * p.x.output, {}, function(parts)
    local part = parts[1]
    local from = b:at("from", b.input, part.at * area)
    local function tap(k) return reduction.load_every(from, k, part.count, area, k, "x" .. k) end
    local total = taps.tree(v, reduction, 0, area - 1, tap)
    local result = reduction.finish(total, divisors.whole(p))
    v:store(b.output, part.at, result, part.count)
  end)
  return "a plane in each lane, with an unrolled strided load for each of its elements"
end

---Widens the planes from `start` that share a vector, each into its own `segment` of the narrow
---lanes. Loads a segment apart bring every element past its plane's lanes; weights pick it there.
---@param b Builder
---@param reduction Reduction
---@param from Pointer
---@param start integer
---@param area integer
---@param segment integer
---@return Value
local function in_segments(b, reduction, from, start, area, segment)
  local v, narrow = reduction.vector, assert(reduction.narrow)
  local planes = narrow.lanes // segment
  local drift = (planes - 1) * (area - segment)
  local low, high = math.min(drift, 0), math.max(drift, 0) + area
  local function load(...) return narrow:load(...) end
  local total
  for fresh = low, high - 1, segment do
    local at, weights = math.max(low, math.min(fresh, high - segment)), {}
    for lane = 0, narrow.lanes - 1 do
      local is_own = (at + lane) // area == lane // segment
      weights[lane + 1] = is_own and at + lane % segment >= fresh and 1 or 0
    end
    local count = math.min(narrow.lanes, planes * area - at)
    local bytes = edges.load(b, narrow, load, from, start + at, math.max(-at, 0), count, "x")
    local sums = v:add_weighted(bytes, narrow:splat(weights, "weights"), "some")
    total = total and reduction.combine(total, sums) or sums
  end
  return total
end

return template {
  rules = {
    rules.any_order,
    rules.along_rows,
    {
      id = "whole-plane",
      need = "known(whole && dense) && dense && (whole || known(w * kh * kw) && !deep && !binned"
        .. " && !masks && !clipped && kh * sh == 1 && kw == sw && ew == kw && ow * kw == w)",
      why = "the windows must be consecutive runs of memory",
    },
    {
      id = "plane",
      need = "known(taps) && taps <= 12 + 52 * masks && align == 1",
      why = "it pays only for planes of a few elements, and starts at any of them",
    },
  },

  emit = function(b, p, v, reduction)
    local area = p.taps --[[@as integer]]
    if v:has "shift_in" and v.ways == 1 then return by_strided_loads(b, p, v, reduction, area) end
    local shuffles, width, narrow = shuffles_of(v, reduction, false), v.lanes, reduction.paired
    local is_segmented = narrow and v:has "add_weighted" and area & (area - 1) ~= 0
    local segment = area < 6 and 4 or 8
    b:assume(
      "plane",
      area <= 8 or is_segmented == true,
      "shuffles pay only for planes of up to 8 elements"
    )

    local function plain(from)
      local row = shuffles.row(
        0,
        width * area - 1,
        function(j) return reduction.load(from, j * width) end
      )
      local function pair_sums(j) return v:add_groups(assert(narrow):load(from, 2 * j * width)) end
      row.pairs = narrow and shuffles.row(0, width * area // 2 - 1, pair_sums) or nil
      return shuffles.pool(row, 0, area, 1, area, width)
    end

    local function segmented(from)
      local each = segment // 2
      local function sums(j)
        return in_segments(b, reduction, from, j * width // each * area, area, segment)
      end
      return shuffles.pool(shuffles.row(0, width * each - 1, sums), 0, each, 1, each, width)
    end

    loops.steps(
      b,
      p,
      in_parts.direction(p),
      "plane",
      p.planes * p.y.output * p.x.output,
      width * v.ways,
      function(first)
        local from = b:slice("from", b.input, first * area, width * area)
        local to = b:slice("to", b.output, first, width)
        local totals = assert((is_segmented and segmented or plain)(from).vector(0))
        v:store(to, 0, reduction.finish(totals, divisors.whole(p)))
      end
    )
    return ("%d whole planes at a time, unrolled, as one row"):format(width * v.ways)
  end,
}
