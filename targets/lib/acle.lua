-- How Arm's intrinsics name the types of lanes.
return {
  suffixes = { f32 = "f32", f16 = "f16", i8 = "s8", u8 = "u8", i16 = "s16", i32 = "s32" },
  -- Of the C types, by the first letter of a suffix.
  families = { f = "float", s = "int", u = "uint" },
}
