#include "spec/scratch.h"

#include <string.h>

#include "base/integers.h"

const char *const pg_area_names[PG_AREAS] = {"ping", "pong", "slices"};

static const pg_expr *aligned(pg_arena *arena, const pg_pool *pool, const pg_expr *elements,
                              int64_t alignment) {
  const int64_t unit = pg_divided_up(alignment, pg_types[pool->dtype].bytes);
  const pg_expr *units =
      pg_with_constant(arena, PG_DIVIDE, pg_affine(arena, elements, 1, unit - 1), unit);
  return pg_affine(arena, units, unit, 0);
}

int64_t pg_staging_size(pg_arena *arena, const pg_split *split, int tensor, int64_t alignment) {
  int64_t most = 0;
  PG_EACH(slices, split->groups) most = pg_greater(most, pg_box_elements(&slices->boxes[tensor]));
  return aligned(arena, split->whole, pg_constant(arena, most), alignment)->value;
}

/* The height that the second stage takes is h2. */
static void follow_stage(pg_arena *arena, size_t index, pg_scratch *s) {
  const pg_pool *pool = s->rewrite->stages.items[index].pool;
  const pg_expr **result = s->input[index + 1];
  memcpy(result, s->input[index], sizeof s->input[index]);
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

pg_scratch pg_lay_out_scratch(pg_arena *arena, const pg_rewrite *rewrite, int64_t alignment) {
  const pg_pool *whole = rewrite->whole->pool;
  pg_scratch s = {.rewrite = rewrite};
  memcpy(s.input[0], rewrite->whole->dimension, sizeof s.input[0]);
  for (size_t i = 0; i < rewrite->stages.count; i++) {
    const pg_split *split = rewrite->stages.items[i].split;
    if (split && split->staged) {
      const pg_expr *input = pg_constant(arena, pg_staging_size(arena, split, PG_INPUT, alignment));
      make_room(arena, &s.area[PG_STAGING],
                pg_affine(arena, input, 1, pg_staging_size(arena, split, PG_OUTPUT, alignment)));
    }
    if (i + 1 == rewrite->stages.count) break;
    follow_stage(arena, i, &s);
    const pg_expr *elements = pg_constant(arena, 1);
    for (int d = 0; d < PG_DIMENSIONS; d++)
      elements = pg_binary(arena, PG_MULTIPLY, elements, s.input[i + 1][d]);
    make_room(arena, &s.area[i % PG_STAGING], elements);
  }
  const pg_expr *total = pg_constant(arena, 0);
  for (int area = 0; area < PG_AREAS; area++) {
    if (!s.area[area]) continue;
    s.area[area] = pg_define(arena, pg_format(arena, "%s_size", pg_area_names[area]),
                             aligned(arena, whole, s.area[area], alignment));
    total = pg_add(arena, total, s.area[area]);
  }
  s.least_bytes = pg_affine(arena, total, pg_types[whole->dtype].bytes, 0)->low;
  return s;
}
