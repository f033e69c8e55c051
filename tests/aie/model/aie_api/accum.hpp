/* aie::accum, which holds products and converts between widths. */
#ifndef AIE_MODEL_ACCUM_HPP
#define AIE_MODEL_ACCUM_HPP

#include "vector.hpp"

struct acc32 {};
struct acc64 {};
struct accfloat {};

namespace aie {

template <typename Tag, unsigned N> class accum {
  static constexpr bool is_float = std::is_same_v<Tag, accfloat>;
  static_assert(N >= (std::is_same_v<Tag, acc32> ? 8 : 4),
                "this generation has no accumulators of that width");
  using number = std::conditional_t<is_float, float, std::int64_t>;

  template <typename T> static void require_class() {
    static_assert(is_float == aie_model::is_one_of<T, float, bfloat16>,
                  "the accumulator is of another class");
  }

public:
  aie_model::lane<number> lanes[N] = {};

  accum() = default;
  template <typename T>
  explicit accum(const vector<T, N> &a)
      : accum(aie_model::converted<accum>(a, [](T x) { return number{x}; })) {
    require_class<T>();
  }

  template <typename T> vector<T, N> to_vector(int shift = 0) const {
    require_class<T>();
    aie_model::require(shift >= 0 && shift < 32, "a shift out of range");
    return aie_model::converted<vector<T, N>>(*this, [&](number x) {
      if constexpr (std::is_same_v<T, bfloat16>) {
        return aie_model::shortened(x);
      } else if constexpr (is_float) {
        return x;
      } else {
        return aie_model::narrowed<T>(x, shift);
      }
    });
  }
};

} // namespace aie

#endif
