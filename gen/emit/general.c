#include "emit/general.h"

#include "base/embedded.h"
#include "base/limits.h"
#include "emit/printer.h"
#include "spec/expr_print.h"

#include "../../runtime/validity.h"

_Static_assert(POOLGEN_MAX_WINDOW == PG_MAX_WINDOW && POOLGEN_MAX_DILATION == PG_MAX_DILATION &&
                   POOLGEN_MAX_DIMENSION == PG_MAX_DIVISOR,
               "the runtime has other limits");

const char *pg_general_label(pg_arena *arena, const pg_pool *pool) {
  if (pool->generality == PG_ANY_WINDOW) return pg_format(arena, "any_%s", pg_op_names[pool->op]);
  return pg_format(arena, "general_%s_%s_%s", pg_op_names[pool->op], pg_type_names[pool->dtype],
                   pg_layout_names[pool->layout]);
}

pg_pool pg_general_pool(pg_arena *arena, const char *prefix, pg_generality generality, pg_op op,
                        pg_type dtype, pg_layout layout) {
  pg_pool pool = pg_default_pool(2);
  pool.op = op;
  pool.dtype = dtype;
  pool.layout = layout;
  pool.generality = generality;
  pool.name = pg_format(arena, "%s_%s", prefix, pg_general_label(arena, &pool));
  return pool;
}

void pg_add_general_pools(pg_arena *arena, const char *prefix, pg_pools *pools) {
  static const pg_type types[] = {PG_F32, PG_I8, PG_U8};
  for (pg_op op = 0; op <= PG_AVG; op++) {
    for (size_t i = 0; i < PG_COUNT(types); i++) {
      for (pg_layout layout = 0; pg_layout_names[layout]; layout++) {
        PG_PUSH(arena, *pools,
                pg_general_pool(arena, prefix, PG_ANY_PROBLEM, op, types[i], layout));
      }
    }
  }
}

void pg_print_general_preamble(pg_text *out, pg_generality generality) {
  if (generality == PG_ANY_PROBLEM) {
    pg_appendf(
        out, "\n%s",
        pg_embedded_part(out->arena, "runtime/validity.h", "#ifndef POOLGEN_VALIDITY_H", NULL));
    return;
  }
  pg_appendf(out,
             "\n/* A call of a general kernel. */\n"
             "typedef struct poolgen_window {\n"
             "  ptrdiff_t n, h, w, c, oh, ow;\n"
             "  ptrdiff_t kh, kw, sh, sw, pt, pl;\n"
             "  ptrdiff_t taps; /* The most of one window that can lie inside the input. */\n"
             "  ptrdiff_t clamp_low, clamp_high;\n"
             "} poolgen_window;\n"
             "#define POOLGEN_MOST_SUMMED_TAPS %d\n",
             PG_MOST_SUMMED_TAPS);
}

void pg_describe_general(pg_text *out, const pg_pool *pool) {
  pg_append_wrapped(
      out, " * ", " *   ",
      pg_format(out->arena, "%s: %s pooling of %s %s, with %s left to run time.", pool->name,
                pg_op_names[pool->op], pg_upper_case(out->arena, pg_layout_names[pool->layout]),
                pg_type_names[pool->dtype],
                pool->generality == PG_ANY_WINDOW ? "shapes, window, stride, padding and clamp"
                                                  : "the rest of the problem"));
}

static const pg_expr *all_of(pg_arena *arena, pg_conditions conditions) {
  const pg_expr *all = pg_constant(arena, 1);
  PG_EACH(condition, conditions) all = pg_binary(arena, PG_AND, all, condition->need);
  return all;
}

bool pg_print_window_entry(pg_text *out, const pg_table *table, pg_error *error) {
  pg_arena *arena = out->arena;
  const pg_pool *pool = table->geometry->pool;
  const pg_row *last = &table->rows.items[table->rows.count - 1];
  const pg_conditions limits =
      table->target_conditions.count ? table->target_conditions : last->kernel->verdict.conditions;
  if (limits.count) {
    return pg_unsupported(error, "every call needs a kernel, but on target %s %s (%s)",
                          last->target->name, limits.items->why, limits.items->id);
  }
  const char *element = pg_types[pool->dtype].c_name;
  pg_append(out, "\n");
  pg_append_code(out, 0, "static void %s(const %s *in, %s *out%s) {", pool->name, element, element,
                 pg_kernel_parameters(arena, pool));
  pg_sizes sizes = {out, table->geometry, "p->", {0}};
  PG_EACH(row, table->rows) {
    pg_each_symbol(all_of(arena, row->kernel->verdict.conditions), pg_declare_size, &sizes);
  }
  const bool picks = table->rows.count > 1;
  PG_EACH(row, table->rows) {
    if (row != last) {
      pg_append_code(out, 1, "%sif (%s) {", row == table->rows.items ? "" : "} else ",
                     pg_expr_text(arena, all_of(arena, row->kernel->verdict.conditions)));
    } else if (picks) {
      pg_append(out, "  } else {\n");
    }
    pg_append_code(out, 1 + picks, "%s(in, out, p);", pg_kernel_function(arena, pool, row->kernel));
  }
  pg_append(out, picks ? "  }\n}\n" : "}\n");
  return true;
}
