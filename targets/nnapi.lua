-- Android's Neural Networks API: MAX_POOL_2D, AVERAGE_POOL_2D and L2_POOL_2D.
local limit = require "targets.lib.accelerator"

local header = "NNAPI feature level 4, NeuralNetworksTypes.h"
local cpu = "NNAPI feature level 4, common/operations/Pooling.cpp"

return target {
  version = 1,
  name = "nnapi",
  summary = "Android's Neural Networks API",
  verified = limit.verified,
  note = "NCHW and f16 need feature level 3 (API 29), and i8 level 4 (API 30). A driver may take"
    .. " less than the API does, and none promises anything for NaNs.",
  model = true,
  rules = {
    limit.rank(header),
    {
      id = "type",
      need = "dtype != bf16 && dtype != i16",
      why = "tensors are f32, f16, i8 or u8",
      source = header,
    },
    {
      id = "form",
      need = "!global && !adaptive",
      why = "a pool is given by its window and stride",
      source = header,
    },
    limit.floor(header),
    limit.same_upper(cpu),
    limit.dilation(header),
    {
      id = "pad-size",
      need = "pt < kh && pb < kh && pl < kw && pr < kw",
      why = "each pad is smaller than the window",
      source = cpu,
    },
    limit.valid_divisor(cpu),
    limit.l2_mean(cpu),
    {
      id = "requantise",
      need = "!requantises",
      why = "the output keeps the input's scale and zero point",
      source = header,
    },
    {
      id = "rounding",
      need = "rounding == tflite",
      why = "an integer average rounds as TFLite's does",
      source = cpu,
    },
    limit.activation(cpu),
    limit.indices(header),
    limit.dense(header),
  },
}
