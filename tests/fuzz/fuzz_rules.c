/* Rule expressions. Folding with open fields, and printing, must both keep a rule's value. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "fuzz/fuzz.h"
#include "spec/expr_parse.h"
#include "spec/expr_print.h"

enum { LARGEST_SAMPLE = 9 };

/* The fields take their samples from `choice`, as constants or as symbols. */
static pg_scope scope_of(pg_arena *arena, size_t choice, bool is_open) {
  static const struct {
    const char *name;
    int64_t low, high;
  } fields[] = {
      {"a", -4, 4}, {"b", 0, 1}, {"c", -7, -2}, {"h", 1, PG_MAX_DIMENSION}, {"w", 0, INT64_MAX}};
  pg_scope scope = {0};
  for (size_t i = 0; i < PG_COUNT(fields); i++) {
    const int64_t low = fields[i].low, high = fields[i].high;
    const size_t span = (size_t)((high < LARGEST_SAMPLE ? high : LARGEST_SAMPLE) - low + 1);
    const int64_t sample = low + (int64_t)(choice % span);
    choice /= span;
    const pg_expr *value =
        is_open ? pg_unknown(arena, fields[i].name, low, high) : pg_constant(arena, sample);
    if (is_open) value->symbol->sample = sample;
    PG_PUSH(arena, scope.fields, ((pg_field){.name = fields[i].name, .value = value}));
  }
  return scope;
}

/* Folding may move the point at which arithmetic saturates. No value exceeds the product of the
 * operands, if each is at least 2. */
static bool may_saturate(const char *text) {
  double bound = 1;
  while (*text) {
    if (isdigit((unsigned char)*text)) {
      char *end;
      bound *= fmax(2, (double)strtoll(text, &end, 10));
      text = end;
    } else {
      const size_t length = pg_identifier_length(text);
      if (length == 1) bound *= LARGEST_SAMPLE;
      text += length ? length : 1;
    }
  }
  return bound > 0x1p60;
}

/* Emitted code calls poolgen_min where a rule says min. */
static const char *as_rule(pg_arena *arena, const char *code) {
  static const char prefix[] = "poolgen_";
  pg_text text = pg_text_new(arena);
  for (; *code; code++) {
    if (strncmp(code, prefix, strlen(prefix)) == 0) code += strlen(prefix);
    pg_append_bytes(&text, code, 1);
  }
  return text.data;
}

static void check_rule(pg_arena *arena, const char *text) {
  size_t choice = 0;
  for (const char *at = text; *at; at++) choice = choice * 31 + (unsigned char)*at;
  const pg_scope open = scope_of(arena, choice, true), fixed = scope_of(arena, choice, false);
  pg_error error;
  const pg_expr *folded = pg_parse_expr(arena, text, &open, &error);
  const pg_expr *constant = pg_parse_expr(arena, text, &fixed, &error);
  require(!folded == !constant, "whether it parses depends on the values");
  if (!folded || !constant) return;
  const char *printed = as_rule(arena, pg_expr_text(arena, folded));
  const int64_t value = pg_evaluate(folded);
  if (strstr(text, "known") || may_saturate(text)) return;
  require(pg_is(constant, value), "it folds to %s, which has another value", printed);
  require(folded->low <= value && value <= folded->high, "%s leaves its range", printed);
  if (strlen(printed) > PG_MAX_RULE_LENGTH) return;
  const pg_expr *again = pg_parse_expr(arena, printed, &fixed, &error);
  require(again && pg_is(again, value), "it prints as %s, which has another value", printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  pg_arena arena = {0};
  check_rule(&arena, pg_copy(&arena, (const char *)data, size));
  pg_arena_free(&arena);
  return 0;
}
