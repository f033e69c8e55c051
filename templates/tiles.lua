-- A tile of output pixels at a time, with lanes across channels. Overlapping windows share their
-- loads and partial results, and the borders are written out with their taps already clipped.
local abreast = require "templates.lib.abreast"
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local divisors = require "templates.lib.divisors"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local open_tile = require "templates.lib.open_planes.open_tile"
local ordered_tiles = require "templates.lib.ordered.ordered_tiles"
local reduce_windows = require "templates.lib.reduce_windows"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"
local tiling = require "templates.lib.tiling"

local MOST_LOADS = 256 -- For one tile. Beyond, other templates do as well with less code.
local SMALL_PIXEL_BYTES = 8 -- `rows` does better, by storing several at once.

---Whether one load can take a row of a window, and no other window has much use for it.
---@param p Pool
---@param v Vector
---@return boolean
local function holds_window_row(p, v)
  local x = p.x
  if p.ordered or x.is_binned or not known(p.inner) or not v:has "slide" then return false end
  if p.inner * p.element_bytes <= SMALL_PIXEL_BYTES then return false end
  local span = x.extent * p.inner
  return x.size > 1 and x.extent <= x.stride + 1 and span <= v.lanes and 2 * span > v.lanes
end

return template {
  rules = {
    rules.across_channels,
    rules.aligned_channels,
    rules.known_borders,
    rules.modest_window,
    rules.several_windows,
    { id = "order", when = "ordered", need = "!deep", why = "it takes a window's depth first" },
  },

  variants = function(p, v)
    local per_line = abreast.count(p, v)
    local variants = {}
    ---@param together? boolean Whether the vectors of a group go abreast.
    local function add(height, width, group, together)
      local loads = (known(p.z.size) or 1) * axis.reach(p.y, height) * axis.reach(p.x, width)
      if loads * group > (v.lanes > 1 and MOST_LOADS or MOST_LOADS // 4) then return end
      -- A tile more than twice the output is the same kernel as a smaller one.
      if less(p.y.output, height // 2 + 1) == true or less(p.x.output, width // 2 + 1) == true then
        return
      end
      variants[#variants + 1] = {
        name = height .. "x" .. width,
        together = together,
        height = height,
        width = width,
        group = group,
      }
    end
    -- Estimates miss what it costs to find the taps of a larger tile, if no distance is known.
    if p.unroll == "window" or not known(p.inner) and open_tile.suits(p, v) then
      add(1, 1, 1)
      return variants
    end
    if v.lanes == 1 or not axis.rewards_sharing(p.y) or p.x.output == 1 then
      add(1, 1, known(p.inner) and 4 or 1)
      local is_one_line = p.inner == per_line * v.lanes
        and p.inner * p.element_bytes == abreast.LINE_BYTES
      if v.lanes > 1 or known(p.x.output) then add(1, 4, is_one_line and per_line or 1) end
    end
    if less(p.y.stride, p.y.extent) and v.lanes > 1 then
      add(2, 2, per_line)
      if known(p.inner) and p.inner >= 8 * v.lanes and not p.ordered then add(2, 1, 4, true) end
      add(2, 4, 1)
      add(4, 4, 1)
    end
    if holds_window_row(p, v) then
      variants[#variants + 1] =
        { name = "1x4_slid", height = 1, width = 4, group = 1, slides = true }
    end
    if p.y.size == 1 and v.lanes > 1 and less(3 * p.x.stride, p.x.extent) then add(1, 8, 1) end
    return variants
  end,

  emit = by_layers(function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y", "x")
    local row, output_row = p.in_row, p.out_row
    local inner = known(p.inner)
    local is_short = inner ~= nil and inner < v.lanes and not v.is_scalable

    local order = p.ordered and ordered_tiles(b, p, v, reduction)
    local sums = reduction.unordered and reduction.unordered() or reduction

    ---@param down Tile
    ---@param across Tile
    ---@param from Pointer
    ---@param to Pointer
    ---@param parts Part[] Only one, if the pool is ordered.
    ---@param plane Index
    local function tile(down, across, from, to, parts, plane)
      local function load(y, x, part, by)
        local name = ("x%d_%d"):format(y, x)
        return (by or sums).load(from, part.at + y * row + x * p.inner, part.count, name)
      end
      local function index_of(r, c, part)
        return (down.offset + r - 1) * output_row + (across.offset + c - 1) * p.inner + part.at
      end
      local function store(r, c, part, value, spare, by)
        local divisor = divisors.of(p, down.windows[r].weight, across.windows[c].weight)
        local result = (by or sums).finish(value, divisor)
        v:store(to, index_of(r, c, part), result, part.count, spare)
      end

      local in_turn = order
        and order {
          down = down,
          across = across,
          plane = plane,
          part = parts[1],
          tap = function(y, x) return load(y, x, parts[1], reduction) end,
          store = function(r, c, value) store(r, c, parts[1], value, 0, reduction) end,
        }
      if in_turn and in_turn.all() then return end

      local combine = abreast.combine(sums)
      local column = memo(function(x)
        local function tap(y)
          return abreast.each(parts, function(part) return load(y, x, part) end)
        end
        return reduce_windows(down.windows, p.y.dilation, tap, combine)
      end)
      local results = memo(function(r)
        local function reduced_column(x) return column(x)(r) end
        return reduce_windows(across.windows, p.x.dilation, reduced_column, combine)
      end)
      local function slid(r, window)
        local count, step = (window.last - window.first + 1) * p.inner, p.x.dilation * p.inner
        local function tap(y) return load(y, window.first, { at = 0, count = count }) end
        local rows = reduce_windows(down.windows, p.y.dilation, tap, reduction.combine)(r)
        local function pixel(k) return k == 0 and rows or v:slide(rows, rows, k * step, "moved") end
        return { taps.tree(v, reduction, 0, (window.last - window.first) // p.x.dilation, pixel) }
      end
      for c = 1, #across.windows do
        for r = 1, #down.windows do
          -- A short vector may spill over pixels that are still to be written.
          local is_in_order = #down.windows == 1 and not in_parts.forbid_spilling(p)
          local spare = is_in_order and v.lanes or (#across.windows - c) * (inner or 0)
          if not (in_turn and in_turn.one(r, c)) then
            local values = variant.slides and slid(r, across.windows[c]) or results(r)(c)
            for i, value in ipairs(values) do
              store(r, c, parts[i], value, is_short and spare or 0)
            end
          end
        end
      end
    end

    local options = { group = variant.group, whole_only = true }
    loops.planes(b, p, v, function(input, output, plane)
      tiling.walk(b, p, p.y, variant.height, is_short, function(down)
        tiling.walk(b, p, p.x, variant.width, is_short and down.room ~= nil, function(across)
          local from = b:at("from", input, down.input * row + across.input * p.inner)
          local to = b:at("to", output, down.output * output_row + across.output * p.inner)
          b:strip("channel", v, p.inner, options, function(parts)
            if variant.together then return tile(down, across, from, to, parts, plane) end
            for _, part in ipairs(parts) do
              tile(down, across, from, to, { part }, plane)
            end
          end)
        end)
      end)
    end)
    return ("tiles of %dx%d output pixels, with the windows and borders unrolled"):format(
      variant.height,
      variant.width
    )
  end),
}
