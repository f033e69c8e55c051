-- What plain C has no operator for. Nothing here calls a library.
---@type table<string, string>
return {
  float_bits = "typedef union {\n  float value;\n  uint32_t bits;\n} @float_bits;",

  float_of_f16 = [[
static inline float @float_of_f16(uint16_t half) {
  const uint32_t size = half & 0x7fffu;
  @float_bits x;
  x.bits = (size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u);
  if (size < 0x400u) x.value = (float)size / 16777216.0f;
  x.bits |= (uint32_t)(half & 0x8000u) << 16;
  return x.value;
}]],

  f16_of_float = [[
static inline uint16_t @f16_of_float(float a) {
  @float_bits x = {a};
  const uint32_t sign = x.bits >> 16 & 0x8000u, size = x.bits & 0x7fffffffu;
  if (size >= 0x477ff000u) return (uint16_t)(sign | (size > 0x7f800000u ? 0x7e00u : 0x7c00u));
  if (size >= 0x38800000u) return (uint16_t)(sign | (size - 0x37fff001u + (size >> 13 & 1)) >> 13);
  x.bits = size;
  x.value += 0.5f; /* Its last bit is the least denormal. */
  return (uint16_t)(sign | (x.bits & 0x7ffu));
}]],

  float_of_bf16 = [[
static inline float @float_of_bf16(uint16_t half) {
  @float_bits x;
  x.bits = (uint32_t)half << 16;
  return x.value;
}]],

  bf16_of_float = [[
static inline uint16_t @bf16_of_float(float a) {
  const @float_bits x = {a};
  if ((x.bits & 0x7fffffffu) > 0x7f800000u) return 0x7fc0;
  return (uint16_t)((x.bits + 0x7fffu + (x.bits >> 16 & 1)) >> 16);
}]],

  plain_unfused = [[
static inline float @plain_unfused(float a) {
  const volatile float rounded = a; /* No compiler may fuse operations across this. */
  return rounded;
}]],

  plain_round = [[
static inline int32_t @plain_round(float a) {
  /* Near 1.5 * 2^23, floats are whole numbers. */
  const @float_bits x = {@plain_unfused(a) + 12582912.0f};
  return (int32_t)x.bits - 0x4b400000;
}]],

  plain_mul_q31 = [[
static inline int64_t @plain_mul_q31(int64_t a, int64_t b) {
  const int64_t unit = INT64_C(1) << 31, low = a & (unit - 1);
  return (a - low) / unit * b + ((low * b + unit / 2) >> 31);
}]],

  mean_term_set = [[
typedef struct {
  int64_t limit, gain, multiplier, nudge, shrink;
} @mean_term_set;]],

  mean_terms = [[
/* TFLite's mean in fixed point, for scales whose ratio is multiplier * 2^(exponent - 31). */
static inline @mean_term_set @mean_terms(int64_t multiplier, int exponent,
    int64_t most, int64_t divisor) {
  int shift = 0;
  while (divisor >> shift > 1 && shift < 32 && shift < 31 + exponent) shift++;
  exponent = exponent - shift < 19 ? exponent - shift : 19; /* Beyond, all but 0 saturates. */
  const int64_t one = 1, limit = one << (19 - exponent);
  const @mean_term_set terms = {
      limit < most ? limit : most, exponent > 0 ? one << exponent : 1,
      (multiplier << shift) / divisor, exponent < 0 ? -1 : 0,
      exponent < 0 ? one << (31 + exponent) : INT32_MAX};
  return terms;
}]],

  plain_sqrt = [[
/* sqrtf would need libm, for errno. */
static inline float @plain_sqrt(float a) {
#if defined(__GNUC__) && defined(__SSE__)
  typedef float four __attribute__((vector_size(16)));
  const four lanes = {a, 0, 0, 0};
  return __builtin_ia32_sqrtss(lanes)[0];
#elif defined(__GNUC__) && defined(__aarch64__)
  __asm__("fsqrt %s0, %s0" : "+w"(a));
  return a;
#elif defined(__GNUC__) && defined(__ARM_FP) && (__ARM_FP & 4)
  __asm__("vsqrt.f32 %0, %0" : "+t"(a));
  return a;
#elif defined(__GNUC__) && defined(__riscv_flen)
  __asm__("fsqrt.s %0, %0" : "+f"(a));
  return a;
#elif defined(__wasm__)
  return __builtin_sqrtf(a);
#else
  @float_bits x = {a};
  if (x.bits == 0 || x.bits >= 0x7f800000u) return a;
  uint32_t exponent = (x.bits >> 23) + 127, rest = x.bits & 0x7fffffu, root = 0;
  if (x.bits >> 23) rest |= 0x800000u;
  else for (exponent++; rest < 0x800000u; exponent--) rest <<= 1;
  rest <<= 1 + (exponent & 1);
  for (uint32_t bit = 0x1000000u; bit; bit >>= 1, rest <<= 1) {
    if (rest < 2 * root + bit) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  x.bits = ((exponent / 2 - 1) << 23) + (root + 1) / 2; /* A root is never a tie. */
  return x.value;
#endif
}]],
}
