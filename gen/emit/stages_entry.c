#include "emit/stages_entry.h"

#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "emit/entry.h"
#include "emit/pad_stage.h"
#include "emit/signature.h"
#include "spec/expr_print.h"

/* Stages write to two areas in turn. A third is the scratch of those that run in slices. */
enum { SLICES = 2, AREAS };
static const char *const area_names[AREAS] = {"ping", "pong", "slices"};

/* The sizes of a rewrite's tensors, in terms of the whole's open dimensions. */
typedef struct {
  const pg_rewrite *rewrite;
  const pg_expr *input[PG_MAX_STAGES][PG_DIMENSIONS]; /* Of each stage. */
  const pg_expr *area[AREAS];                         /* In elements, rounded up to stay aligned. */
} tensors;

/* The height that the second stage takes is h2. */
static void follow_stage(pg_arena *arena, size_t index, tensors *t) {
  const pg_pool *pool = t->rewrite->stages.items[index].pool;
  const pg_expr **result = t->input[index + 1];
  memcpy(result, t->input[index], sizeof t->input[index]);
  for (int i = 0; i < PG_AXES; i++) {
    const pg_axis axis =
        pg_lay_out_axis(arena, pool, i, result[PG_H + i], pg_constant(arena, pool->ceil), NULL);
    if (axis.output->symbol && axis.output->symbol != axis.input->symbol)
      axis.output->symbol->hint =
          pg_format(arena, "%s%zu", pg_dimension_names[PG_H + i], index + 2);
    result[PG_H + i] = axis.output;
  }
}

static void make_room(pg_arena *arena, const pg_expr **area, const pg_expr *elements) {
  *area = *area ? pg_binary(arena, PG_MAXIMUM, *area, elements) : elements;
}

static tensors tensors_of(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment) {
  const pg_pool *whole = rewrite->whole->pool;
  tensors t = {.rewrite = rewrite};
  memcpy(t.input[0], rewrite->whole->dimension, sizeof t.input[0]);
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_split *split = rewrite->stages.items[i].split;
    if (split && split->staged) {
      const int64_t bytes = pg_split_entry(arena, split, alignment).scratch_bytes;
      make_room(arena, &t.area[SLICES], pg_constant(arena, bytes / pg_types[whole->dtype].bytes));
    }
    if (i + 1 == rewrite->stages.count) break;
    follow_stage(arena, i, &t);
    const pg_expr *elements = pg_constant(arena, 1);
    for (int d = 0; d < PG_DIMENSIONS; d++)
      elements = pg_binary(arena, PG_MULTIPLY, elements, t.input[i + 1][d]);
    make_room(arena, &t.area[i % SLICES], elements);
  }
  for (int area = 0; area < AREAS; area++) {
    if (!t.area[area]) continue;
    t.area[area] = pg_define(arena, pg_format(arena, "%s_size", area_names[area]),
                             pg_aligned_elements(arena, whole, t.area[area], alignment));
  }
  return t;
}

/* Returns ", n, h2" for the dimensions that a stage leaves open, and declares them. */
static const char *open_arguments(pg_sizes *sizes, const tensors *t, size_t index) {
  const pg_stage *stage = &t->rewrite->stages.items[index];
  pg_text list = pg_text_new(sizes->out->arena);
  for (int position = 0; position < pg_dimension_count(stage->pool); position++) {
    const pg_dimension d = pg_dimension_at(stage->pool, position);
    if (stage->pool->shape[d] != PG_OPEN) continue;
    pg_appendf(&list, ", %s%s", stage->is_pad ? "" : "(size_t)",
               pg_declared_text(sizes, t->input[index][d]));
  }
  return list.data;
}

/* No size overflows: a stage accepts no tensor beyond half of what a pointer can span. */
static void print_sizing(pg_text *out, const tensors *t) {
  const pg_rewrite *rewrite = t->rewrite;
  pg_sizes sizes = {out, rewrite->whole, NULL, {0}};
  pg_print_shape_checks(&sizes, 0);
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_stage *stage = &rewrite->stages.items[i];
    if (stage->is_pad) continue;
    pg_append_code(out, 1, "if (!%s_is_supported(%s)) return 0;", stage->pool->name,
                   pg_without_comma(open_arguments(&sizes, t, i)));
  }
  pg_text sum = pg_text_new(out->arena);
  for (int area = 0; area < AREAS; area++) {
    if (!t->area[area]) continue;
    pg_append_item(&sum, " + ",
                   pg_format(out->arena, "(size_t)%s * sizeof(%s)",
                             pg_declared_text(&sizes, t->area[area]),
                             pg_types[rewrite->whole->pool->dtype].c_name));
  }
  pg_append_code(out, 1, "return %s;", sum.data);
}

/* Returns where the last area ends. */
static const pg_expr *print_areas(pg_sizes *sizes, const tensors *t) {
  pg_arena *arena = sizes->out->arena;
  const char *element = pg_types[sizes->geometry->pool->dtype].c_name;
  const pg_expr *offset = pg_constant(arena, 0);
  for (int area = 0; area < AREAS; area++) {
    if (!t->area[area]) continue;
    pg_declare_sizes(sizes, offset);
    pg_append_code(sizes->out, 1, "%s *%s = %s;", element, area_names[area],
                   pg_offset_text(arena, pg_format(arena, "(%s *)scratch", element), offset));
    offset = pg_add(arena, offset, t->area[area]);
  }
  return offset;
}

pg_scratch_entry pg_stages_entry(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment) {
  const pg_pool *whole = rewrite->whole->pool;
  const tensors t = tensors_of(arena, rewrite, alignment);
  pg_scratch_entry entry = pg_scratch_entry_new(arena, whole);
  pg_sizes sizes = {&entry.body, rewrite->whole, NULL, {0}};
  pg_print_dimensions(&entry.body, whole);
  const pg_expr *end = print_areas(&sizes, &t);
  if (pg_pool_is_fixed(whole)) {
    entry.scratch_bytes = end->value * pg_types[whole->dtype].bytes;
  } else {
    print_sizing(&entry.sizing, &t);
  }
  const char *from = "in";
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_stage *stage = &rewrite->stages.items[i];
    const char *to = i + 1 < rewrite->stages.count ? area_names[i % SLICES] : "out";
    const char *more = !stage->split          ? open_arguments(&sizes, &t, i)
                       : stage->split->staged ? ", slices"
                                              : ", NULL";
    pg_append_code(&entry.body, 1, "%s(%s, %s%s);", stage->pool->name, from, to, more);
    from = to;
    if (!stage->is_pad) continue;
    pg_print_pad_stage(&entry.helpers, stage);
    PG_PUSH(arena, entry.names, stage->pool->name);
  }
  return entry;
}
