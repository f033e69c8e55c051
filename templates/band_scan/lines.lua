-- The lines of a band: where a strip of columns lies in them, and how they become outputs.
local axis = require "templates.lib.axis"
local ceil_div = require("templates.lib.util").ceil_div
local down = require "templates.band_scan.down"
local operand = require "templates.lib.operand"
local passes = require "templates.band_scan.passes"

local GROUP_REGISTERS, ROOMY_INSTRUCTIONS = 4, 1000

---@param k Kernel
---@param variant BandVariant
return function(k, variant)
  local b, p, v, x, width, last = k.b, k.p, k.v, k.p.x, k.v.lanes, variant.last
  local cell = variant.channels and variant.cell or p.channels
  local extent = (last.size - 1) * x.dilation + 1

  local function rounded_up(lanes) return (lanes + (width - 1)) // width * width end
  local function buffer(name, count)
    return count > 0 and operand.by_elements(k:buffer(name, count, variant.pitch, 1), cell) or nil
  end
  local taps = assert(buffer("band", variant.height))
  local partial, weights = buffer("spans", variant.spans), buffer("weights", variant.weights)
  local rest = buffer("rest", math.min(variant.rest, 1))
  local longest = ((variant.pitch - variant.slack) // cell - extent) // x.stride + 1
  local state, band = buffer("state", variant.state), { longest = b:let("longest", longest) }

  local block = {} ---@type Lanes[] The vectors of a pixel, if channels are taken a few at a time.
  for i = 1, ceil_div(variant.channels or 0, width) do
    local count, slot = math.min(variant.channels, width), (i - 1) * width
    block[i] = { at = math.min(slot, variant.channels - count), count = count, slot = slot }
  end
  local is_roomy = p.code_instructions > ROOMY_INSTRUCTIONS or variant.pieces > 1 and v.masks
  local vectors = is_roomy and not p.is_deep and GROUP_REGISTERS // v.registers or 1
  local how = { group = math.max(vectors, 1), least_lanes = true }

  ---Covers `length` pixels of the input, which go to `offset` in a line.
  local function each_group(length, offset, body)
    if not variant.channels then
      return b:strip("ix", v, length * cell, how, function(group)
        for _, column in ipairs(group) do ---@cast column Column
          column.line, column.unit = offset + column.at, column.slot // width
          column.is_whole = column.is_whole or column.count == width
        end
        body(group)
      end)
    end
    b:loop("ix", 0, length, 1, function(ix)
      local group = {}
      for i, own in ipairs(block) do
        local slot = ix * cell + own.slot
        group[i] = { at = ix * p.in_pixel + own.at, count = own.count, slot = slot, unit = ix }
        group[i].line, group[i].own, group[i].number = offset + slot, own, i - 1
      end
      body(group)
    end)
  end

  local function weight_of(a, output)
    if not (k.reduction.is_sum and axis.weights_vary(p, a)) then return a.size end
    return b:let(axis.COUNT_NAMES[a.name], axis.weight(p, a, axis.start(a, output)))
  end

  local function identity() return k.reduction.identity() end
  local function write(line, first, limit, make)
    b:loop("i", first, limit, width, function(i) k:store(line, {}, { slot = i }, make(i)) end)
  end

  ---Reduces `count` runs of `span` columns into `line`. They start `step` apart from `origin`.
  local function lay(line, reach, origin, count, step, span, input, row)
    write(line, 0, reach, identity)
    b:loop("piece", 0, count, 1, function(piece)
      local start = b:let("piece_x", origin + piece * step)
      local left = b:let("left", min(max(start, 0), x.input))
      local length = b:let("length", max(min(start + span, x.input) - left, 0))
      b:when(less(0, length), function()
        local from = k:at("in_piece", input, { x = left })
        each_group(length, (left - start) * cell, function(group)
          for i, total in ipairs(down.window(k, from, row, group)) do
            local lanes = { slot = group[i].line }
            if not variant.channels then total = k:keep_own(total, group[i]) end
            k:store(line, {}, lanes, k.reduction.combine(k:load(line, {}, lanes), total))
          end
        end)
      end)
    end)
  end

  ---Prepares the lines for the windows of `count` outputs from `first`.
  function band.strip(first, count)
    local origin, span = b:let("origin", axis.start(x, first)), (count - 1) * x.stride + extent
    local function covered(lanes) return v.masks and rounded_up(lanes) or max(lanes, width) end
    local made = variant.picks and covered(count * cell) * x.stride + min(x.stride - 1, 1) * width
      or (count - 1) * x.stride * cell + covered(cell)
    local lengths = passes.lengths(k, last, cell, made)
    local strip = { lines = taps, state = state, left = 0 }
    local shift = 0 ---@type Index Puts the first column of the input at an aligned place.

    if variant.pieces == 1 then
      strip.left = b:let("left", max(origin, 0))
      local length = b:let("length", max(min(origin + span, x.input) - strip.left, 1))
      local padding = (strip.left - origin) * cell
      local offset = b:let("offset", rounded_up(padding))
      shift = b:let("shift", offset - padding)
      b:loop("j", 0, min(variant.height, p.y.output), 1, function(j)
        local line = k:at("padded", taps, { y = j })
        write(line, 0, offset, identity)
        write(line, offset + length * cell, shift + lengths[0], identity)
      end)
      function strip.columns(body) each_group(length, offset, body) end
      local units = variant.channels and length or ceil_div(length * cell, width)
      local places = variant.channels and count or count * cell // width
      strip.has_room = variant.block > variant.height and at_most(units, places * variant.height)
    end

    function strip.lay_pieces(input, row)
      local step = last.size * x.dilation
      lay(taps, lengths[0], origin, variant.pieces, step, span, input, row)
      if not rest then return end
      local start = origin + variant.pieces * step
      lay(rest, made, start, variant.rest, x.dilation, span - extent + 1, input, row)
    end

    local inner, outer = 0, count ---@type Index, Index The outputs with a whole window's weight.
    if weights then
      local unclipped = max(x.input + x.pad_before - x.extent + x.stride, 0) // x.stride
      inner = b:let("inner", min(max((x.pad_before + x.stride - 1) // x.stride - first, 0), count))
      outer = b:let("outer", min(max(unclipped - first, inner), count))
      local function whole() return v:splat(x.size, "taps") end
      local function border(ox)
        local function own() return v:splat(weight_of(x, first + ox), "taps") end
        write(weights, ox * cell, (ox + 1) * cell, own)
      end
      write(weights, 0, count * cell + width, whole)
      b:loop("ox", 0, inner, 1, border)
      write(weights, inner * cell, inner * cell + width, whole)
      b:loop("ox", outer, count, 1, border)
    end

    ---The last pass along a line, whose windows' rows have this `weight`.
    local function give(line, spans, to, weight)
      local function total(at)
        local value = passes.total(k, last, line, spans, at)
        return rest and k.reduction.combine(value, k:load(rest, {}, { slot = at })) or value
      end
      local function picked(at)
        if x.stride == 1 then return total(at) end
        local shuffles, size = k:shuffles(false), last.by_shuffles or 1
        local reach = (width - 1) * x.stride + (size - 1) * x.dilation
        local row = shuffles.row(0, reach, function(j) return total(at * x.stride + j * width) end)
        return shuffles.pool(row, 0, size, x.dilation, x.stride, width).vector(0)
      end
      local function store(place, lanes, value, is_whole, across)
        local function whole() k:store(to, place, lanes, value, { z = p.z.size }) end
        local function part() k:store(to, place, lanes, value, { y = weight, x = across() }) end
        is_whole =
          both(is_whole, not (k.depth and k.reduction.is_sum) or equal(k.depth.weight, p.z.size))
        b:when(both(is_whole, equal(weight, p.y.size)), whole, part)
      end
      if variant.picks then
        return b:strip("ox", v, count * cell, { least_lanes = true }, function(group)
          local at = assert(group[1].at)
          local is_inner = both(at_most(inner * cell, at), at_most(at + width, outer * cell))
          local function across() return weights and k:load(weights, {}, { slot = at }) end
          store({}, group[1], picked(at), not weights or is_inner, across)
        end)
      end
      b:loop("ox", 0, count, 1, function(ox)
        local across = weight_of(x, first + ox)
        local function pixel(group)
          for _, lanes in ipairs(group) do
            local at = ox * x.stride * cell + (variant.channels and lanes.slot or lanes.at)
            store({ x = ox }, lanes, total(at), equal(across, x.size), function() return across end)
          end
        end
        if variant.channels then return pixel(block) end
        b:strip("channel", v, cell, { least_lanes = true }, pixel)
      end)
    end

    ---Pools `rows` lines into the outputs from row `top`, which lie `step` rows apart.
    function strip.finish(output, top, step, rows)
      local takes_turns = variant.spans > 1
      b:loop("j", 0, takes_turns and 1 or rows, 1, function(only)
        local function each_line(comment, body)
          b:region(comment, function()
            b:loop("j", 0, takes_turns and rows or 1, 1, function(turn)
              local line = k:at("line", taps, { y = only + turn, channel = shift })
              body(line, partial and k:at("span", partial, { y = turn }), only + turn)
            end)
          end)
        end
        local function run(pass)
          if not pass then return end
          run(pass.before)
          each_line(("along the line: windows of %d"):format(pass.size), function(line, spans)
            local function total(i) return passes.total(k, pass, line, spans, i) end
            write(spans, 0, lengths[pass.number], total)
          end)
        end
        run(last.before)
        each_line("along the line: whole windows, into the output", function(line, spans, j)
          local weight = weight_of(p.y, top + j * step)
          give(line, spans, k:at("to", output, { y = j }), weight)
        end)
      end)
    end
    return strip
  end
  return band
end
