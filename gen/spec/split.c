#include "spec/split.h"

#include <inttypes.h>

#include "base/text.h"

void pg_name_slices(pg_arena *arena, const pg_split *split) {
  for (size_t i = 0; i < split->groups.count; i++)
    split->groups.items[i].pool.name = pg_format(arena, "%s_part%zu", split->whole->name, i + 1);
}

int64_t pg_box_elements(const pg_boxes *boxes) {
  int64_t elements = 1;
  for (int d = 0; d < PG_DIMENSIONS; d++) elements *= boxes->size[d];
  return elements;
}

int64_t pg_slice_count(const pg_slices *slices) {
  int64_t count = 1;
  for (int i = 0; i < PG_DIMENSIONS; i++) count *= slices->repeats[i];
  return count;
}

int64_t pg_total_slices(const pg_split *split) {
  int64_t count = 0;
  PG_EACH(slices, split->groups) count += pg_slice_count(slices);
  return count;
}

void pg_slice_corner(const pg_slices *slices, int64_t slice, int tensor, int64_t *corner) {
  const pg_boxes *boxes = &slices->boxes[tensor];
  for (int position = pg_dimension_count(&slices->pool); position-- > 0;) {
    const pg_dimension d = pg_dimension_at(&slices->pool, position);
    corner[d] = boxes->first[d] + slice % slices->repeats[d] * boxes->step[d];
    slice /= slices->repeats[d];
  }
}

const char *pg_dimensions_text(pg_arena *arena, const pg_pool *pool, const int64_t *numbers,
                               const char *separator) {
  pg_text text = pg_text_new(arena);
  for (int i = 0; i < pg_dimension_count(pool); i++) {
    pg_append_item(&text, separator,
                   pg_format(arena, "%" PRId64, numbers[pg_dimension_at(pool, i)]));
  }
  return text.data;
}
