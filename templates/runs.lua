-- Bins and long windows along the rows. Each is a run of memory, whose rows are reduced in vectors;
-- several such vectors are then folded together, so that one ends up with a result in each lane.
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local divisors = require "templates.lib.divisors"
local folding = require "templates.lib.along_rows.folding"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local rules = require "templates.lib.rules"
local search = require "templates.lib.ordered.search"
local taps = require "templates.lib.taps"
local tiling = require "templates.lib.tiling"

local MOST_RUNS = 8 -- Folded at a time.
local MOST_UNROLLED_LOADS = 24 -- For one run.

local in_any_order = by_layers(function(b, p, v, reduction, variant)
  in_parts.require(b, p, "planes", "y", "x")
  local y, x = p.y, p.x
  local size = math.min(variant.grouping.size, known(x.output) or math.maxinteger)
  if variant.is_short then
    local fits = both(less(x.size, v.lanes), at_most(v.lanes, x.input))
    b:assume("short", fits, "a vector must be longer than a bin, and no longer than a row")
  end

  ---@param from Pointer
  ---@param rows Taps
  ---@param parts Part[]
  ---@param by? table What stands in for the reduction.
  ---@return Value[]
  local function down(from, rows, parts, by)
    local walks = { taps.walk(y, rows.count, p.in_row) }
    return taps.reduce(b, v, by or reduction, from, walks, parts, MOST_UNROLLED_LOADS)
  end

  ---Short runs of any length: a whole vector that holds each and stays in the row, then masks.
  ---@param from Pointer
  ---@param rows Taps
  ---@param runs Taps[]
  ---@return fun(i: integer): Value
  local function short_runs(from, rows, runs)
    local parts = {}
    for i, run in ipairs(runs) do
      parts[i] = { at = b:let("at", min(run.first, x.input - v.lanes)), count = v.lanes }
    end
    local values = down(from, rows, parts)
    return function(i)
      local skip = runs[i].first - parts[i].at
      local value = v:first(values[i], reduction.identity(), skip + runs[i].count, "inside")
      return v:first(reduction.identity(), value, skip, "fresh")
    end
  end

  ---Sums one part of the narrow vector down the rows. Its lanes mix, so each load is masked.
  ---@param from Pointer
  ---@param rows Taps
  ---@param part Part
  ---@return Value
  local function grouped(from, rows, part)
    local narrow = assert(reduction.narrow)
    local function load(...) return folding.grouped(v, reduction, narrow:load(...), part) end
    local of_groups = {
      is_sum = true,
      load = reduction.deepen and reduction.deepen(load) or load,
      identity = reduction.identity,
      combine = reduction.combine,
    }
    return down(from, rows, { part }, of_groups)[1]
  end

  ---@param from Pointer
  ---@param rows Taps
  ---@param run Taps
  ---@return Value
  local function any_run(from, rows, run)
    local start = b:at("run", from, run.first)
    local loader = reduction.narrow and less(v.lanes, run.count) == true and reduction.narrow or v
    local function reduced(parts, total)
      if loader ~= v then
        local function part(i) return grouped(start, rows, parts[i]) end
        return taps.tree(v, reduction, 1, #parts, part, total)
      end
      local values = down(start, rows, parts)
      local function masked(i) return folding.masked(v, reduction, values[i], parts[i]) end
      return taps.tree(v, reduction, 1, #parts, masked, total)
    end
    if known(run.count) and run.count <= v.lanes then
      local is_whole = run.count == v.lanes and not v.is_scalable
      return reduced { { at = 0, slot = 0, count = run.count, is_whole = is_whole } }
    end
    local total = b:accumulator("total", reduction.identity())
    local options = { group = known(run.count) and not v.is_scalable and 4 or 1 }
    b:strip(
      "i",
      loader,
      run.count,
      options,
      function(parts) b:assign(total, reduced(parts, total)) end
    )
    return total
  end

  ---The divisors of `count` runs from `first`, in as many lanes.
  ---@param rows Taps
  ---@param runs Taps[]
  ---@param first integer
  ---@param count integer
  ---@return Divisor
  local function divisor_of(rows, runs, first, count)
    if not reduction.is_sum then return 1 end
    local function weights_of(lane)
      return rows.weight, runs[first + math.min(lane + 1, count)].weight
    end
    local listed = divisors.listed(p, reduction, weights_of)
    local is_uniform, is_known = true, not v.is_scalable and v:has "literal"
    for _, divisor in ipairs(listed) do
      is_uniform = is_uniform and equal(divisor, listed[1]) == true
      is_known = is_known and known(divisor) ~= nil
    end
    if is_uniform then return listed[1] end
    if is_known then return listed end
    local across = v:splat(runs[first + count].weight, "taps")
    for lane = count - 1, 1, -1 do
      across = v:first(v:splat(runs[first + lane].weight, "taps"), across, lane, "across")
    end
    return divisors.computed(p, v, rows.weight, across)
  end

  ---@param from Pointer
  ---@param to Pointer
  ---@param rows Taps
  ---@param runs Taps[]
  local function group(from, to, rows, runs)
    local run_of = variant.is_short and short_runs(from, rows, runs)
      or function(i) return any_run(from, rows, runs[i]) end
    local function store(first, count, value)
      v:store(to, first, reduction.finish(value, divisor_of(rows, runs, first, count)), count)
    end
    local function vector_of(i) return run_of(i + 1) end
    folding.reduce(v, reduction, variant.grouping, #runs, vector_of, store)
  end

  ---@param from Pointer
  ---@param to Pointer
  ---@param rows Taps
  local function output_row(from, to, rows)
    if not variant.is_tiled then
      return loops.steps(b, p, "x", "ox", x.output, size, function(ox)
        local runs = {}
        for i = 1, size do
          runs[i] = axis.taps(b, p, x, ox + i - 1)
        end
        group(from, b:at("to", to, ox), rows, runs)
      end)
    end
    tiling.walk(b, p, x, size, false, function(tile)
      local runs = {}
      for i, window in ipairs(tile.windows) do
        local count = window.last + 1 - window.first
        runs[i] = { first = window.first, count = count, weight = window.weight }
      end
      group(b:at("from", from, tile.input), b:at("to", to, tile.output + tile.offset), rows, runs)
    end)
  end

  loops.planes(b, p, v, function(input, output)
    loops.outputs(b, p, y, function(oy)
      local to = b:at("to", output, oy * p.out_row)
      local function row(rows)
        local from = b:at("from", input, rows.first * p.in_row)
        output_row(from, to, rows)
      end
      if variant.is_tiled and less(y.size, MOST_UNROLLED_LOADS // 2) == true then
        axis.cases(b, p, y, oy, row)
      else
        row(axis.taps(b, p, y, oy))
      end
    end)
  end)
  return ("each window's columns as a run of vectors, %d at a time"):format(size)
end)

return template {
  rules = {
    {
      id = "order",
      when = "ordered",
      need = "indices != none && ways == 1",
      why = "it keeps an order of taps only for indices, one plane at a time",
    },
    rules.along_rows,
    {
      id = "runs",
      need = fill(
        "dw == 1 && ({planes} && indices == tensor_colmajor || !{planes} && {long})",
        { planes = "(" .. rules.whole_planes.need .. ")", long = "(adaptive || kw > 16)" }
      ),
      why = "it pays only for bins and long windows that are less than a plane",
    },
    {
      id = "alignment",
      need = "align == 1 && store_align == 1",
      why = "a run starts at any address, and results go anywhere",
    },
    {
      id = "divisors",
      need = "known(divisor_number)",
      why = "lanes have divisors of their own, so it must be known whether a number replaces them",
    },
  },

  variants = function(p, v)
    if p.ordered then return { { name = "search" } } end
    local variants, x = {}, p.x
    for _, grouping in ipairs(folding.groupings(p, v, math.min(v.lanes, MOST_RUNS))) do
      local function add(suffix, variant)
        variant.name, variant.grouping = grouping.name .. suffix, grouping
        variants[#variants + 1] = variant
      end
      local has_known_windows = known(x.input) or known(x.size) and not axis.clips(x)
      if has_known_windows then add("", { is_tiled = true }) end
      local may_outgrow = x.is_binned and (x.output > MOST_RUNS or grouping.size == 1)
      if not has_known_windows or may_outgrow then
        add("_any", {})
        if not v.masks and less(x.size, v.lanes) then add("_short", { is_short = true }) end
      end
    end
    return variants
  end,

  emit = function(b, p, ...) return (p.ordered and search.windows or in_any_order)(b, p, ...) end,
}
