/* Uses of aie_api, right and wrong. The argument names one; the exit status says if it held. */
#include <aie_api/aie.hpp>

#include <cstring>

alignas(128) static int8 bytes[256];

static aie::vector<int16, 16> sixteen(int16 value) { return aie::broadcast<int16, 16>(value); }

static int16 half_of(int16 value) {
  return aie::mul(sixteen(value), sixteen(1)).to_vector<int16>(1).get(0);
}

static bool undefined_lanes_are_poison() {
  alignas(64) float zeros[8] = {}, result[8];
  aie::vector<float, 8> half_defined;
  half_defined.insert(0, aie::load_v<4>(zeros));
  aie::store_v(result, aie::max(half_defined, aie::load_v<8>(zeros)));
  const auto raised = aie::max(aie::vector<int16, 16>(), sixteen(INT16_MAX));
  return result[3] == 0 && result[4] != result[4] && raised.get(0) != raised.get(0);
}

/* Both numbers lie halfway between two of bf16. */
static bool shortens_by_the_mode() {
  if (aie_model::shortened(-257) != -258 || aie_model::shortened(259) != 258) return false;
  aie::set_rounding(aie::rounding_mode::conv_even);
  return aie_model::shortened(-257) == -256 && aie_model::shortened(259) == 260;
}

static bool obeys_the_modes() {
  if (half_of(3) != 1 || half_of(-3) != -2 || sixteen(130).pack<int8>().get(0) != -126)
    return false;
  aie::set_rounding(aie::rounding_mode::positive_inf);
  aie::set_saturation(aie::saturation_mode::symmetric);
  return half_of(3) == 2 && half_of(-3) == -1 && sixteen(-128).pack<int8>().get(0) == -127;
}

int main(int, char **arguments) {
  const auto is = [&](const char *name) { return std::strcmp(arguments[1], name) == 0; };
  const int offset = arguments[2] ? std::atoi(arguments[2]) : 0;
  if (is("poison")) return !undefined_lanes_are_poison();
  if (is("modes")) return !obeys_the_modes();
  if (is("bf16")) return !shortens_by_the_mode();

  const aie_model::foreign_modes modes;
  if (is("load16")) {
    aie::load_v<16>(bytes + offset);
  } else if (is("load32")) {
    aie::load_v<32>(bytes + offset);
  } else if (is("store64")) {
    aie::store_v(bytes + offset, aie::broadcast<int8, 64>(0));
  } else if (is("leave_rounding")) {
    aie::set_rounding(aie::rounding_mode::floor);
  } else if (is("leave_saturation")) {
    aie::set_saturation(aie::saturation_mode::none);
  } else {
    return 1;
  }
}
