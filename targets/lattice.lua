-- Lattice's FPGA accelerator. These limits are second-hand: they are what Embedl's deployment
-- package is reported to check, and have not been compared with the package.
local limit = require "targets.lib.accelerator"

local source = "Embedl's embedl-deploy-lattice, as reported; version unknown"
local is_max = "op == max"

return target {
  version = 1,
  name = "lattice",
  summary = "Lattice's FPGA accelerator",
  verified = "limits as reported, not tried on a device; the C model is run natively",
  note = "The source limits no type, layout, activation, dilation or ceil mode, so no rule does.",
  model = true,
  rules = {
    { id = "op", need = "op != l2", why = "it has maxima and averages", source = source },
    limit.rank(source),
    limit.indices(source),
    {
      id = "max-form",
      when = is_max,
      need = "!global && !adaptive && padding == explicit",
      why = "a maximum is given by its window, stride and pads",
      source = source,
    },
    {
      id = "max-window",
      when = is_max,
      need = "kh == 2 && kw == 2",
      why = "the pooling unit has one fixed window",
      source = source,
    },
    {
      id = "max-stride",
      when = is_max,
      need = "sh == 2 && sw == 2",
      why = "the pooling unit has one fixed stride",
      source = source,
    },
    {
      id = "max-padding",
      when = is_max,
      need = limit.no_pads,
      why = "the pooling unit does not pad",
      source = source,
    },
    {
      id = "avg-global",
      when = "op == avg",
      need = "global",
      why = "an average takes whole planes",
      source = source,
    },
    {
      id = "divisor",
      when = "op == avg",
      need = "divisor != number",
      why = "an average divides by the size of the plane",
      source = source,
    },
  },
  snaps = {
    {
      when = is_max,
      set = { kh = 2, kw = 2, sh = 2, sw = 2, pt = 0, pl = 0, pb = 0, pr = 0 },
      why = "a maximum becomes 2x2 with stride 2 and no padding",
    },
    {
      when = "op == avg",
      set = { global = 1, divisor = "valid" },
      why = "an average becomes global",
    },
  },
}
