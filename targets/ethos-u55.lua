-- Arm's Ethos-U55, as Vela places TFLite's MAX_POOL_2D, AVERAGE_POOL_2D and MEAN on it.
local limit = require "targets.lib.accelerator"

local listed = "Vela 3.10.0, SUPPORTED_OPS.md"
local checked = "Vela 3.10.0, tflite_supported_operators.py"
local operators = "the TFLite operators in " .. listed

local is_mean = "(global && rounding == tflite_mean)"
local is_unpadded = "(padding == explicit && " .. limit.no_pads .. ")"
-- Vela resets the stride and padding of a window that is the whole input.
local is_whole = "(kh == sh && kw == sw && kh == h && kw == w)"

return target {
  version = 1,
  name = "ethos-u55",
  summary = "Arm's Ethos-U55, through Vela 3.10.0",
  verified = limit.verified,
  note = "The limits change with Vela's release. A .tflite file can state only SAME and VALID"
    .. " padding; other pads need Vela's own API. A global average with the rounding tflite-mean"
    .. " is taken as MEAN.",
  model = true,
  rules = {
    { id = "op", need = "op != l2", why = "it has maxima and averages", source = listed },
    { id = "type", need = limit.is_integer, why = "tensors are quantised", source = listed },
    { id = "layout", need = "layout == nhwc", why = "channels come last", source = operators },
    limit.rank(operators),
    { id = "batch", need = "n == 1", why = "it takes one image at a time", source = listed },
    {
      id = "dimensions",
      need = "h <= 65535 && w <= 65535 && c <= 65535",
      why = "a dimension has 16 bits",
      source = listed,
    },
    {
      id = "form",
      need = "!adaptive && (!global || rounding == tflite_mean)",
      why = "a pool other than MEAN is given by its window and stride",
      source = operators,
    },
    limit.floor(operators),
    limit.same_upper(operators),
    limit.dilation(operators),
    {
      id = "window",
      when = "!" .. is_mean,
      need = "kh <= 256 && taps <= 65536",
      why = "a window is at most 256 high, and 65,536 in area",
      source = listed,
    },
    {
      id = "padded-window",
      when = "op == avg && !" .. is_unpadded .. " && !" .. is_whole,
      need = "kh <= 8 && kw <= 8",
      why = "a padded average is at most 8 on each side",
      source = listed,
    },
    {
      id = "max-stride",
      -- An open shape is better served by a chain than by the one size that is the window.
      when = "op == max && !(known(h * w) && " .. is_whole .. ")",
      need = "sh <= 3 && sw <= 3",
      why = "a maximum steps by 3 at most",
      source = listed,
    },
    {
      id = "avg-stride-height",
      when = "op == avg",
      need = "sh <= 3 || oh == 1",
      why = "an average steps down by 3 at most",
      source = listed,
    },
    {
      id = "avg-stride-width",
      when = "op == avg && sw > 3 && !" .. is_whole,
      need = is_unpadded
        .. " && (ow == 1 || w % sw == 0 || sw % 2 == 0 && w * 2 % sw == 0"
        .. " || sw % 3 == 0 && w * 3 % sw == 0)",
      why = "a step across of more than 3 needs no padding, and it, its half or its third must"
        .. " divide the width",
      source = checked,
    },
    {
      id = "mean-size",
      when = is_mean,
      need = "w <= 4096 && taps <= (dtype == i8) * 16777216 + (dtype == u8) * 8388608"
        .. " + (dtype == i16) * 65536",
      why = "MEAN takes 4,096 columns, and 2^24 elements of i8, 2^23 of u8 or 2^16 of i16",
      source = listed,
    },
    limit.valid_divisor(operators),
    {
      id = "rounding",
      when = "!" .. is_mean,
      need = "rounding == tflite && !requantises",
      why = "a pool keeps its input's scale and zero point, and rounds as TFLite's does",
      source = operators,
    },
    limit.activation(listed),
    limit.indices(operators),
    limit.dense(operators),
  },
  snaps = {
    limit.snap_dilation,
    {
      when = "op == avg && !" .. is_unpadded .. " && (kh > 8 || kw > 8)",
      set = {
        kh = "min(kh, 8)",
        kw = "min(kw, 8)",
        -- The pads shrink with the window, to keep the output's shape.
        pt = "max(pt - max(kh - 7, 0) / 2, 0)",
        pl = "max(pl - max(kw - 7, 0) / 2, 0)",
        pb = "max(pb - max(kh - 8, 0) / 2, 0)",
        pr = "max(pr - max(kw - 8, 0) / 2, 0)",
      },
      why = "a padded average shrinks to 8 on each side",
    },
    {
      when = "!global && !adaptive && (op == max || !" .. is_unpadded .. ")",
      set = { sh = "min(sh, 3)", sw = "min(sw, 3)" },
      why = "the stride shrinks to 3",
    },
    limit.snap_divisor,
    limit.snap_rounding,
  },
}
