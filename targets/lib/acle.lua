-- How Arm's intrinsics name the types of lanes.
local acle = {}

acle.suffixes = { f32 = "f32", f16 = "f16", i8 = "s8", u8 = "u8", i16 = "s16", i32 = "s32" }

-- Of the C types, by the first letter of a suffix.
acle.families = { f = "float", s = "int", u = "uint" }

---Returns `a` with the type of its lanes changed, and its bits kept.
---@param q string "q" for a register of 128 bits.
---@param to string
---@param from string
---@param a string
---@return string
function acle.cast(q, to, from, a)
  return to == from and a or ("vreinterpret%s_%s_%s(%s)"):format(q, to, from, a)
end

return acle
