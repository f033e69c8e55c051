/* Lanes as numbers, to and from memory. */
#ifndef LANES_H
#define LANES_H

#include "ops/driver/meanings.h"

#include <string.h>

/* Every machine here is little-endian. */
static inline void write_lane(lane_type type, unsigned char *to, double value) {
  if (type.is_float) {
    const float single = (float)value;
    memcpy(to, &single, sizeof single);
    return;
  }
  uint64_t bits = (uint64_t)(int64_t)value;
  for (int i = 0; i < type.bytes; i++, bits >>= 8U) to[i] = (unsigned char)bits;
}

static inline double read_lane(lane_type type, const unsigned char *from) {
  if (type.is_float) {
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
