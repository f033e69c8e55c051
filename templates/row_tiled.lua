-- Tiles of outputs with lanes along the rows. One walk serves every source of taps: each of them
-- proposes its tiles, with an edge policy for either axis, and pools a block.
local family = require "templates.lib.family"
local operand = require "templates.lib.operand"
local rules = require "templates.lib.rules"

---@alias BlockPooler fun(k: Kernel, block: Block, variant: table)

---@class RowVariant
---@field down Tiling
---@field across Tiling
---@field pool BlockPooler
---@field taps string Where they come from, for the banner.
---@field is_by_columns? boolean Walks all planes for each tile across, rather than the reverse.
---@field rows? fun(k: Kernel, variant: table, body: RowBody) Walks planes and rows instead.

---@alias RowBody fun(input: Operand, output: Operand, down: Tile, is_rare?: boolean)

---@type Variants[]
local sources = {
  (require "templates.row_tiled.loaded"),
  (require "templates.row_tiled.overrun"),
  (require "templates.row_tiled.shuffled"),
  (require "templates.row_tiled.permuted"),
  (require "templates.row_tiled.strided"),
  (require "templates.row_tiled.ordered"),
}

---@param k Kernel
---@param variant RowVariant
---@param body RowBody
local function each_row(k, variant, body)
  k:planes(function(input, output)
    k:tiles(k.p.y, variant.down, function(down) body(input, output, down) end)
  end)
end

return family {
  rules = {
    rules.along_pixels,
    rules.unrolled_row,
    rules.aligned_input_rows,
    rules.aligned_output_rows,
    rules.aligned_last_tile,
  },

  variants = function(p, v, add)
    for _, source in ipairs(sources) do
      source(p, v, add)
    end
  end,

  ---@param variant RowVariant
  emit = function(k, variant)
    local rows, x = variant.rows or each_row, k.p.x
    local function pool(input, output, down, across)
      k:enter(input, output, down, across, function(block)
        block.from, block.to = operand.by_elements(block.from, 1), operand.by_elements(block.to, 1)
        variant.pool(k, block, variant)
      end)
    end
    if variant.is_by_columns then
      k:tiles(x, variant.across, function(across)
        rows(k, variant, function(input, output, down) pool(input, output, down, across) end)
      end)
    else
      rows(k, variant, function(input, output, down, is_rare)
        variant.across.is_rare = is_rare
        k:tiles(x, variant.across, function(across) pool(input, output, down, across) end)
      end)
    end
    local height = variant.down.size and ("%d unrolled rows"):format(variant.down.size) or "one row"
    if k.v.ways > 1 then height = ("%s of %d planes"):format(height, k.v.ways) end
    return ("lanes along the rows, %s at a time, with taps from %s"):format(height, variant.taps)
  end,
}
