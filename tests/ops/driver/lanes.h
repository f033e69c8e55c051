/* Lanes as numbers, to and from memory. */
#ifndef LANES_H
#define LANES_H

#include "ops/driver/meanings.h"
#include "reference/reference.h"

#include <math.h>
#include <string.h>

static inline bool is_half(lane_type type) { return type.fraction_bits && type.bytes == 2; }

static inline ref_dtype half_dtype(lane_type type) {
  return type.fraction_bits == 7 ? REF_BF16 : REF_F16;
}

static inline double half_value(lane_type type, uint32_t bits) {
  const uint16_t half = (uint16_t)bits;
  return ref_load(half_dtype(type), &half, 0);
}

static inline uint32_t half_bits(lane_type type, double value) {
  uint16_t half = 0;
  ref_store(half_dtype(type), &half, 0, value);
  return half;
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
