/* The element types. */
#include "parts.h"

#include <math.h>
#include <string.h>

/* A 16-bit float has a sign, an exponent, and this many bits of fraction. */
enum { F16_FRACTION = 10, BF16_FRACTION = 7, HALF_SIGN = 0x8000 };

bool ref_is_float(ref_dtype dtype) {
  return dtype == REF_F32 || dtype == REF_F16 || dtype == REF_BF16;
}

size_t ref_element_size(ref_dtype dtype) {
  if (dtype == REF_F32) return sizeof(float);
  return dtype == REF_I8 || dtype == REF_U8 ? 1 : 2;
}

static float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static float f16_value(uint32_t bits) {
  const uint32_t exponent = (bits >> F16_FRACTION) & 31U;
  const uint32_t fraction = bits & 1023U;
  const uint32_t wide_exponent = exponent == 31 ? 255 : exponent + 127 - 15;
  const float magnitude = exponent ? float_of_bits(wide_exponent << 23U | fraction << 13U)
                                   : (float)fraction / (float)(1L << 24);
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint16_t half_bits(float value, int fraction) {
  const int32_t infinity = HALF_SIGN - (1 << fraction);
  const int least_exponent = 2 - (1 << (14 - fraction));
  const int32_t sign = signbit(value) ? HALF_SIGN : 0;
  if (isnan(value)) return (uint16_t)(sign | (HALF_SIGN - 1));
  if (isinf(value)) return (uint16_t)(sign | infinity);
  const int exponent =
      value != 0 && ilogbf(value) > least_exponent ? ilogbf(value) : least_exponent;
  /* The leading one is among the units, so a carry raises the exponent by itself. */
  const int32_t units = (int32_t)rintf(ldexpf(fabsf(value), fraction - exponent));
  const int32_t bits = ((exponent - least_exponent) << fraction) + units;
  return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

float ref_load(ref_dtype dtype, const void *tensor, size_t index) {
  switch (dtype) {
  case REF_I8: return ((const int8_t *)tensor)[index];
  case REF_U8: return ((const uint8_t *)tensor)[index];
  case REF_I16: return ((const int16_t *)tensor)[index];
  case REF_F16: return f16_value(((const uint16_t *)tensor)[index]);
  case REF_BF16: return float_of_bits((uint32_t)((const uint16_t *)tensor)[index] << 16U);
  default: return ((const float *)tensor)[index];
  }
}

void ref_store(ref_dtype dtype, void *tensor, size_t index, double value) {
  switch (dtype) {
  case REF_I8: ((int8_t *)tensor)[index] = (int8_t)ref_limited(value, INT8_MIN, INT8_MAX); break;
  case REF_U8: ((uint8_t *)tensor)[index] = (uint8_t)ref_limited(value, 0, UINT8_MAX); break;
  case REF_I16:
    ((int16_t *)tensor)[index] = (int16_t)ref_limited(value, INT16_MIN, INT16_MAX);
    break;
  case REF_F16: ((uint16_t *)tensor)[index] = half_bits((float)value, F16_FRACTION); break;
  case REF_BF16: ((uint16_t *)tensor)[index] = half_bits((float)value, BF16_FRACTION); break;
  default: ((float *)tensor)[index] = (float)value; break;
  }
}
