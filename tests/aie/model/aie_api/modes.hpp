/* A core's rounding and saturation modes, and the narrowing that obeys them. */
#ifndef AIE_MODEL_MODES_HPP
#define AIE_MODEL_MODES_HPP

#include "../device.h"

#include <bit>
#include <limits>

/* The compiler's own type. The model only compares these, and converts them in accumulators. */
struct bfloat16 {
  uint16 bits;
  operator float() const { return std::bit_cast<float>(uint32{bits} << 16); }
};

namespace aie {

enum class rounding_mode { floor, ceil, positive_inf, conv_even };
enum class saturation_mode { none, saturate, symmetric };

} // namespace aie

namespace aie_model {

inline aie::rounding_mode rounding = aie::rounding_mode::floor;
inline aie::saturation_mode saturation = aie::saturation_mode::none;

inline std::int64_t shifted(std::int64_t value, int shift) {
  const std::int64_t unit = std::int64_t{1} << shift;
  if (rounding == aie::rounding_mode::ceil) value += unit - 1;
  if (rounding == aie::rounding_mode::positive_inf) value += unit / 2;
  if (rounding == aie::rounding_mode::conv_even && shift)
    value += unit / 2 - 1 + (value >> shift & 1);
  return value >> shift;
}

inline bfloat16 shortened(float value) {
  if (value != value) return {0x7fc0};
  const uint32 bits = std::bit_cast<uint32>(value);
  const std::int64_t size = bits & 0x7fffffff;
  return {static_cast<uint16>(bits >> 31 ? 0x8000 - shifted(-size, 16) : shifted(size, 16))};
}

template <typename T> T narrowed(std::int64_t value, int shift) {
  value = shifted(value, shift);
  if (saturation == aie::saturation_mode::none) return static_cast<T>(value);

  using limits = std::numeric_limits<T>;
  const bool is_symmetric = saturation == aie::saturation_mode::symmetric && limits::is_signed;
  const std::int64_t high = limits::max(), low = is_symmetric ? -high : limits::min();
  return static_cast<T>(value < low ? low : value > high ? high : value);
}

/* While it lives the modes are as another kernel might leave them, and unlike any that ours need.
 * At its end they must be so again. */
class foreign_modes {
public:
  foreign_modes() {
    rounding = aie::rounding_mode::ceil;
    saturation = aie::saturation_mode::symmetric;
  }
  ~foreign_modes() {
    require(rounding == aie::rounding_mode::ceil, "the rounding mode is not restored");
    require(saturation == aie::saturation_mode::symmetric, "the saturation mode is not restored");
  }
};

} // namespace aie_model

namespace aie {

inline void set_rounding(rounding_mode mode) { aie_model::rounding = mode; }
inline void set_saturation(saturation_mode mode) { aie_model::saturation = mode; }

inline rounding_mode swap_rounding(rounding_mode mode) {
  const rounding_mode before = aie_model::rounding;
  set_rounding(mode);
  return before;
}

inline saturation_mode swap_saturation(saturation_mode mode) {
  const saturation_mode before = aie_model::saturation;
  set_saturation(mode);
  return before;
}

} // namespace aie

#endif
