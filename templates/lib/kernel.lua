-- The kernel that a family builds, with the base as its methods. Each is described where it is
-- defined, and takes the kernel first.
local access = require "templates.lib.access"
local axis = require "templates.lib.axis"
local divisors = require "templates.lib.divisors"
local folding = require "templates.lib.rows.folding"
local masks = require "templates.lib.masks"
local operand = require "templates.lib.operand"
local pixels = require "templates.lib.pixels"
local shuffles = require "templates.lib.rows.shuffles"
local store_row = require "templates.lib.rows.store"
local threads = require "templates.lib.threads"
local tile = require "templates.lib.tile"
local tiling = require "templates.lib.tiling"
local walk = require "templates.lib.walk"
local window = require "templates.lib.window"

---@param b Builder
---@param p Pool
---@param v Vector
---@param reduction Reduction
---@return Kernel
local function new(b, p, v, reduction)
  local divide = threads.direction(p)
  ---@class Kernel
  ---@field divide? Direction What --parts divides, unless a loop around this place has done so.
  ---@field depth? Depth Inside `planes`, the layers of the window.
  local k = {
    b = b,
    p = p,
    v = v,
    reduction = reduction,
    input = operand.new(b.input, p.in_layer, p.in_row, p.in_pixel),
    output = operand.new(b.output, p.out_layer, p.out_row, p.out_pixel),
    ---Whether a store may run on into outputs that a later tile writes.
    may_overrun = not (p.has_gaps or divide == "y" or divide == "x"),
    divide = divide,

    at = operand.at,
    span = operand.span,
    buffer = operand.buffer,
    load = access.load,
    load_group = access.load_group,
    store = access.store,
    store_group = access.store_group,
    planes = walk.planes,
    volumes = walk.volumes,
    outputs = walk.outputs,
    steps = walk.steps,
    units = walk.units,
    channel_blocks = walk.channel_blocks,
    assume_step = walk.assume_step,
    tiles = tiling.walk,
    enter = tiling.enter,
    taps = axis.taps,
    cases = axis.cases,
    split = axis.split,
    reduce_window = window.reduce,
    reduce_down = tile.down,
    reduce_along = tile.along,
    mask = masks.constant,
    keep = masks.between,
    keep_own = masks.own,
    own_groups = masks.own_groups,
    widening = masks.widening,
    per_lane = divisors.per_lane,
    shuffles = shuffles,
    fold = folding.fold,
    pool_window = pixels.window,
    pool_block = pixels.block,
    store_row = store_row,
  }

  ---The same kernel, at the same place, with another reduction or pool.
  ---@param other Reduction
  ---@param pool? Pool
  ---@return Kernel
  function k.with(other, pool)
    local copy = new(b, pool or p, other.vector, other)
    copy.divide, copy.depth = k.divide, k.depth
    return copy
  end
  return k
end

return new
