/* Elements of any type, as floats. Generated files carry this from the guard on. */
#include "../validity.h"

#ifndef POOLGEN_PLAIN_ELEMENTS_H
#define POOLGEN_PLAIN_ELEMENTS_H

static float poolgen_float_of(uint32_t bits) {
  poolgen_float x;
  x.bits = bits;
  return x.value;
}

/* Rounds one step by itself: no compiler may fuse it with the next. */
static float poolgen_step(float value) {
  const volatile float rounded = value;
  return rounded;
}

static float poolgen_from_f16(uint32_t half) {
  const uint32_t size = half & 0x7fffu, bias = size >= 0x7c00u ? 255 - 31 : 127 - 15;
  const float value = size < 0x400u ? (float)size * poolgen_float_of(POOLGEN_POWER_BITS(-24))
                                    : poolgen_float_of((size << 13) + (bias << 23));
  return half & 0x8000u ? -value : value;
}

static uint32_t poolgen_to_f16(uint32_t size) {
  const uint32_t least = POOLGEN_POWER_BITS(-14), power = size & 0x7f800000u;
  if (power >= POOLGEN_POWER_BITS(16)) return 0x7c00u;
  /* Adding this leaves eleven digits, or fewer of a denormal. A carry raises the exponent. */
  const uint32_t rounder = (power > least ? power : least) + (13u << 23);
  const poolgen_float sum = {poolgen_float_of(size) + poolgen_float_of(rounder)};
  return ((rounder - POOLGEN_POWER_BITS(-1)) >> 13) + (sum.bits - rounder);
}

/* To nearest even. */
static uint16_t poolgen_narrowed(const poolgen_problem *p, float value) {
  const poolgen_float x = {value};
  const uint32_t size = x.bits & 0x7fffffffu, sign = x.bits >> 16 & 0x8000u;
  if (size > POOLGEN_POWER_BITS(128)) return 0x7fff;
  return (uint16_t)(sign | (p->dtype == POOLGEN_F16 ? poolgen_to_f16(size)
                                                    : (size + 0x7fffu + (size >> 16 & 1)) >> 16));
}

static float poolgen_load(const poolgen_problem *p, const void *tensor, ptrdiff_t i) {
  switch (p->dtype) {
  case POOLGEN_F32: return ((const float *)tensor)[i];
  case POOLGEN_F16: return poolgen_from_f16(((const uint16_t *)tensor)[i]);
  case POOLGEN_BF16: return poolgen_float_of((uint32_t)((const uint16_t *)tensor)[i] << 16);
  case POOLGEN_I8: return ((const int8_t *)tensor)[i];
  case POOLGEN_U8: return ((const uint8_t *)tensor)[i];
  default: return ((const int16_t *)tensor)[i];
  }
}

/* For an integer type, `value` must be a code. */
static void poolgen_store(const poolgen_problem *p, void *tensor, ptrdiff_t i, float value) {
  switch (p->dtype) {
  case POOLGEN_F32: ((float *)tensor)[i] = value; break;
  case POOLGEN_I8: ((int8_t *)tensor)[i] = (int8_t)value; break;
  case POOLGEN_U8: ((uint8_t *)tensor)[i] = (uint8_t)value; break;
  case POOLGEN_I16: ((int16_t *)tensor)[i] = (int16_t)value; break;
  default: ((uint16_t *)tensor)[i] = poolgen_narrowed(p, value); break;
  }
}

/* A NaN passes. */
static float poolgen_limited(float value, float low, float high) {
  if (value < low) return low;
  return value > high ? high : value;
}

/* Applies the clamp, or else an integer type's range. */
static float poolgen_clamped(const poolgen_problem *p, float value) {
  if (p->clamped) return poolgen_limited(value, p->clamp_low, p->clamp_high);
  if (poolgen_is_float(p)) return value;
  return poolgen_limited(value, (float)poolgen_lowest_code(p), (float)poolgen_highest_code(p));
}

#endif
