-- Lanes along the output's rows, for results that depend on the order of the taps: each tap of the
-- window becomes a vector, and they are taken in turn.
local axis = require "templates.lib.axis"
local in_order = require "templates.lib.ordered.in_order"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local memo = require "templates.lib.memo"
local row_taps = require "templates.lib.ordered.row_taps"
local rules = require "templates.lib.rules"
local tiling = require "templates.lib.tiling"

local MOST_TAPS = 64 -- To write out for one tile.

return template {
  rules = {
    { id = "order", need = "ordered", why = "it serves results that depend on the taps' order" },
    rules.along_rows,
    {
      id = "alignment",
      need = "align == 1 && ways == 1",
      why = "it loads from any address, one plane at a time",
    },
    rules.modest_row,
  },

  variants = function(p, v)
    local variants, y, x, sources = {}, p.y, p.x, {}
    if v:has "shift_in" and not x.is_binned then
      sources = { "strided" }
    elseif not v.is_scalable then
      sources = { "slid", not x.is_binned and x.extent > x.stride and "reloaded" or nil }
    end
    local is_tiled = not p.is_deep and known(y.size) and tiling.is_known(y)
    for _, source in ipairs(sources) do
      variants[#variants + 1] = { name = source, source = source }
      for _, height in ipairs(is_tiled and p.unroll ~= "window" and { 1, 2, 4 } or {}) do
        local taps = axis.reach(y, height) * x.size
        local shares = y.stride < y.extent and less(height // 2, y.output)
        if taps <= MOST_TAPS and (height == 1 or shares) then
          variants[#variants + 1] = { name = source .. height, source = source, height = height }
        end
      end
    end
    return variants
  end,

  emit = function(b, p, v, reduction, variant)
    local z, y, x = p.z, p.y, p.x
    local is_strided, order = variant.source == "strided", in_order(b, p, v, reduction)
    local divides_rows = not is_strided and known(x.input)
    in_parts.require(b, p, "planes", "z", "y", divides_rows and "x" or nil)
    order.require_reach(x, x.is_binned and v.lanes * x.extent or x.stride)

    ---@param body fun(across: RowTaps)
    local function each_strip(body)
      if is_strided then
        local function strip(parts) body(row_taps.strided(b, p, v, reduction, parts[1])) end
        return b:strip("ox", v, x.output, { whole_only = true }, strip)
      end
      local function tile(across)
        body(row_taps.shuffled(p, v, reduction, across, variant.source == "reloaded"))
      end
      if known(x.input) or not axis.clips(x) then
        return tiling.walk(b, p, x, v.lanes, false, tile)
      end
      tiling.walk_open(b, p, x, v.lanes, tile)
    end

    ---Returns what stores a row of results, `r` rows past `at` and `dy` past `corner`.
    ---@param output Pointer
    ---@param at Index
    ---@param corner Corner
    ---@param across RowTaps
    ---@return fun(running: Running, weight: Index, r: integer, dy: integer)
    local function storer(output, at, corner, across)
      local to = b:at("to", output, at + across.output)
      local step = across.starts and 0 or x.stride * order.units.x
      local store_indices = order.indices(at + across.output, corner, step)
      return function(running, weight, r, dy)
        local index, offset = r * p.out_row + across.offset, running.offset
        v:store(to, index, across.finish(running.value, weight), across.count)
        if offset and across.starts then
          offset = order.offsets:add(offset, order.columns(across.starts))
        end
        store_indices(index, offset, across.count, dy * order.units.y)
      end
    end

    ---@param across RowTaps
    ---@return Value?
    local function first_of(across) return p.indices ~= "none" and across.first(order) or nil end

    local function tiled(input, output, plane)
      tiling.walk(b, p, y, variant.height, x.input % v.lanes ~= 0, function(down)
        each_strip(function(across)
          local from = b:at("from", input, down.input * p.in_row + across.input)
          local corner = { plane = plane, z = 0, y = down.input, x = across.origin }
          local store = storer(output, down.output * p.out_row, corner, across)
          local row = memo(function(iy) return across.row(from, iy * p.in_row, tostring(iy)) end)
          local last = x.extent - 1 --[[@as integer]]
          order.tile(
            down.windows,
            { { first = 0, last = last, weight = 1 } },
            first_of(across),
            function(iy, ix) return row(iy)(ix // x.dilation) end,
            function(r, _, running)
              local rows = down.windows[r]
              store(running, rows.weight, down.offset + r - 1, rows.first)
            end
          )
        end)
      end)
    end

    ---@param deep Taps
    ---@param down Taps
    local function one_row(input, output, plane, at, deep, down)
      local walks = { order.walk(y, down.count, p.in_row) }
      if deep.count ~= 1 then table.insert(walks, 1, order.walk(z, deep.count, p.in_layer)) end
      each_strip(function(across)
        local top = deep.first * p.in_layer + down.first * p.in_row
        local from = b:at("from", input, top + across.input)
        local corner = { plane = plane, z = deep.first, y = down.first, x = across.origin }
        local function visit(_, pointer, place, take)
          local tap_of = across.row(pointer, place.offset, place.name)
          for k = 0, x.size - 1 do
            local tap = tap_of(k)
            if tap then take(tap, k * x.dilation * order.units.x) end
          end
        end
        local most = math.min(MOST_TAPS, p.code_instructions // 48) // x.size --[[@as integer]]
        local running = order.reduce(from, walks, 1, most, first_of(across), visit)[1]
        storer(output, at, corner, across)(running, deep.weight * down.weight, 0, 0)
      end)
    end

    loops.planes(b, p, v, function(input, output, plane)
      if variant.height then return tiled(input, output, plane) end
      loops.outputs(b, p, z, function(oz)
        local deep = axis.taps(b, p, z, oz)
        loops.outputs(b, p, y, function(oy)
          local at = oz * p.out_layer + oy * p.out_row
          one_row(input, output, plane, at, deep, axis.taps(b, p, y, oy))
        end)
      end)
    end)
    return ("lanes along the rows with a %s vector for each tap in turn, %s"):format(
      variant.source,
      variant.height and variant.height .. " unrolled rows at a time" or "one row at a time"
    )
  end,
}
