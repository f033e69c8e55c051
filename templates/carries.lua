-- Global averages of integers whose sum outgrows a lane. The taps are summed in chunks, and after
-- each, whole units are carried out of the sum into a lane of their own.
local folding = require "templates.lib.along_rows.folding"
local in_parts = require "templates.lib.in_parts"
local loops = require "templates.lib.loops"
local quantised = require "templates.lib.reducing.quantised"
local taps = require "templates.lib.taps"

local CHUNK = 1 << 14 -- So many elements, less their zero point, stay below 2^30.
local GROUP = 4

return template {
  rules = {
    {
      id = "type",
      need = "op == avg && !is_float && lane_bytes == 4 && lanes > 1 && divisor != number"
        .. " && (rounding == tflite || rounding == scaled)",
      why = "it carries sums in 32-bit lanes for the roundings tflite and scaled",
    },
    {
      id = "accumulator",
      need = "known(taps) && taps <= 16777216",
      why = "the carries of a known window must be exact in a float",
    },
    {
      id = "global",
      need = "known(oh * ow * od * (whole && dense)) && oh * ow * od * (whole && dense) == 1"
        .. " && taps == d * h * w",
      why = "one window must cover the input",
    },
    {
      id = "alignment",
      need = "align == 1 && ways == 1",
      why = "it loads from any address, one plane at a time",
    },
  },

  -- Lanes with subtotals sum bytes, which need no carry.
  variants = function(_, v) return { not v.subtotals and { name = "chunks" } or nil } end,

  emit = function(b, p, v, reduction)
    in_parts.require(b, p, "planes")
    local area = p.taps --[[@as integer]]
    local carried = quantised.carried(p, v)

    ---@param sum_of fun(first: Index, count: integer): Value
    ---@return Value
    local function mean(sum_of)
      local units, rest =
        b:accumulator("units", reduction.identity()), b:accumulator("rest", reduction.identity())
      local function chunk(first, count)
        local sum = v:add(carried.centred(sum_of(first, count), count), rest, "sum")
        local carry = v:div(sum, v:splat(carried.unit, "unit"), "carry")
        b:assign(units, v:add(carry, units, "more"))
        b:assign(rest, v:add(sum, v:mul(carry, v:splat(-carried.unit, "back"), "gone"), "left"))
      end
      local whole = area // CHUNK * CHUNK
      b:loop("chunk", 0, whole, CHUNK, function(first) chunk(first, CHUNK) end)
      if whole < area then chunk(whole, area - whole) end
      return carried.finish(units, rest)
    end

    local function along(input, first, count)
      local loader, from = reduction.narrow or v, b:at("from", input, first)
      local total = b:accumulator("total", reduction.identity())
      b:strip("i", loader, count, { group = GROUP }, function(parts)
        local function part(i)
          local value = loader:load(from, parts[i].at, parts[i].count)
          value = folding.masked(loader, reduction, value, parts[i])
          return loader == v and value or v:add_groups(value)
        end
        b:assign(total, taps.tree(v, reduction, 1, #parts, part, total))
      end)
      return folding.of_one(v, reduction, total)
    end

    local function across(input, part, first, count)
      local from, walks =
        b:at("from", input, first * p.inner), { { name = "k", count = count, step = p.inner } }
      return taps.reduce(b, v, reduction, from, walks, { part }, GROUP)[1]
    end

    loops.planes(b, p, v, function(input, output)
      if p.inner == 1 then
        return v:store(output, 0, mean(function(...) return along(input, ...) end), 1)
      end
      b:strip("channel", v, p.inner, {}, function(parts)
        for _, part in ipairs(parts) do
          local result = mean(function(...) return across(input, part, ...) end)
          v:store(output, part.at, result, part.count)
        end
      end)
    end)
    return "the window in chunks, after each of which the sum carries into a second lane"
  end,
}
