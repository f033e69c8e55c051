-- The instructions of `avx512vbmi` on AMD's cores, from Zen 4. Costs were fitted to timings on a
-- Zen 5, where any permute is one step.
local spell = require "targets.lib.spell"
local with_vbmi = require "targets.lib.x86_vbmi"

-- Such permutes leave few of 512 bits idle, but pairs still suit short rows of an open width.
local description = with_vbmi({
  name = "avx512zen",
  summary = "AMD Zen 4 and later: avx512vbmi, with kernels chosen for those cores",
}, { one = 2.5, two = 2.5, narrow_margins = { 1.3, 1.1 } })

description.prefetch = { call = "__builtin_prefetch", ahead_bytes = 4096 }
description.machine.misaligned = 2.5
spell.merge(description.costs, {
  split_misses = 0,
  per_stream = 0.003,
  prefetch_streams = 16,
  prefetch_lines = 20,
  long_loop_loads = 128,
  long_loop_gain = 1.6,
  long_strides = 0.4,
  second_cache = 18, -- Tensors of nearly its whole size do not stay in it.
})
return target(description)
