-- Taps from shuffles. Rows are reduced down as they are loaded, and then across, so each element is
-- loaded once for a tile and a known border costs a constant mask.
local axis = require "templates.lib.axis"
local peel = require "templates.lib.edges.peel"
local tiling = require "templates.lib.tiling"
local util = require "templates.lib.util"

local SMALL_BUDGET = 500 -- In instructions. It may hold none of the usual tiles.
local MOST_RUN_TAPS = 1023 -- A window that is one longer run has no neighbour to share work with.
local MOST_SMALL_CHANNELS = 8
local OPEN_ROW_VECTORS = 4 -- The rows of a 1-D pool tend to be long.

---@type BlockPooler
local function pool(k, block, variant)
  local x, across, width = k.p.x, block.across, k.v.lanes
  local shuffles, channels = k:shuffles(axis.clips(x)), k.p.channels --[[@as integer]]
  local loaded, origin, count = variant.loaded, assert(across.origin), #across.windows

  -- Elements count from where the first window starts, or would without padding.
  local base = (origin + loaded.pad_before) * channels --[[@as integer]]
  local reach = x.is_binned and across.windows[count].last + 1 - origin
    or axis.span(x, count) - loaded.pad_before
  local needed = reach * channels - 1 --[[@as integer]]
  local first = math.max(origin, 0) * channels - base
  local last = across.room and math.min(needed, across.room * channels - 1 - base) or needed
  local starts_early = loaded ~= x

  local function columns(step, widen)
    return k:reduce_down(block, function(from, y, j)
      local skip = starts_early and math.max(first - j * step, 0) or 0
      local lanes = { count = math.min(step, last + 1 - j * step), skip = skip, widen = widen }
      return k:load(from, { y = y, x = base + j * step }, lanes)
    end)
  end
  local plain = columns(width)
  local has_pairs = k.reduction.paired and last == needed and x.pad_before == 0
  local paired = has_pairs and columns(2 * width, k:widening())

  peel.each_window(k, block.down, function(r, rows)
    local row = shuffles.row(first, last, function(j)
      local at = j * width
      local is_cut = starts_early and at < first or last < needed and at + width - 1 > last
      if not is_cut then return plain(r, j) end
      local function kept(lane)
        if at + lane > needed then return nil end
        return at + lane <= last and (at + lane >= first or not starts_early)
      end
      return k:mask(kept, function() return plain(r, j) end)
    end)
    row.pairs = paired and shuffles.row(0, last // 2, function(j) return paired(r, j) end) or nil
    local function reread(i)
      if i < first or i + width - 1 > last then return nil end
      return k:load(block.from, { y = rows.first, x = base + i }, {})
    end
    row.reread = variant.rereads and util.memo(reread)
    local pooled = x.is_binned and shuffles.pool_bins(row, across, channels)
      or shuffles.pool_pixels(row, loaded, channels, count * channels)
    for at = 0, count * channels - 1, width do
      k:store_row(block, r, at, assert(pooled.vector(at // width)))
    end
  end)
end

---@type Variants
return function(p, v, add)
  local y, x, rows, columns = p.y, p.x, known(p.y.output), known(p.x.output)
  local holds_pixels = p.channels == 1 or p.channels <= v.lanes // 2 and v.align == 1
  if p.ordered or v.is_scalable or not (holds_pixels and axis.can_unroll(y)) then return end
  if not tiling.can_peel(p) or p.has_runs and p.taps > MOST_RUN_TAPS then return end

  -- Loading from where a long window starts saves sliding it there.
  local is_long = x.stride == 1 and x.size > 3 and v.align == 1 and not x.is_binned
  local loaded = is_long and v:slides_dearly() and util.changed(x, { pad_before = 0 }) or x
  local has_tails = x.input % v.lanes ~= 0 or x.output % v.lanes ~= 0
  -- Large pixels fill whole vectors with fewer of them than there are lanes.
  local is_large = p.channels > MOST_SMALL_CHANNELS and v:has "permute_two"
  local common = is_large and util.gcd(p.channels, v.lanes) or 1
  local pixels = v.lanes // common
  local function tiles(height, widest, rereads)
    local most = columns and util.ceil_div(columns, pixels) or p.rank == 1 and OPEN_ROW_VECTORS
    local width = min(max(1, widest * common // p.channels), most or 1)
    add(("shuffled_%dx%d%s"):format(height, width, rereads and "_reread" or ""), {
      down = { edges = "peel", size = height, peels_last = has_tails },
      across = { edges = "peel", size = width * pixels, reads_back = true },
      pool = pool,
      taps = "shuffles",
      loaded = loaded,
      rereads = rereads,
    })
  end
  if not p.may_tile then return tiles(1, 1) end
  if not axis.rewards_sharing(y) then tiles(1, 8) end
  if not columns and p.rank == 1 then tiles(1, 1) end
  if p.code_instructions < SMALL_BUDGET then
    tiles(1, 1)
    tiles(1, 2)
    if rows ~= 1 then tiles(2, 1) end
  end
  -- Where a window is one row, loading that again may cost less than sliding it.
  local slides = x.size ~= 1 and (x.is_binned or x.stride % 2 == 1)
  if slides and y.size == 1 and not p.is_deep and v.align == 1 then tiles(1, 4, true) end
  if rows == 1 then return end
  if rows ~= 2 then tiles(2, 4) end
  if rows and rows > 8 then tiles(4, 5) end
  if rows and rows > 16 and less(2 * y.stride, y.extent) then tiles(8, 3) end
  -- With a large window, the borders of wider tiles outgrow the budget for code. A narrow one
  -- slides more, which pays only where any shuffle of two vectors is one operation.
  local is_long_row = columns and columns > 4 * v.lanes
  if is_long_row and axis.rewards_sharing(y) and v:has "permute_two" then tiles(4, 1) end
  if rows and rows <= 32 then tiles(rows, 4) end
end
