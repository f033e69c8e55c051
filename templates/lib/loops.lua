-- The outer loops of a kernel. Where a pool is divided into parts, they run one part's share.
local in_parts = require "templates.lib.in_parts"

local loops = {}

---Makes it a rule of the kernel that `length` holds a whole step of `size`.
---@param b Builder
---@param length Index
---@param size integer
---@param what string What they count, in the plural.
function loops.assume_step(b, length, size, what)
  b:assume("tile", at_most(size, length), ("it takes %d %s at a time"):format(size, what))
end

---Runs `body` from 0 to `length` in steps of `size`. The last step overlaps the one before.
---@param b Builder
---@param p Pool
---@param direction Direction? If the pool is divided in it, only this part's steps run.
---@param name string
---@param length Index
---@param size integer
---@param body fun(first: Index)
function loops.steps(b, p, direction, name, length, size, body)
  local is_shared = direction and direction == in_parts.direction(p)
  local function loop(hint, each)
    if not is_shared then return b:loop(hint, 0, length, size, each) end
    in_parts.loop(b, p, 0, length, size, each)
  end
  if length % size == 0 then return loop(name, body) end
  loops.assume_step(b, length, size, "values of " .. name)
  loop("next", function(first) body(b:let(name, min(first, length - size))) end)
end

---Runs `body` for each output of an axis.
---@param b Builder
---@param p Pool
---@param a Axis
---@param body fun(output: Index)
function loops.outputs(b, p, a, body)
  local name = "o" .. a.name
  loops.steps(b, p, a.name, name, a.output, 1, body)
end

---Runs `body` on the spans of each plane (each image in NHWC), one plane for each way of `v`.
---Under `by_layers`, which walks the planes itself, runs it on the layer at hand.
---@param b Builder
---@param p Pool
---@param v Vector
---@param body fun(input: Pointer, output: Pointer, plane: Index?)
function loops.planes(b, p, v, body)
  if p.layer then return body(p.layer.input, p.layer.output) end
  local input_size = p.z.input * p.in_layer
  local output_size = p.z.output * p.out_layer
  loops.steps(b, p, "planes", p.inner == 1 and "plane" or "image", p.planes, v.ways, function(plane)
    local input = b:slice("source", b.input, plane * input_size, input_size)
    body(input, b:slice("result", b.output, plane * output_size, output_size), plane)
  end)
end

---Runs `body` on each block of `size` channels of each image. A pool that would be divided within
---its planes is divided by these blocks instead, so `body` may span a whole plane.
---@param b Builder
---@param p Pool
---@param v Vector
---@param name string
---@param size integer
---@param body fun(input: Pointer, output: Pointer)
function loops.channel_blocks(b, p, v, name, size, body)
  local direction = in_parts.direction_in_plane(p)
  if direction then in_parts.require_steps(b, p.inner, size) end
  loops.planes(b, p, v, function(input, output)
    local function block(at) body(b:at("source", input, at), b:at("result", output, at)) end
    loops.steps(b, p, direction, name, p.inner, size, block)
  end)
end

return loops
