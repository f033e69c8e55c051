#include "kernels/property.h"

#include "support/text.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t setting(const char *variable, uint64_t usual) {
  const char *text = getenv(variable);
  if (!text || !*text) return usual;
  char *end = NULL;
  const uint64_t value = strtoull(text, &end, 10);
  cr_assert(isdigit((unsigned char)*text) && !*end, "%s=%s is not a number", variable, text);
  return value;
}

rng property_source(void) {
  rng source = {setting("POOLGEN_TEST_SEED", 1)};
  fprintf(stderr, "POOLGEN_TEST_SEED=%" PRIu64 "\n", source.state);
  const char *name = format("%s/%s", criterion_current_suite->name, criterion_current_test->name);
  for (; *name; name++) {
    source.state += (unsigned char)*name;
    random_bits(&source);
  }
  return source;
}

size_t property_count(size_t usual) { return (size_t)setting("POOLGEN_TEST_COUNT", usual); }

bool property_is_deep(void) { return property_count(0) > 0; }
