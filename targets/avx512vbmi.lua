-- x86 with AVX-512 VBMI, from Ice Lake. Costs were fitted to timings on an Emerald Rapids, where a
-- permute of two vectors of bytes or words is three steps.
local with_vbmi = require "targets.lib.x86_vbmi"

return target(with_vbmi({
  name = "avx512vbmi",
  summary = "x86 with AVX-512 F, BW, DQ, VL and VBMI",
}, { one = 2.5, two = 5, pairs = 7.5, narrow_margins = { 1, 1 } }))
