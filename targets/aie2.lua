-- The second generation of AMD's AI Engine: AIE-ML in Versal, and XDNA 1 in Ryzen AI.
local aie = require "targets.lib.aie"

return aie.target {
  name = "aie2",
  summary = "AMD AI Engine, second generation (AIE-ML, XDNA 1)",
  port_bytes = 32,
  alignment = 32,
  tile_bytes = 64 * 1024,
  registers = 12,
  lanes = aie.later_lanes,
  has_uint16 = true,
  costs = aie.later_costs,
}
