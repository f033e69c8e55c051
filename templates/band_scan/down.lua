-- The ways to reduce the rows of each window into the lines of a band, at a few operations for each
-- line however tall the window is.
local axis = require "templates.lib.axis"
local combine = require "templates.lib.combine"
local operand = require "templates.lib.operand"
local util = require "templates.lib.util"

local down = {}

local MOST_UNROLLED_ROWS = 5

---@class Column: Lanes
---@field line Index Its place in a line of the band. Its `slot` is that in the state.
---@field unit Index The number of its vector, or of its pixel.
---@field own? Lanes Its channels in that pixel.

---Outputs whose windows take their taps from the same rows: all, unless those are dilated. Rows are
---counted in taps from the first window, and window `j` starts at `j * stride`.
---@class Phase
---@field outputs Index
---@field stride integer
---@field origin Index The row of the input at tap 0.
---@field input Operand From the strip's first column.
---@field output Operand From its first output. A row is the next of this phase.
---@field lines Operand The band.
---@field state Operand A line that lasts from band to band.
---@field has_room Condition Whether a band of the output can hold a line.
---@field columns fun(body: fun(group: Column[])) Covers the strip.
---@field finish fun(first: Index, count: Index, oz?: Index) Pools the band into these outputs.

---@alias Descent fun(k: Kernel, phase: Phase, variant: BandVariant)

---What the methods below do to a group of columns, in the phase's rows.
---@param k Kernel
---@param phase Phase
---@param group Column[]
local function steps_of(k, phase, group)
  local b, y, reduction, steps = k.b, k.p.y, k.reduction, {}

  function steps.each(make) return util.map(group, make) end

  ---Accumulators, from `values` or else the identity.
  function steps.start(name, values)
    local identity = reduction.identity()
    return steps.each(function(_, i) return b:accumulator(name, (values or {})[i] or identity) end)
  end

  function steps.add(totals, values, sign)
    for i, total in ipairs(totals) do
      local value = sign and k.v:mul(values[i], k.v:splat(sign, "minus_one"), "gone") or values[i]
      b:assign(total, reduction.combine(total, value))
    end
  end

  function steps.load(from)
    return steps.each(function(column) return k:load(from, {}, column) end)
  end
  local function load(row) return steps.load(k:at("row", phase.input, { y = row })) end

  ---Reduces those of `count` rows from tap `first` that lie in the input; at most `most`.
  function steps.rows(first, count, most, sign)
    local totals = steps.start "rows"
    local inside = axis.clipped_taps(k, y, phase.origin + first * y.dilation, min(count, most))
    local function add(ky) steps.add(totals, load(inside.first + ky * y.dilation), sign) end
    b:loop("ky", 0, inside.count, 1, add)
    return totals
  end

  ---Adds the rows from one window to the next.
  function steps.advance(totals, first, sign)
    local stride = phase.stride
    if stride > 1 then return steps.add(totals, steps.rows(first, stride, stride), sign) end
    local row = b:let("iy", phase.origin + first * y.dilation)
    local is_inside =
      both(not y.clips_before or at_most(0, row), not y.clips_after or less(row, y.input))
    b:when(is_inside, function() steps.add(totals, load(row), sign) end)
  end

  ---Writes a line of the band. Lanes past the strip are padding.
  function steps.put(line, values)
    for i, column in ipairs(group) do
      local value = k:keep(values[i], nil, not (column.is_whole or column.own) and column.count)
      k:store(line, {}, { slot = column.line }, value)
    end
  end

  return steps
end

---Runs `body` on each band of `count` outputs from `first`, and then finishes it.
---@param k Kernel
---@param phase Phase
---@param height integer
---@param first Index
---@param count Index
---@param body fun(steps: table, group: Column[], top: Index, rows: Index)
local function each_band(k, phase, height, first, count, body)
  k.b:loop("band", 0, count, height, function(done)
    local top, rows = first + done, height > 1 and k.b:let("lines", min(count - done, height)) or 1
    k.b:region("down the rows, into the band's lines", function()
      phase.columns(function(group) body(steps_of(k, phase, group), group, top, rows) end)
    end)
    phase.finish(top, rows)
  end)
end

