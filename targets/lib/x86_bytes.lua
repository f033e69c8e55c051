-- Loads and stores of the first n bytes of a register, which touch no others. A constant n leaves
-- one access for each of its bits; masked stores would be far slower on AMD processors.
---@type table<string, string>
return {
  load_bytes = [[
static inline __m128i @load_bytes(const void *from, ptrdiff_t n) {
  const unsigned char *p = (const unsigned char *)from;
  if (n & 16) return _mm_loadu_si128((const __m128i *)from);
  __m128i a = _mm_cvtsi32_si128(n & 1 ? p[n - 1] : 0);
  if (n & 2) {
    uint16_t two;
    __builtin_memcpy(&two, p + (n & 12), 2);
    a = _mm_or_si128(_mm_slli_si128(a, 2), _mm_cvtsi32_si128(two));
  }
  if (n & 4) {
    int32_t four;
    __builtin_memcpy(&four, p + (n & 8), 4);
    a = _mm_unpacklo_epi32(_mm_cvtsi32_si128(four), a);
  }
  return n & 8 ? _mm_unpacklo_epi64(_mm_loadl_epi64((const __m128i *)from), a) : a;
}]],

  store_bytes = [[
static inline void @store_bytes(void *to, __m128i a, ptrdiff_t n) {
  unsigned char *p = (unsigned char *)to;
  if (n & 16) _mm_storeu_si128((__m128i *)to, a);
  if (n & 8) {
    _mm_storel_epi64((__m128i *)to, a);
    a = _mm_srli_si128(a, 8);
  }
  if (n & 4) {
    const int32_t four = _mm_cvtsi128_si32(a);
    __builtin_memcpy(p + (n & 8), &four, 4);
    a = _mm_srli_si128(a, 4);
  }
  const uint32_t rest = (uint32_t)_mm_cvtsi128_si32(a);
  if (n & 2) __builtin_memcpy(p + (n & 12), &rest, 2);
  if (n & 1) p[n - 1] = (unsigned char)(rest >> (n & 2) * 8);
}]],

  load_bytes_whole = [[
static inline __m256i @load_bytes_whole(const void *from, ptrdiff_t n) {
  if (n <= 16) return _mm256_set_m128i(_mm_setzero_si128(), @load_bytes(from, n));
  return _mm256_set_m128i(@load_bytes((const char *)from + 16, n - 16), @load_bytes(from, 16));
}]],

  store_bytes_whole = [[
static inline void @store_bytes_whole(void *to, __m256i a, ptrdiff_t n) {
  @store_bytes(to, _mm256_castsi256_si128(a), n < 16 ? n : 16);
  if (n > 16) @store_bytes((char *)to + 16, _mm256_extracti128_si256(a, 1), n - 16);
}]],

  load_bytes_pair = [[
static inline __m256i @load_bytes_pair(const void *low, const void *high, ptrdiff_t n) {
  return _mm256_set_m128i(@load_bytes(high, n), @load_bytes(low, n));
}]],

  store_halves_pair = [[
static inline void @store_halves_pair(void *low, void *high, __m128i a, ptrdiff_t n) {
  @store_bytes(low, a, n);
  @store_bytes(high, _mm_unpackhi_epi64(a, a), n);
}]],

  store_bytes_pair = [[
static inline void @store_bytes_pair(void *low, void *high, __m256i a, ptrdiff_t n) {
  @store_bytes(low, _mm256_castsi256_si128(a), n);
  @store_bytes(high, _mm256_extracti128_si256(a, 1), n);
}]],
}
