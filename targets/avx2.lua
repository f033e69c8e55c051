-- x86 with AVX2. Most of its shuffles work on each 128-bit half alone, so besides whole registers
-- it offers pairs of halves, which hold the same place in two planes.
local x86 = require "targets.lib.x86"

local vectors, helpers = x86.describe { x86.whole, x86.half, x86.pair }

return target {
  version = 1,
  name = "avx2",
  summary = "x86 with AVX2",
  verified = "run natively",
  note = "The file builds with gcc or clang, and needs no -m flag.",
  cpu = require("targets.lib.cpus").avx2,
  prelude = "#include <immintrin.h>",
  attribute = '__attribute__((target("avx2")))',
  buffer_attribute = "__attribute__((aligned(64)))",
  rules = {},
  limits = { code_bytes = 8192, stack_bytes = 32768, cache_bytes = 32768, registers = 16 },
  machine = { loads = 2, stores = 1, operations = 3, instructions = 6, instruction_bytes = 5 },
  vectors = vectors,
  helpers = helpers,
}
