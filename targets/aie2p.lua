-- The AI Engine of XDNA 2 in Ryzen AI: the second generation, with memory ports of 512 bits.
local aie = require "targets.lib.aie"

return aie.target {
  name = "aie2p",
  summary = "AMD AI Engine of XDNA 2",
  port_bytes = 64,
  alignment = 64,
  tile_bytes = 64 * 1024,
  registers = 12,
  lanes = aie.later_lanes,
  has_uint16 = true,
  costs = aie.later_costs,
}
