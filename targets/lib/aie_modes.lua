-- An AI Engine's rounding and saturation modes outlast a kernel, so one that narrows must neither
-- rely on its caller's nor leave its own. No result needs saturating, which could change -128.
local helpers = require "targets.lib.aie_helpers"

local modes = {
  integer_prologue = "const @modes callers_modes = @set_modes(0);",
  float_prologue = "const @modes callers_modes = @set_modes(1);",
  epilogue = "@restore_modes(callers_modes);",
}

local structure = [[
typedef struct {
  aie::rounding_mode rounding;
  aie::saturation_mode saturation;
} @modes;]]

local set = [[
const auto ties = to_even ? aie::rounding_mode::conv_even : aie::rounding_mode::positive_inf;
  return {aie::swap_rounding(ties), aie::swap_saturation(aie::saturation_mode::none)};]]

local restore = [[
aie::set_rounding(modes.rounding);
  aie::set_saturation(modes.saturation);]]

---@param all table<string, string>
function modes.define(all)
  all.modes = helpers.either(structure, "typedef int @modes;")
  helpers.define(all, "@modes", "set_modes", "int to_even", set, "return to_even;")
  helpers.define(all, "void", "restore_modes", "@modes modes", restore, "(void)modes;")
end

return modes
