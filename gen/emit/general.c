#include "emit/general.h"

#include <string.h>

#include <validity.h>

#include "base/c_text.h"
#include "base/embedded.h"
#include "base/limits.h"
#include "emit/signature.h"
#include "emit/sizes.h"
#include "spec/expr_print.h"

_Static_assert(POOLGEN_MAX_WINDOW == PG_MAX_WINDOW && POOLGEN_MAX_DILATION == PG_MAX_DILATION &&
                   POOLGEN_MAX_DIMENSION == PG_MAX_DIVISOR,
               "the runtime has other limits");

_Static_assert(POOLGEN_MAX_SCALE_BITS == PG_MAX_SCALE_BITS &&
                   POOLGEN_MAX_RESCALE_BITS == PG_MAX_RESCALE_BITS,
               "the runtime takes other scales");

/* Unless `out` has it already. */
static void print_part(pg_text *out, const char *path, const char *guard) {
  const char *start = pg_format(out->arena, "#ifndef %s\n", guard);
  if (!strstr(out->data, start))
    pg_appendf(out, "\n%s", pg_embedded_part(out->arena, path, start, NULL));
}

static void print_validity(pg_text *out) {
  print_part(out, "runtime/shape_rules.h", "POOLGEN_SHAPE_RULES_H");
  print_part(out, "runtime/validity.h", "POOLGEN_VALIDITY_H");
}

void pg_print_plain_output(pg_text *out) {
  print_validity(out);
  print_part(out, "pasted/plain/halves.h", "POOLGEN_PLAIN_HALVES_H");
  print_part(out, "pasted/plain/elements.h", "POOLGEN_PLAIN_ELEMENTS_H");
  print_part(out, "pasted/plain/ratio.h", "POOLGEN_PLAIN_RATIO_H");
  print_part(out, "pasted/plain/roundings.h", "POOLGEN_PLAIN_ROUNDINGS_H");
  print_part(out, "pasted/plain/output.h", "POOLGEN_PLAIN_OUTPUT_H");
}

const char pg_plain_row[] = "  {\"general_plain\", poolgen_plain_is_supported, NULL, "
                            "poolgen_plain_run, poolgen_plain_run_part},\n";

void pg_print_plain_kernel(pg_text *out) {
  pg_append(out, "\n/* The kernel for any valid problem: scalar code, one output at a time. */");
  pg_print_plain_output(out);
  print_part(out, "pasted/plain/kernel.h", "POOLGEN_PLAIN_KERNEL_H");
}

void pg_print_general_preamble(pg_text *out, pg_generality generality) {
  if (generality == PG_ANY_PROBLEM) {
    print_validity(out);
    return;
  }
  pg_append(out, "\n/* A call of a general kernel. */\n"
                 "typedef struct poolgen_window {\n"
                 "  ptrdiff_t n, h, w, c, oh, ow;\n"
                 "  ptrdiff_t kh, kw, sh, sw, pt, pl;\n"
                 "  ptrdiff_t taps; /* The most of one window that can lie inside the input. */\n"
                 "  ptrdiff_t clamp_low, clamp_high;\n"
                 "} poolgen_window;\n");
}

static const pg_expr *need_of(pg_arena *arena, const pg_row *row) {
  return pg_and_all(arena, pg_constant(arena, 1), row->kernel->verdict.conditions);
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
  pg_append_code(out, 0, "static void %s(const void *in, void *out%s) {", pool->name,
                 pg_kernel_parameters(arena, pool));
  pg_sizes sizes = {out, table->geometry, "p->", {0}};
  PG_EACH(row, table->rows) pg_declare_sizes(&sizes, need_of(arena, row));
  const bool picks = table->rows.count > 1;
  PG_EACH(row, table->rows) {
    if (row != last) {
      pg_append_code(out, 1, "%sif (%s) {", row == table->rows.items ? "" : "} else ",
                     pg_expr_text(arena, need_of(arena, row)));
    } else if (picks) {
      pg_append(out, "  } else {\n");
    }
    pg_append_code(out, 1 + picks, "%s((const %s *)in, (%s *)out, p);",
                   pg_kernel_function(arena, pool, row->kernel), element, element);
  }
  pg_append(out, picks ? "  }\n}\n" : "}\n");
  return true;
}
