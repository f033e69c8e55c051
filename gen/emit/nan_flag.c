#include "emit/nan_flag.h"

#include "emit/cost.h"
#include "emit/printer.h"

bool pg_may_watch_nans(const pg_pool *pool, const pg_vector *vector) {
  const bool has_room = pool->unroll == PG_UNROLL_AUTO && !pool->max_code;
  return vector->nan_flag && has_room && pool->op == PG_MAX && pool->nan == PG_NAN_PROPAGATE &&
         !pool->indices;
}

/* Spells every `max_propagate` as `operation`, and returns whether there is one. */
static bool respell(pg_block block, pg_operation operation) {
  bool found = false;
  PG_EACH(statement, block) {
    pg_call *call = &(*statement)->call;
    if (call->operation == PG_MAX_PROPAGATE) {
      call->spelling = pg_find_spelling(call->vector, operation, PG_ANY_IMMEDIATE);
      found = true;
    }
    found |= respell((*statement)->body, operation);
    found |= respell((*statement)->otherwise, operation);
  }
  return found;
}

void pg_settle_nan_watch(pg_kernel *kernel, const pg_pool *pool, const pg_target *target) {
  const bool is_fixed = pg_pool_is_fixed(pool);
  const double watching = is_fixed ? pg_estimate(kernel, target).cycles : 0;
  kernel->watches_nans = false;
  if (!respell(kernel->body, PG_MAX_PROPAGATE)) return;
  if (is_fixed && pg_estimate(kernel, target).cycles <= watching) return;
  kernel->watches_nans = respell(kernel->body, PG_LANE_MAX);
}

static void print_statements(pg_text *out, pg_helpers *helpers, pg_strings statements) {
  PG_EACH(statement, statements)
    pg_append_code(out, 1, "%s", pg_link_helpers(out->arena, helpers, *statement));
}

void pg_print_watching_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                              const pg_kernel *kernel, const char *name) {
  static const char *const forms[] = {"exact", "bare"};
  pg_arena *arena = out->arena;
  const pg_pool *pool = geometry->pool;
  const pg_nan_flag *flag = kernel->vector->nan_flag;
  for (size_t is_bare = 0; is_bare < PG_COUNT(forms); is_bare++) {
    respell(kernel->body, is_bare ? PG_LANE_MAX : PG_MAX_PROPAGATE);
    if (flag->attribute) pg_appendf(out, "%s\n", flag->attribute);
    pg_print_kernel(out, helpers, geometry, kernel,
                    pg_format(arena, "%s_%s", name, forms[is_bare]));
    pg_append(out, "\n");
  }

  const char *element = pg_types[pool->dtype].c_name;
  const char *arguments = pg_format(arena, "(in, out%s%s)",
                                    pool->generality ? ", p" : pg_open_dimensions(arena, pool, ""),
                                    pool->in_parts ? ", part, parts" : "");
  if (helpers->target->attribute) pg_appendf(out, "%s\n", helpers->target->attribute);
  pg_append_code(out, 0, "static void %s(const %s *in, %s *out%s%s) {", name, element, element,
                 pg_kernel_parameters(arena, pool), pg_part_parameters(pool));
  print_statements(out, helpers, flag->start);
  pg_append_code(out, 1, "%s_bare%s;", name, arguments);
  pg_append_code(out, 1, "if (%s) %s_exact%s;", pg_link_helpers(arena, helpers, flag->test), name,
                 arguments);
  print_statements(out, helpers, flag->finish);
  pg_append(out, "}\n");
}
