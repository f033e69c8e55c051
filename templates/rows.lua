-- Lanes along the rows of a plane. Rows are reduced vertically as they are loaded, then
-- horizontally by shuffles, so each element is loaded once per tile and the borders cost a mask.
local axis = require "templates.lib.axis"
local by_layers = require "templates.lib.by_layers"
local ceil_div = require "templates.lib.ceil_div"
local changed = require "templates.lib.changed"
local distinct = require "templates.lib.distinct"
local edges = require "templates.lib.along_rows.edges"
local in_parts = require "templates.lib.in_parts"
local memo = require "templates.lib.memo"
local reduce_windows = require "templates.lib.reduce_windows"
local row_tiles = require "templates.lib.along_rows.row_tiles"
local rules = require "templates.lib.rules"
local shuffles_of = require "templates.lib.along_rows.shuffles"

local SMALL_BUDGET = 500 -- In instructions. It may hold none of the usual tiles.
local OPEN_ROW_VECTORS = 4 -- The rows of a 1-D pool tend to be long.

return template {
  rules = {
    rules.any_order,
    {
      id = "layout",
      need = "known(inner) && lanes > 1 && (inner == 1 || inner < lanes / 2 + 1 && align == 1)",
      why = "lanes run along rows, which pays only if a vector holds several pixels",
    },
    { id = "lanes", need = "!scalable", why = "its shuffles need vectors of a known length" },
    rules.known_borders,
    rules.modest_window,
    {
      id = "plane",
      need = "!(known(whole && dense && taps) && whole && dense && taps >= 1024)",
      why = "a large plane is better read in the order of memory",
    },
    { id = "alignment", need = "in_row % align == 0", why = "input rows must start aligned" },
    {
      id = "alignment",
      need = "out_row % store_align == 0",
      why = "output rows must start aligned",
    },
    {
      id = "alignment",
      need = "known(ow) || ow % align == 0",
      why = "the last tile must start aligned",
    },
  },

  variants = function(p, v)
    local variants, rows, columns = {}, known(p.y.output), known(p.x.output)
    local function add(height, widest, rereads)
      local width = 1
      if columns or p.rank == 1 then
        local most = columns and ceil_div(columns, v.lanes) or OPEN_ROW_VECTORS
        width = min(max(1, widest // p.inner), most) --[[@as integer]]
      end
      local name = height .. "x" .. width .. (rereads and "_reread" or "")
      variants[#variants + 1] = { name = name, height = height, width = width, rereads = rereads }
    end
    if p.unroll == "window" or not axis.rewards_sharing(p.y) then
      add(1, p.unroll == "window" and 1 or 8)
    end
    if not columns and p.rank == 1 then add(1, 1) end
    if p.unroll ~= "window" and p.code_instructions < SMALL_BUDGET then
      add(1, 1)
      add(1, 2)
      if rows ~= 1 then add(2, 1) end
    end
    -- Where a window is one row, loading that again may cost less than sliding it.
    local slides = p.x.size ~= 1 and (p.x.is_binned or p.x.stride % 2 == 1)
    if p.unroll ~= "window" and slides and p.y.size == 1 and not p.is_deep and v.align == 1 then
      add(1, 4, true)
    end
    if p.unroll == "window" or rows == 1 then return distinct(variants) end
    if rows ~= 2 then add(2, 4) end
    if rows and rows > 8 then add(4, 5) end
    if rows and rows > 16 and less(2 * p.y.stride, p.y.extent) then add(8, 3) end
    if rows and rows <= 32 then add(rows, 4) end
    return distinct(variants)
  end,

  emit = by_layers(function(b, p, v, reduction, variant)
    in_parts.require(b, p, "planes", "y", "x")
    local y, x = p.y, p.x
    local shuffles, width = shuffles_of(v, reduction, axis.clips(x)), v.lanes
    local channels = p.inner --[[@as integer]]
    local is_ragged = x.input % width ~= 0 or x.output % width ~= 0

    -- Loading from where a long window starts saves sliding it there.
    local starts_early = x.stride == 1
      and less(3, x.size)
      and v.align == 1
      and not x.is_binned
      and v:slides_dearly()

    local loaded = starts_early and changed(x, { pad_before = 0 }) or x

    ---Returns, for each output row of the tile, its input rows reduced to one.
    ---@param down Tile
    ---@param across Tile
    ---@param from Pointer
    ---@return fun(r: integer): Row
    local function vertical(down, across, from)
      -- Positions count from where the first window starts, or would without padding.
      local base = (across.origin + loaded.pad_before) * channels --[[@as integer]]
      local reach = (#across.windows - 1) * x.stride + x.extent - loaded.pad_before
      if x.is_binned then reach = across.windows[#across.windows].last + 1 - across.origin end
      local needed = reach * channels - 1 --[[@as integer]]
      local first = math.max(across.origin, 0) * channels - base
      local last = across.room and math.min(needed, across.room * channels - 1 - base) or needed

      local function columns(step, load_at)
        return memo(function(j)
          local at = j * step
          local count = math.min(step, last + 1 - at)
          local skip = starts_early and math.max(first - at, 0) or 0
          local function load(iy)
            local index = iy * p.in_row + base + at
            return edges.load(b, v, load_at, from, index, skip, count, "x" .. iy)
          end
          return reduce_windows(down.windows, y.dilation, load, reduction.combine)
        end)
      end
      local plain = columns(width, reduction.load)
      local narrow = reduction.paired
      local function load_pairs(...) return v:add_groups(assert(narrow):load(...)) end
      local paired = narrow
        and last == needed
        and columns(narrow.lanes, reduction.deepen and reduction.deepen(load_pairs) or load_pairs)

      return function(r)
        local row = shuffles.row(first, last, function(j)
          local at = j * width
          local is_cut = starts_early and at < first or last < needed and at + width - 1 > last
          if not is_cut then return plain(j)(r) end
          local function kept(lane)
            if at + lane > needed then return nil end
            return at + lane <= last and (at + lane >= first or not starts_early)
          end
          return edges.masked(p, reduction, kept, function() return plain(j)(r) end)
        end)
        if variant.rereads then
          local start = down.windows[r].first * p.in_row + base
          row.reread = memo(function(i)
            local is_inside = i >= first and i + width - 1 <= last
            return is_inside and reduction.load(from, start + i, width) or nil
          end)
        end
        if paired and x.pad_before == 0 then
          row.pairs = shuffles.row(0, last // 2, function(j) return paired(j)(r) end)
        end
        return row
      end
    end

    ---@param down Tile
    ---@param across Tile
    ---@param from Pointer
    ---@param to Pointer
    local function tile(down, across, from, to)
      local input_row, outputs = vertical(down, across, from), #across.windows * channels
      for r = 1, #down.windows do
        local pooled = x.is_binned and shuffles.pool_bins(input_row(r), across, channels)
          or shuffles.pool_pixels(input_row(r), loaded, channels, outputs)
        for at = 0, outputs - 1, width do
          local divisor = row_tiles.divisors(p, reduction, down, across, r, at, 1)
          local result = reduction.finish(assert(pooled.vector(at // width)), divisor)
          row_tiles.store(p, v, down, across, to, r, at, result)
        end
      end
    end

    local tiles = { height = variant.height, width = variant.width * width, peels = is_ragged }
    row_tiles.each(b, p, reduction, tiles, tile)
    local columns = known(min(variant.width * width, x.output)) or width
    local size = ("%dx%d outputs"):format(variant.height, columns)
    if v.ways > 1 then size = ("%s of %d planes"):format(size, v.ways) end
    return "lanes along the rows, in tiles of " .. size .. " with the windows and borders unrolled"
  end),
}
