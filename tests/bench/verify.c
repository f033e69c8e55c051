#include "verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"
#include "support.h"
#include "tensors.h"

static bool is_library(const contender *k) { return k->family == XNNPACK || k->family == ONEDNN; }

static double tolerance_of(const contender *k) {
  const ref_pool *p = &k->meaning;
  const bool rounds = !ref_is_float(p->dtype) && (p->op == REF_AVG || ref_requantises(p));
  if (is_library(k) && rounds) return 1;
  return k->sums_in_f16 ? 0x1p-9 : tolerance_on_noise(p);
}

static bool matches(const contest *c, const contender *k, const uint8_t *expected) {
  fill_with_poison(&c->layer, c->out, expected);
  k->run(k->argument, c->out);
  char *who = text_of("%s %s", family_name(k->family), k->variant);
  const bool correct =
      agrees(&c->layer, k->meaning.dtype, c->out, expected, tolerance_of(k), who) &&
      (!k->meaning.indices || indices_agree(&c->layer, c->out, expected, who));
  free(who);
  return correct;
}

/* No library promises a NaN rule or a framework's rounding, or gives the indices. */
static void limit_to_library(contender *k) {
  ref_pool *p = &k->meaning;
  k->meaning_differs = p->nan || p->indices || p->rounding || k->sums_in_f16;
  p->nan = REF_NAN_ANY;
  p->indices = REF_NO_INDICES;
}

static bool verify_pool(const contest *c, contender *k, const uint8_t *expected) {
  const ref_pool *pool = &c->layer.pool;
  if (is_library(k)) limit_to_library(k);
  if (k->meaning.dtype == pool->dtype && k->meaning.divisor == pool->divisor)
    return matches(c, k, expected);
  uint8_t *own = reference_result(&c->layer, &k->meaning, c->in);
  k->meaning_differs |= memcmp(own, expected, layer_output_bytes(&c->layer)) != 0;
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

/* The noise has no NaN, so those that promise a rule get a second input. */
static bool verify_nan_rule(const contest *c) {
  enum { ONE_IN = 16 };
  const layer *l = &c->layer;
  if (l->pool.op != REF_MAX || !ref_is_float(l->pool.dtype) || !l->pool.nan) return true;
  uint64_t state = 4;
  for (size_t i = 0; i < ref_element_count(l->input); i++)
    if (next_random(&state) % ONE_IN == 0) ref_store(l->pool.dtype, c->in, i, NAN);
  uint8_t *expected = reference_result(l, &l->pool, c->in);
  bool correct = true;
  for (const contender *k = c->contenders; k < c->contenders + c->count; k++)
    if (k->family != LIMIT && k->meaning.nan) correct &= matches(c, k, expected);
  free(expected);
  fill_with_noise(l->pool.dtype, c->in, layer_input_bytes(l));
  return correct;
}

bool verify_contest(contest *c) {
  uint8_t *expected = reference_result(&c->layer, &c->layer.pool, c->in);
  bool correct = true;
  for (contender *k = c->contenders; k < c->contenders + c->count; k++)
    correct &= k->family == LIMIT ? verify_stream(c, k) : verify_pool(c, k, expected);
  free(expected);
  return correct && verify_nan_rule(c);
}
