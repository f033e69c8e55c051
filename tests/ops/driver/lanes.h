/* Lanes as numbers, to and from memory. */
#ifndef LANES_H
#define LANES_H

#include "ops/driver/meanings.h"

#include <math.h>
#include <string.h>

static inline bool is_half(lane_type type) { return type.fraction_bits && type.bytes == 2; }

static inline uint32_t half_infinity(lane_type type) {
  return 0x7fffU >> (unsigned)type.fraction_bits << (unsigned)type.fraction_bits;
}

/* Infinity counts as the next power of two. */
static inline double half_magnitude(lane_type type, uint32_t bits) {
  const uint32_t unit = 1U << (unsigned)type.fraction_bits;
  const int exponent = (int)(bits / unit), bias = (int)(half_infinity(type) / unit / 2);
  return ldexp((bits % unit) + (exponent ? unit : 0),
               (exponent ? exponent : 1) - bias - type.fraction_bits);
}

static inline double half_value(lane_type type, uint32_t bits) {
  const uint32_t size = bits & 0x7fffU;
  if (size > half_infinity(type)) return NAN;
  const double magnitude = size == half_infinity(type) ? INFINITY : half_magnitude(type, size);
  return bits & 0x8000U ? -magnitude : magnitude;
}

/* The nearest, found by bisection; of two, the even one. */
static inline uint32_t half_bits(lane_type type, double value) {
  if (isnan(value)) return 0x7fffU;
  uint32_t low = 0, high = half_infinity(type);
  while (high - low > 1) {
    const uint32_t middle = (low + high) / 2;
    *(half_magnitude(type, middle) <= fabs(value) ? &low : &high) = middle;
  }
  const double tie = (half_magnitude(type, low) + half_magnitude(type, high)) / 2;
  const bool is_low = fabs(value) < tie || (fabs(value) == tie && low % 2 == 0);
  return (is_low ? low : high) | (value < 0 ? 0x8000U : 0);
}

/* Every machine here is little-endian. A NaN of f32 is signalling, or has every bit set. */
static inline void write_lane(lane_type type, unsigned char *to, double value) {
  uint64_t bits = 0;
  if (is_half(type)) {
    bits = half_bits(type, value);
  } else if (isnan(value)) {
    bits = signbit(value) ? 0xffffffffU : 0x7f800001U;
  } else if (type.fraction_bits) {
    const float single = (float)value;
    memcpy(&bits, &single, sizeof single);
  } else {
    bits = (uint64_t)(int64_t)value;
  }
  for (int i = 0; i < type.bytes; i++, bits >>= 8U) to[i] = (unsigned char)bits;
}

static inline double read_lane(lane_type type, const unsigned char *from) {
  if (is_half(type)) return half_value(type, from[0] | (uint32_t)from[1] << 8U);
  if (type.fraction_bits) {
    float single = 0;
    memcpy(&single, from, sizeof single);
    return single;
  }
  int64_t value = from[type.bytes - 1];
  if (type.lowest < 0 && value > INT8_MAX) value -= UINT8_MAX + 1;
  for (int i = type.bytes - 2; i >= 0; i--) value = (value * (UINT8_MAX + 1)) + from[i];
  return (double)value;
}

#endif
