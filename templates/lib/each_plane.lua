local axis = require "templates.lib.axis"

---Runs `body` on the spans of each plane (each image in NHWC), one plane for each way of `v`.
---Under `by_layers`, which walks the planes itself, runs it on the layer at hand.
---@param b Builder
---@param p Pool
---@param v Vector
---@param body fun(input: Pointer, output: Pointer, plane: Index?)
return function(b, p, v, body)
  if p.layer then return body(p.layer.input, p.layer.output) end
  local input_size = p.z.input * p.in_layer
  local output_size = p.z.output * p.out_layer
  axis.steps(b, p, "planes", p.inner == 1 and "plane" or "image", p.planes, v.ways, function(plane)
    local input = b:slice("source", b.input, plane * input_size, input_size)
    body(input, b:slice("result", b.output, plane * output_size, output_size), plane)
  end)
end
