-- A description's `costs`, as fitted to timings of the candidates on an AMD Zen 3.
-- docs/writing-targets.md defines the keys.

---@param changes? table<string, number> What differs on another core.
---@return table<string, number>
return function(changes)
  local costs = {
    loop_cycles = 2,
    accumulator_cycles = 2,
    forwarding_cycles = 10,
    instruction_cycles = 0.02,
    split_lines = 1,
    scalar = 1.5,
    stream_bytes = 32,
    unhidden = 0.3,
    per_stream = 0.004,
    per_excess_line = 0.22,
    gaps = 0.2,
    jumps = 0.6,
    besides_misses = 0.75,
    unhidden_by_misses = 0.5,
    per_write_back = 0.5,
    per_set_conflict = 0.45,
    per_unprefetched = 4,
    cold = 0.2, -- More gains nothing on a Zen 4, whose larger L2 favours warm kernels.
    prefetch_streams = 16,
    prefetch_lines = 20,
  }
  for key, value in pairs(changes or {}) do
    costs[key] = value
  end
  return costs
end
