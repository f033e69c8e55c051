#include "verify.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"
#include "support.h"
#include "tensors.h"

static double tolerance_of(const contender *k) {
  const bool rounds_differently = (k->family == XNNPACK || k->family == ONEDNN) &&
                                  k->meaning.op == REF_AVG && k->meaning.dtype != REF_F32;
  return rounds_differently ? 1 : tolerance_on_noise(&k->meaning);
}

static bool matches(const contest *c, const contender *k, const uint8_t *expected) {
  fill_with_poison(&c->layer, c->out, expected);
  k->run(k->argument, c->out);
  char *who = text_of("%s %s", family_name(k->family), k->variant);
  const bool correct = agrees(&c->layer, k->meaning.dtype, c->out, expected, tolerance_of(k), who);
  free(who);
  return correct;
}

static bool verify_pool(const contest *c, contender *k, const uint8_t *expected) {
  const ref_pool *pool = &c->layer.pool;
  if (k->meaning.dtype == pool->dtype && k->meaning.divisor == pool->divisor)
    return matches(c, k, expected);
  uint8_t *own = reference_result(&c->layer, &k->meaning, c->in);
  k->meaning_differs = memcmp(own, expected, layer_output_bytes(&c->layer)) != 0;
  const bool correct = matches(c, k, own);
  free(own);
  return correct;
}

static uint64_t checksum(const uint8_t *tensor, size_t bytes) {
  uint64_t sum = 0;
  for (size_t at = 0; at < bytes; at += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, tensor + at, sizeof word);
    sum ^= word;
  }
  return sum;
}

static bool verify_stream(const contest *c, const contender *k) {
  const size_t in_bytes = round_up(layer_input_bytes(&c->layer), STREAM_UNIT);
  const size_t out_bytes = round_up(layer_output_bytes(&c->layer), STREAM_UNIT);
  uint64_t state = 2; /* Noise, since a repeated pattern would cancel in the checksum. */
  for (size_t i = 0; i < out_bytes; i++) ((uint8_t *)c->out)[i] = (uint8_t)next_random(&state);
  k->run(k->argument, c->out);
  if (checksum(c->in, in_bytes) == checksum(c->out, out_bytes)) return true;
  warn(CASE_FORMAT ": %s %s skips part of a tensor", CASE_NAMES(&c->layer), family_name(k->family),
       k->variant);
  return false;
}

bool verify_contest(contest *c) {
  uint8_t *expected = reference_result(&c->layer, &c->layer.pool, c->in);
  bool correct = true;
  for (contender *k = c->contenders; k < c->contenders + c->count; k++)
    correct &= k->family == LIMIT ? verify_stream(c, k) : verify_pool(c, k, expected);
  free(expected);
  return correct;
}
