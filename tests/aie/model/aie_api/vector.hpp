/* aie::vector, whose lanes know whether they are defined. */
#ifndef AIE_MODEL_VECTOR_HPP
#define AIE_MODEL_VECTOR_HPP

#include "modes.hpp"

#include <type_traits>

namespace aie_model {

template <typename T, typename... Types>
inline constexpr bool is_one_of = (std::is_same_v<T, Types> || ...);

template <typename T>
using wide = std::conditional_t<std::is_same_v<T, float>, float, std::int64_t>;

template <typename T> struct lane {
  T value;
  bool is_defined;
};

/* Never the same twice running, so that it cannot keep passing for a result. */
template <typename T> T garbage() {
  static uint8 count = 0;
  if constexpr (std::is_same_v<T, float>) return std::numeric_limits<float>::quiet_NaN();
  return static_cast<T>(count += 37);
}

/* aie_api would widen and narrow again inside each call, at several times the cost. */
template <typename T> void require_native() {
  static_assert(generation > 10 || sizeof(T) > 1, "this generation has no arithmetic on bytes");
}

template <typename Result, typename Source, typename Conversion>
Result converted(const Source &source, Conversion conversion) {
  Result result;
  unsigned i = 0;
  for (const auto &from : source.lanes) {
    if (from.is_defined) result.lanes[i] = {conversion(from.value), true};
    i++;
  }
  return result;
}

} // namespace aie_model

namespace aie {

template <typename T, unsigned N> class vector {
  static_assert(aie_model::is_one_of<T, int8, uint8, int16, int32, float> ||
                    (aie_model::generation > 10 &&
                     aie_model::is_one_of<T, uint16, uint32, bfloat16>),
                "this generation has no vectors of that type");
  static constexpr std::size_t bits = 8 * sizeof(T) * N;
  static_assert(bits == 128 || bits == 256 || bits == 512 || bits == 1024,
                "this generation has no vectors of that width");

public:
  aie_model::lane<T> lanes[N] = {};

  vector() = default;
  template <typename... Rest>
  explicit vector(T first, Rest... rest) : lanes{{first, true}, {static_cast<T>(rest), true}...} {}

  T get(unsigned i) const {
    aie_model::require(i < N, "no such lane");
    return lanes[i].is_defined ? lanes[i].value : aie_model::garbage<T>();
  }

  void set(T value, unsigned i) {
    aie_model::require(i < N, "no such lane");
    lanes[i] = {value, true};
  }

  template <unsigned M> vector<T, M> extract(unsigned index) const {
    aie_model::require(index < N / M, "no such part of a vector");
    vector<T, M> part;
    for (unsigned i = 0; i < M; i++) part.lanes[i] = lanes[index * M + i];
    return part;
  }

  template <unsigned M> vector &insert(unsigned index, const vector<T, M> &part) {
    aie_model::require(index < N / M, "no such part of a vector");
    for (unsigned i = 0; i < M; i++) lanes[index * M + i] = part.lanes[i];
    return *this;
  }

  auto unpack() const {
    static_assert(sizeof(T) == 1, "the model unpacks only bytes");
    using To =
        std::conditional_t<std::is_signed_v<T> || aie_model::generation == 10, int16, uint16>;
    return aie_model::converted<vector<To, N>>(*this, [](T x) { return To{x}; });
  }

  template <typename To> vector<To, N> pack() const {
    static_assert(sizeof(T) == 2 && sizeof(To) == 1, "the model packs only into bytes");
    static_assert(aie_model::generation == 10 || std::is_signed_v<T> == std::is_signed_v<To>,
                  "this generation packs with the sign of the source");
    return aie_model::converted<vector<To, N>>(*this,
                                               [](T x) { return aie_model::narrowed<To>(x, 0); });
  }
};

} // namespace aie

#endif
