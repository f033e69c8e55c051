-- tim::vx::ops::Pool2d of TIM-VX, the interface to VeriSilicon's NPUs.
local limit = require "targets.lib.accelerator"

local header = "TIM-VX 1.2.22, ops/pool2d.h"
local body = "TIM-VX 1.2.22, ops/pool2d.cc"
local sizes = "TIM-VX 1.2.22, vsi_nn_ComputeFilterSize"
local closed = "TIM-VX 1.2.22 leaves it to a closed driver"

return target {
  version = 1,
  name = "timvx",
  summary = "TIM-VX's Pool2d, for VeriSilicon's NPUs",
  verified = limit.verified,
  note = "The driver is closed. It may take less than the interface does, promises nothing for"
    .. " NaNs, and may round the last bit of an integer average differently.",
  model = true,
  rules = {
    limit.rank(header),
    limit.dilation(header),
    limit.same_upper(sizes),
    {
      id = "adaptive",
      when = "adaptive",
      need = "h >= oh && h % oh <= 1 && w >= ow && w % ow <= 1",
      why = "the adaptive form is one window at one stride, and these bins are not",
      source = body,
    },
    {
      id = "ceil",
      when = "ceil",
      need = "h + pt + pb >= kh && (oh - 1) * sh + kh >= h + pt + pb"
        .. " && w + pl + pr >= kw && (ow - 1) * sw + kw >= w + pl + pr",
      why = "rounding up drops no last window, and needs room for the first",
      source = sizes,
    },
    {
      id = "divisor",
      need = "divisor != number",
      why = "a mean counts its taps, with or without the padding",
      source = header,
    },
    {
      id = "overhang",
      when = "divisor == padded || divisor == kernel",
      need = "!overhangs",
      why = "whether AVG counts taps beyond the padding is not known",
      source = closed,
    },
    limit.l2_mean(closed .. ", on which NNAPI's L2_POOL_2D is run"),
    {
      id = "l2-divisor",
      when = "op == l2",
      need = "divisor == valid",
      why = "L2 counts only the taps inside the input",
      source = closed .. ", on which NNAPI's L2_POOL_2D is run",
    },
    {
      id = "rounding",
      when = "op == avg && (" .. limit.is_integer .. ")",
      -- The mean of an odd number of codes is never a tie.
      need = "rounding != tflite_mean && (rounding != tflite || taps % 2 == 1 && !clipped)",
      why = "ties round to even",
      source = body,
    },
    {
      id = "activation",
      need = "activation == none",
      why = "a clamp is an operation of its own",
      source = header,
    },
    limit.indices(header),
    limit.dense(header),
  },
}
