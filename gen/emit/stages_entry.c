#include "emit/stages_entry.h"

#include <inttypes.h>

#include "spec/expr_print.h"

/* Stages write to two areas in turn. A third is the scratch of those that run in slices. */
enum { SLICES = 2, AREAS };
static const char *const area_names[AREAS] = {"ping", "pong", "slices"};

static int64_t inner_size(const pg_pool *pool) {
  return pool->layout == PG_NHWC ? pool->shape[PG_C] : 1;
}

static int64_t element_count(const pg_pool *pool) {
  int64_t count = 1;
  for (int d = 0; d < PG_DIMENSIONS; d++) count *= pool->shape[d];
  return count;
}

static void print_pad_stage(pg_text *out, const pg_stage *stage) {
  enum { LEVELS = 4 };
  pg_arena *arena = out->arena;
  const pg_pool *pool = stage->pool, result = pg_stage_result(stage);
  const int64_t inner = inner_size(pool);
  const int64_t row = pool->shape[PG_W] * inner;
  const struct {
    const char *name;
    int64_t count, in_length, out_length, before;
  } levels[LEVELS] = {{"plane", pool->shape[PG_N] * pool->shape[PG_C] / inner, 0, 0, 0},
                      {"z", pool->shape[PG_D], pool->shape[PG_D], result.shape[PG_D],
                       pool->window[PG_Z].pad_before},
                      {"y", pool->shape[PG_H], pool->shape[PG_H], result.shape[PG_H],
                       pool->window[PG_Y].pad_before},
                      {"i", row, pool->row_pitch[0] ? pool->row_pitch[0] : row,
                       result.shape[PG_W] * inner, pool->window[PG_X].pad_before * inner}};
  const char *element = pg_types[pool->dtype].c_name;
  pg_appendf(out, "\n/* Pads %s to %s with real zeros. */\n", pg_shape_text(arena, pool),
             pg_shape_text(arena, &result));
  pg_append_code(out, 0, "static void %s(const %s *in, %s *out) {", pool->name, element, element);
  pg_append_code(out, 1, "for (ptrdiff_t i = 0; i < %" PRId64 "; i++) out[i] = %" PRId64 ";",
                 element_count(&result), pg_pad_value(stage));
  const pg_expr *from = pg_constant(arena, 0), *to = from;
  int depth = 1;
  for (int i = 0; i < LEVELS; i++) {
    const char *name = levels[i].name;
    from = pg_affine(arena, from, levels[i].in_length, 0);
    to = pg_affine(arena, to, levels[i].out_length, levels[i].before);
    if (levels[i].count == 1) continue;
    pg_append_code(out, depth++, "for (ptrdiff_t %s = 0; %s < %" PRId64 "; %s++) {", name, name,
                   levels[i].count, name);
    const pg_expr *index = pg_unknown(arena, name, 0, levels[i].count - 1);
    from = pg_add(arena, from, index);
    to = pg_add(arena, to, index);
  }
  pg_append_code(out, depth, "out[%s] = in[%s];", pg_expr_text(arena, to),
                 pg_expr_text(arena, from));
  while (depth--) pg_append_code(out, depth, "}");
}

/* Sets their sizes in elements, rounded up to stay aligned. */
static void size_areas(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment,
                       int64_t *sizes) {
  const int64_t element = pg_types[rewrite->whole->dtype].bytes;
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_stage *stage = &rewrite->stages.items[i];
    const pg_pool result = pg_stage_result(stage);
    int64_t needs[AREAS] = {0};
    if (i + 1 < rewrite->stages.count) needs[i % SLICES] = element_count(&result);
    if (stage->split && stage->split->staged)
      needs[SLICES] = pg_split_entry(arena, stage->split, alignment).scratch_bytes / element;
    for (int area = 0; area < AREAS; area++) {
      const int64_t size = pg_aligned_elements(rewrite->whole, needs[area], alignment);
      if (size > sizes[area]) sizes[area] = size;
    }
  }
}

pg_scratch_entry pg_stages_entry(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment) {
  const pg_type_facts *type = &pg_types[rewrite->whole->dtype];
  pg_scratch_entry entry = {rewrite->whole, 0, pg_text_new(arena), pg_text_new(arena), {0}};
  int64_t sizes[AREAS] = {0};
  size_areas(arena, rewrite, alignment, sizes);
  for (int area = 0; area < AREAS; area++) {
    if (!sizes[area]) continue;
    const pg_expr *offset = pg_constant(arena, entry.scratch_bytes / type->bytes);
    pg_append_code(&entry.body, 1, "%s *%s = %s;", type->c_name, area_names[area],
                   pg_offset_text(arena, pg_format(arena, "(%s *)scratch", type->c_name), offset));
    entry.scratch_bytes += sizes[area] * type->bytes;
  }
  const char *from = "in";
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_stage *stage = &rewrite->stages.items[i];
    const char *to = i + 1 < rewrite->stages.count ? area_names[i % SLICES] : "out";
    const char *more = !stage->split ? "" : stage->split->staged ? ", slices" : ", NULL";
    pg_append_code(&entry.body, 1, "%s(%s, %s%s);", stage->pool->name, from, to, more);
    from = to;
    if (!stage->is_pad) continue;
    print_pad_stage(&entry.helpers, stage);
    PG_PUSH(arena, entry.names, stage->pool->name);
  }
  return entry;
}