---Reduces the rows of the window that starts at `row`.
---@param k Kernel
---@param from Operand
---@param row Index
---@param group Lanes[]
---@return Value[]
function down.window(k, from, row, group)
  local rows = axis.clipped_taps(k, k.p.y, row, k.p.y.size)
  from = k:at("from", from, { y = rows.first })
  return k:reduce_window(from, { y = rows.count }, group, MOST_UNROLLED_ROWS * #group)
end

---Each window by itself, for those that are short or hardly overlap.
---@type Descent
function down.direct(k, phase, variant)
  each_band(k, phase, variant.height, 0, phase.outputs, function(steps, group, top, rows)
    k.b:loop("j", 0, rows, 1, function(j)
      local row = phase.origin + (top + j) * phase.stride * k.p.y.dilation
      steps.put(k:at("line", phase.lines, { y = j }), down.window(k, phase.input, row, group))
    end)
  end)
end

---A running sum, which takes off the rows that a window has left. Only integers can do so exactly.
---@type Descent
function down.running(k, phase, variant)
  local shared = k.p.y.size - phase.stride
  local function start(group)
    k:store_group(phase.state, {}, group, steps_of(k, phase, group).rows(0, shared, shared))
  end
  k.b:when(less(0, phase.outputs), function() phase.columns(start) end)
  each_band(k, phase, variant.height, 0, phase.outputs, function(steps, group, top, rows)
    local totals = steps.start("running", steps.load(phase.state))
    k.b:loop("j", 0, rows, 1, function(j)
      steps.advance(totals, (top + j) * phase.stride + shared)
      steps.put(k:at("line", phase.lines, { y = j }), totals)
      steps.advance(totals, (top + j) * phase.stride, -1)
    end)
    k:store_group(phase.state, {}, group, totals)
  end)
end

---The same in depth too. A band's lines last from layer to layer of the output: each layer of the
---input is added to them as windows reach it, and taken off again as they leave it.
---@type Descent
function down.deep(k, phase, variant)
  local b, z, stride = k.b, k.p.z, phase.stride
  local shared = k.p.y.size - stride
  b:loop("band", 0, phase.outputs, variant.height, function(top)
    local rows = b:let("lines", min(phase.outputs - top, variant.height))
    local function each_line(body)
      b:loop("j", 0, rows, 1, function(j) body(k:at("line", phase.lines, { y = j }), top + j) end)
    end

    local function add_layer(input, group, sign)
      local steps = steps_of(k, util.changed(phase, { input = input }), group)
      local totals = steps.rows(top * stride, shared, shared, sign)
      each_line(function(line, oy)
        steps.advance(totals, oy * stride + shared, sign)
        for i, column in ipairs(group) do
          local lanes, total = { slot = column.line }, totals[i]
          if not column.own then total = k:keep_own(total, column) end
          k:store(line, {}, lanes, k.reduction.combine(k:load(line, {}, lanes), total))
        end
        steps.advance(totals, oy * stride, not sign and -1 or nil)
      end)
    end
    local function add_layers(comment, first, sign)
      local inside = axis.clipped_taps(k, util.changed(z, { clips_before = true }), first, z.stride)
      b:region(comment, function()
        b:loop("kz", 0, inside.count, 1, function(kz)
          local input = k:at("layer", phase.input, { z = inside.first + kz })
          phase.columns(function(group) add_layer(input, group, sign) end)
        end)
      end)
    end

    phase.columns(function(group)
      local steps = steps_of(k, phase, group)
      each_line(function(line)
        steps.put(line, steps.each(function() return k.reduction.identity() end))
      end)
    end)
    local early = (z.size - 1) // z.stride
    b:loop("oz", -early, z.output, 1, function(oz)
      local front = axis.start(z, oz)
      add_layers("the layers that enter the window", front + z.size - z.stride)
      b:when(at_most(0, oz), function()
        local weight = b:let("layers", axis.weight(k.p, z, front))
        k.depth = { first = front, count = 1, step = 0, weight = weight }
        phase.finish(top, rows, oz)
        k.depth = nil
        add_layers("those that leave it", front, -1)
      end)
    end)
  end)
end

---The windows of a block share their middle rows. Each is those, a suffix of the rows above and a
---prefix of the rows below (van Herk, Gil and Werman). If a block has several bands, the suffix
---that follows each is found first, and waits in that band's own outputs.
---@type Descent
function down.scanned(k, phase, variant)
  local b, v, stride, height = k.b, k.v, phase.stride, variant.height
  local shared, has_bands = k.p.y.size - stride, variant.block > height
  local block = b:let("block", height + util.one_if(phase.has_room) * (variant.block - height))

  local function waiting(top, column)
    local place, own = { y = top + column.unit % height }, column.own
    place.x = own and column.unit // height
    place.channel = own and own.at or column.unit // height * v.lanes
    local pointer, index = operand.locate(phase.output, place)
    return pointer, index, own and own.count
  end

  b:loop("next_block", 0, (phase.outputs + block - 1) // block, 1, function(number)
    local first = b:let("first", number * block)
    local count = b:let("windows", min(phase.outputs - first, block))
    local function middle(steps)
      return steps.rows((first + count) * stride, shared - count * stride, shared)
    end

    local function look_ahead(group)
      local steps = steps_of(k, phase, group)
      k:store_group(phase.state, {}, group, middle(steps))
      local suffix, last = steps.start "suffix", b:let("last", (count - 1) // height)
      b:loop("back", 0, last, 1, function(back)
        local top = b:let("top", first + (last - back) * height)
        steps.add(suffix, steps.rows(top * stride, (first + count - top) * stride, height * stride))
        for i, column in ipairs(group) do
          local pointer, index, lanes = waiting(top - height, column)
          v:store(pointer, index, suffix[i], lanes)
        end
      end)
    end
    if has_bands then
      b:region("the shared rows, and each band's suffix", function() phase.columns(look_ahead) end)
    end

    each_band(k, phase, height, first, count, function(steps, group, top, rows)
      local base = has_bands and steps.load(phase.state) or middle(steps)
      local suffix = steps.start("suffix", base)
      b:when(has_bands and less(top + height, first + count), function()
        steps.add(suffix, steps.each(function(column) return v:load(waiting(top, column)) end))
      end)
      b:loop("back", 0, rows, 1, function(back)
        steps.advance(suffix, (top + rows - 1 - back) * stride)
        steps.put(k:at("line", phase.lines, { y = rows - 1 - back }), suffix)
      end)
      local prefix = steps.start "prefix"
      b:loop("j", 0, rows, 1, function(j)
        steps.advance(prefix, (top + j) * stride + shared)
        local line = k:at("line", phase.lines, { y = j })
        local above = steps.each(function(own) return k:load(line, {}, { slot = own.line }) end)
        steps.put(line, combine.two(k.reduction, above, prefix))
      end)
      if not has_bands then return end
      k:store_group(phase.state, {}, group, combine.two(k.reduction, base, prefix))
    end)
  end)
end

return down
