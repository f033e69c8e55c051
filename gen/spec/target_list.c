#include "spec/target_list.h"

#include <string.h>

#include "base/text.h"
#include "base/words.h"

const char *pg_targets_name(pg_arena *arena, pg_targets targets) {
  pg_text text = pg_text_new(arena);
  PG_EACH(target, targets) pg_append_item(&text, ",", (*target)->name);
  return text.data;
}

const char *pg_replaced_target(pg_targets targets, const pg_target *target) {
  PG_EACH(other, targets) {
    if (target->extends && strcmp((*other)->name, target->extends) == 0) return NULL;
  }
  return target->extends;
}

int64_t pg_targets_alignment(pg_targets targets) {
  int64_t most = 1;
  PG_EACH(target, targets) {
    if ((*target)->limits.alignment > most) most = (*target)->limits.alignment;
  }
  return most;
}

bool pg_has_features(pg_strings present, pg_strings needed) {
  PG_EACH(feature, needed) {
    if (pg_find(present, *feature) < 0) return false;
  }
  return true;
}

static bool check_pair(const pg_target *first, const pg_target *later, pg_error *error) {
  const pg_cpu *a = &first->cpu, *b = &later->cpu;
  if (strcmp(first->name, later->name) == 0) {
    return pg_bad_input(error, "two targets are called %s", first->name);
  }
  if (a->architecture && b->architecture && strcmp(a->architecture, b->architecture) != 0) {
    return pg_bad_input(error, "%s is for %s and %s for %s, but a file has one architecture",
                        first->name, a->architecture, later->name, b->architecture);
  }
  if (!a->test) {
    return pg_bad_input(error,
                        "a list picks by CPU, and %s has no CPU test, so it can only come last",
                        first->name);
  }
  /* A target with rules leaves some pools to those after it. */
  if (!first->rules.count && a->features.count < b->features.count && a->features.count &&
      pg_has_features(b->features, a->features)) {
    return pg_bad_input(error, "every CPU that runs %s would pick %s; put %s first", later->name,
                        first->name, later->name);
  }
  return true;
}

bool pg_check_targets(pg_targets targets, pg_error *error) {
  for (size_t first = 0; first < targets.count; first++) {
    for (size_t later = first + 1; later < targets.count; later++) {
      if (!check_pair(targets.items[first], targets.items[later], error)) return false;
    }
  }
  return true;
}
