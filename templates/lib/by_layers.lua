-- Lets a template that walks rows and columns take a depth. It runs once for each layer of the
-- output, on the first layer of the input that this needs, and each of its loads reduces the
-- layers behind that one too.
local axis = require "templates.lib.axis"
local changed = require "templates.lib.changed"
local loops = require "templates.lib.loops"
local taps = require "templates.lib.taps"

local MOST_UNROLLED_LAYERS = 8

---Returns a function that makes any load into one that reduces `count` layers.
---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@param count Index
---@return fun(load: function): function
local function deepener(b, p, v, reduction, count)
  local step = p.z.dilation * p.in_layer
  -- Where a tap may be taken twice, a short window repeats its last and needs no loop.
  local unrolled = known(count) or not reduction.is_sum and known(p.z.size)
  local distances = {}
  for k = 0, unrolled and unrolled <= MOST_UNROLLED_LAYERS and unrolled - 1 or -1 do
    distances[k + 1] = k > 0 and b:let("behind", min(k, count - 1) * step) or 0
  end

  return function(load)
    return function(from, index, ...)
      local rest = { ... }
      local last = select("#", ...)
      local function tap(distance)
        return load(b:beyond(from, distance), index + distance, table.unpack(rest, 1, last))
      end
      if #distances > 0 then
        return taps.tree(v, reduction, 1, #distances, function(k) return tap(distances[k]) end)
      end
      local total = b:accumulator("layers", tap(0))
      local function add(kz) b:assign(total, reduction.combine(total, tap(kz * step))) end
      b:loop("kz", 1, count, 1, add)
      return total
    end
  end
end

---@param emit Emit
---@return Emit
return function(emit)
  return function(b, p, v, reduction, variant)
    if not p.is_deep then return emit(b, p, v, reduction, variant) end
    local description

    ---@param input Pointer
    ---@param output Pointer
    ---@param deep Taps
    local function layer(input, output, deep)
      local deepen = deepener(b, p, v, reduction, deep.count)
      local source = b:slice("front", input, deep.first * p.in_layer, p.in_layer)
      description = emit(
        b,
        changed(p, { layer = { input = source, output = output, weight = deep.weight } }),
        v,
        changed(reduction, {
          deepen = deepen,
          load = deepen(reduction.load),
          load_every = deepen(reduction.load_every),
        }),
        variant
      )
    end

    loops.planes(b, p, v, function(input, output)
      loops.outputs(b, p, p.z, function(oz)
        local result = b:slice("layer", output, oz * p.out_layer, p.out_layer)
        if reduction.is_sum then
          axis.cases(b, p, p.z, oz, function(deep) layer(input, result, deep) end)
        else
          layer(input, result, axis.taps(b, p, p.z, oz))
        end
      end)
    end)
    return description .. "; each load reduces the window's depth"
  end
end
