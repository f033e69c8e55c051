#include "emit/wrapper.h"

#include "base/words.h"

static const pg_wrapper wrappers[] = {
    {"iron", false, pg_wrap_for_iron, NULL},
    {"adf-buffer", true, pg_wrap_with_buffers, NULL},
    {"adf-window", true, pg_wrap_with_windows, NULL},
    {"cmsis-nn", false, pg_wrap_for_cmsis_nn, &pg_cmsis_nn},
};

pg_strings pg_wrapper_names(pg_arena *arena) {
  pg_strings names = {0};
  for (size_t i = 0; i < PG_COUNT(wrappers); i++) PG_PUSH(arena, names, wrappers[i].name);
  return names;
}

const pg_wrapper *pg_find_wrapper(pg_arena *arena, const char *name, pg_error *error) {
  const pg_strings names = pg_wrapper_names(arena);
  const int found = pg_find(names, name);
  if (found >= 0) return &wrappers[found];
  pg_bad_input(error, "--wrapper %s: unknown value; %s", name, pg_suggest(arena, name, names));
  return NULL;
}

bool pg_check_wrapped(pg_arena *arena, const pg_wrapper *wrapper, const pg_wrapped *pool,
                      pg_error *error) {
  if (wrapper->has_two_ports && !pg_pool_is_fixed(pool->whole)) {
    return pg_bad_input(error, "--wrapper %s needs a fixed --shape, not %s", wrapper->name,
                        pg_shape_text(arena, pool->whole));
  }
  if (wrapper->has_two_ports && pool->whole->indices) {
    return pg_bad_input(error, "--wrapper %s has no port for --indices; --wrapper iron takes them",
                        wrapper->name);
  }
  if (pool->has_stages && (wrapper->has_two_ports || wrapper->stand_in)) {
    return pg_bad_input(error,
                        "--wrapper %s cannot serve a pool in stages; list the stages that "
                        "'poolgen check' shows as pools of their own",
                        wrapper->name);
  }
  if (!wrapper->stand_in) return true;
  if (pool->split) {
    return pg_bad_input(error, "--wrapper %s cannot serve a pool in slices", wrapper->name);
  }
  pg_verdict verdict = {0};
  pg_apply_rules(arena, wrapper->stand_in->rules, &pool->pieces.items[0]->scope, &verdict);
  pg_text reasons = pg_text_new(arena);
  PG_EACH(refusal, verdict.broken) pg_appendf(&reasons, "\n  %s (%s)", refusal->why, refusal->id);
  return !verdict.broken.count ||
         pg_bad_input(error, "--wrapper %s cannot serve this pool:%s", wrapper->name, reasons.data);
}
