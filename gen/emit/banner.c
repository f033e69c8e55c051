#include "emit/banner.h"

#include <inttypes.h>

#include "spec/expr_print.h"

static void paragraph(pg_text *out, const char *words) {
  pg_append_wrapped(out, " * ", " *   ", pg_comment_safe(out->arena, words));
}

static const char *shape_text(pg_arena *arena, const pg_geometry *geometry, bool of_output) {
  pg_text text = pg_text_new(arena);
  for (int i = 0; i < pg_dimension_count(geometry->pool); i++) {
    const pg_dimension dimension = pg_dimension_at(geometry->pool, i);
    const pg_expr *size = of_output && dimension >= PG_H ? geometry->axis[dimension - PG_H].output
                                                         : geometry->dimension[dimension];
    pg_append_item(&text, " x ", pg_expr_text(arena, size));
  }
  return text.data;
}

static const char *meaning(pg_arena *arena, const pg_pool *pool) {
  static const char *const divisors[] = {[PG_BY_VALID] = "the number of its taps inside the input",
                                         [PG_BY_PADDED] =
                                             "the number of its taps inside the padded input",
                                         [PG_BY_KERNEL] = "the window's area"};
  const bool is_float = pg_types[pool->dtype].is_float;
  pg_text text = pg_text_new(arena);
  if (pool->op == PG_MAX) {
    pg_append(&text, "the maximum of each window; padding never counts");
  } else {
    pg_appendf(&text, "the sum of each window over %s%s",
               pool->divisor == PG_BY_NUMBER ? pg_format(arena, "%" PRId64, pool->divisor_number)
                                             : divisors[pool->divisor],
               is_float ? "" : ", rounded half away from zero");
  }
  if (pool->clamped) {
    pg_appendf(&text, "; clamped to [%s, %s]", pg_float_text(arena, pool->clamp_low),
               pg_float_text(arena, pool->clamp_high));
  }
  pg_append(&text, is_float ? ". A window with a NaN gives an unspecified value." : ".");
  return text.data;
}

void pg_describe_pool(pg_text *out, const pg_geometry *geometry) {
  pg_arena *arena = out->arena;
  const pg_pool *pool = geometry->pool;
  paragraph(out, pg_format(arena, "%s: %s", pool->name, meaning(arena, pool)));
  pg_text shapes = pg_text_new(arena);
  pg_appendf(&shapes, "%s %s, %s -> %s", pg_upper_case(arena, pg_layout_names[pool->layout]),
             pg_type_names[pool->dtype], shape_text(arena, geometry, false),
             shape_text(arena, geometry, true));
  for (int i = 0; i < PG_AXES; i++) {
    const pg_symbol *output = geometry->axis[i].output->symbol;
    if (!output || !output->definition) continue;
    pg_appendf(&shapes, ", %s = %s", output->hint, pg_expr_text(arena, output->definition));
  }
  if (pool->row_pitch[0]) {
    pg_appendf(&shapes,
               ". Rows take %" PRId64 " and %" PRId64
               " elements, of which the padding may be read but never changes",
               pool->row_pitch[0], pool->row_pitch[1]);
  }
  pg_append(&shapes, ". The tensors must not overlap.");
  if (!pg_pool_is_fixed(pool)) {
    pg_append(&shapes, " Returns 0, or 1 with the output untouched if the shape is not supported.");
  }
  paragraph(out, shapes.data);
}

void pg_describe_kernels(pg_text *out, const pg_table *table) {
  PG_EACH(row, table->rows) {
    const pg_kernel *kernel = row->kernel;
    pg_text text = pg_text_new(out->arena);
    pg_appendf(&text, "Kernel %s: %s.", kernel->name, kernel->description);
    if (!kernel->has_loops) pg_append(&text, " The whole layer is unrolled.");
    if (row->why_scalar) pg_appendf(&text, " This is scalar code: %s.", row->why_scalar);
    if (kernel->stack_bytes)
      pg_appendf(&text, " Buffer on the stack: %" PRId64 " bytes.", kernel->stack_bytes);
    paragraph(out, text.data);
  }
  PG_EACH(why, table->left_out) paragraph(out, pg_format(out->arena, "No kernel for %s.", *why));
}

void pg_describe_split(pg_text *out, const pg_split *split) {
  paragraph(out, pg_format(out->arena,
                           "Too large for the target as a whole, it runs as %" PRId64
                           " slices, each by one of the functions %s_part*.",
                           pg_total_slices(split), split->whole->name));
}

void pg_describe_targets(pg_text *out, pg_targets targets) {
  pg_arena *arena = out->arena;
  if (targets.count > 1) {
    paragraph(out, "Each call uses the first of these targets that the CPU runs.");
  }
  PG_EACH(item, targets) {
    const pg_target *target = *item;
    paragraph(out, pg_format(arena, "Target %s: %s. Verified: %s.", target->name, target->summary,
                             target->verified));
    if (target->note) paragraph(out, target->note);
  }
  if (targets.count == 1 && targets.items[0]->cpu.test) {
    paragraph(out, "The file does not test the CPU; one for a list of targets does.");
  }
  const int64_t alignment = pg_targets_alignment(targets);
  if (alignment > 1) {
    paragraph(out,
              pg_format(arena, "Both tensors must be aligned to %" PRId64 " bytes.", alignment));
  }
}
