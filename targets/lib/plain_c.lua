-- Plain C as vectors of one lane. Every target has these after its own, so that it runs any pool.
local types = require("targets.lib.spell").types

---@param storage string
---@param compute string
---@return VectorKind
local function scalar(storage, compute)
  local widens = storage ~= compute
  local quotient = widens and "($a + ($a > 0 ? $b / 2 : -($b / 2))) / $b"
    or compute == "f32" and "$a / $b"
    or nil
  return {
    name = widens and storage .. compute or storage,
    storage = storage,
    compute = compute,
    lanes = 1,
    c_type = types[compute].c_name,
    ops = {
      load = "$e",
      store = widens and "$e = (" .. types[storage].c_name .. ")$a" or "$e = $a",
      reload = "$e",
      spill = "$e = $a",
      splat = "$v",
      max = "$a > $b ? $a : $b",
      min = "$a < $b ? $a : $b",
      add = "$a + $b",
      mul = "$a * $b",
      div = quotient and { quotient, cost = 6 },
    },
  }
end

local vectors = { scalar("f32", "f32") }
for _, storage in ipairs { "i8", "u8" } do
  for _, compute in ipairs { storage, "i32", "i64" } do
    vectors[#vectors + 1] = scalar(storage, compute)
  end
end
return { vectors = vectors }
