-- Windows that cover a whole plane: each plane is one run of memory, summed in vectors. Several
-- planes are then folded together, so that one vector ends up with a result in each lane.
-- A window of whole rows counts as a plane.
local axis = require "templates.lib.axis"
local in_parts = require "templates.lib.parts"
local rules = require "templates.lib.rules"
local taps = require "templates.lib.taps"

local MOST_UNROLLED_LOADS = 256

return template {
  rules = {
    rules.along_rows,
    rules.whole_planes,
    {
      id = "alignment",
      need = "taps % align == 0 && store_align == 1",
      why = "every plane must start at an aligned address, and results go anywhere",
    },
  },

  variants = function(p, v)
    local variants = { { name = "by1", planes = 1 } }
    variants[1].totals = v:has "total_max"
    if p.unroll == "window" then return variants end
    if v.lanes <= 16 and (v:has "fold_low" or v:has "even") then
      variants[#variants + 1] = { name = "by" .. v.lanes, planes = v.lanes }
    end
    if variants[1].totals then
      variants[#variants + 1] = { name = "each4", planes = 4, totals = true }
    end
    return variants
  end,

  emit = function(b, p, v, reduction, variant)
    local planes, area = variant.planes, p.taps
    local loader = reduction.narrow or v

    ---Reduces the parts of one plane to a vector. A sum must not take an element twice.
    local function gather(from, plane, parts)
      return taps.tree(v, reduction, 1, #parts, function(i)
        local part = parts[i]
        local index = plane * area + part.at
        local value = loader == v and reduction.load(from, index, part.count)
          or loader:load(from, index, part.count)
        if not part.is_whole then
          value = loader:first(value, reduction.identity(loader), part.count, "inside")
        elseif reduction.is_sum and part.slot - part.at ~= 0 then
          value = loader:first(reduction.identity(loader), value, part.slot - part.at, "fresh")
        end
        return loader == v and value or v:add_groups(value)
      end)
    end

    ---Reduces each plane's vector by itself. If the results can be lined up, they finish together.
    local function store_totals(to, vector_of, divisor)
      local lines_up, row = v:has "shift_in" and planes <= v.lanes, nil
      for plane = planes - 1, 0, -1 do
        local total = (reduction.is_sum and v.total_add or v.total_max)(v, vector_of(plane), "all")
        if lines_up then
          row = row and v:shift_in(row, total, 1, "row") or total
        else
          v:store(to, plane, reduction.finish(total, divisor), 1)
        end
      end
      if row then v:store(to, 0, reduction.finish(row, divisor), planes) end
    end

    local function store(to, vector_of)
      local divisor = axis.divisor(p, p.y.size, p.x.size)
      if variant.totals then return store_totals(to, vector_of, divisor) end
      local function fold(first, count, stage)
        if count == 1 then return vector_of(first) end
        local half = count // 2
        local left = fold(first, half, stage - 1)
        local right = first + half < planes and fold(first + half, half, stage - 1) or left
        if not v:has "fold_low" then
          return reduction.combine(v:even(left, right, "low"), v:odd(left, right, "high"))
        end
        return reduction.combine(
          v:fold_low(left, right, stage, "low"),
          v:fold_high(left, right, stage, "high")
        )
      end
      local stages = 0
      while 1 << stages < v.lanes do
        stages = stages + 1
      end
      v:store(to, 0, reduction.finish(fold(0, v.lanes, stages), divisor), planes)
    end

    local vectors = known(area) and axis.count(area, loader.lanes)
    local is_unrolled = vectors
      and vectors * planes <= (v.is_scalable and 2 * planes or MOST_UNROLLED_LOADS)
    axis.steps(
      b,
      p,
      in_parts.direction(p),
      "plane",
      p.planes * p.y.output,
      planes * v.ways,
      function(first)
        local from = b:slice("from", b.input, first * area, planes * area)
        local to = b:slice("to", b.output, first, planes)
        if is_unrolled then
          return b:strip("i", loader, area, { group = vectors, least_lanes = true }, function(parts)
            store(to, function(plane) return gather(from, plane, parts) end)
          end)
        end
        local totals = {}
        for plane = 0, planes - 1 do
          totals[plane] = b:accumulator("total", reduction.identity())
        end
        b:strip(
          "i",
          loader,
          area,
          { group = (planes == 1 and 8 or 2) // (v.is_scalable and 2 or 1) },
          function(parts)
            for plane = 0, planes - 1 do
              b:assign(totals[plane], reduction.combine(totals[plane], gather(from, plane, parts)))
            end
          end
        )
        store(to, function(plane) return totals[plane] end)
      end
    )
    return ("whole planes as runs of vectors, %d at a time%s"):format(
      planes * v.ways,
      is_unrolled and ", each unrolled" or ""
    )
  end,
}
