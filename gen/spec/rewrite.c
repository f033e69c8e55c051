#include "spec/rewrite.h"

#include <inttypes.h>

#include "base/text.h"

bool pg_is_direct(const pg_rewrite *rewrite) {
  return rewrite->stages.count == 1 && !rewrite->stages.items->split;
}

const char *pg_exactness(const pg_rewrite *rewrite) {
  return rewrite->reassociates ? "reassociating" : "bit-exact";
}

const char *pg_pieces_text(pg_arena *arena, const pg_rewrite *rewrite) {
  const size_t stages = rewrite->stages.count;
  int64_t slices = 0;
  PG_EACH(stage, rewrite->stages) slices += stage->split ? pg_total_slices(stage->split) : 0;
  pg_text text = pg_text_new(arena);
  if (stages > 1 || !slices) pg_appendf(&text, "%zu stage%s", stages, stages > 1 ? "s" : "");
  if (slices) pg_append_item(&text, ", with ", pg_format(arena, "%" PRId64 " slices", slices));
  return text.data;
}

const char *pg_stage_text(pg_arena *arena, const pg_stage *stage) {
  const pg_pool *pool = stage->pool;
  if (!stage->is_pad) return pg_pool_flags(arena, pool);
  pg_text before = pg_text_new(arena), after = pg_text_new(arena);
  for (int i = 0; i < pool->rank; i++) {
    const pg_window *window = &pool->window[pg_axis_at(pool, i)];
    pg_append_item(&before, ",", pg_format(arena, "%" PRId64, window->pad_before));
    pg_append_item(&after, ",", pg_format(arena, "%" PRId64, window->pad_after));
  }
  return pg_format(arena, "pad by %s,%s with the value %" PRId64, before.data, after.data,
                   pg_pad_value(stage));
}

pg_pool pg_result_of(const pg_geometry *geometry) {
  pg_pool result = *geometry->pool;
  for (int i = 0; i < PG_AXES; i++) {
    const pg_expr *output = geometry->axis[i].output;
    result.shape[PG_H + i] = pg_is_known(output) ? output->value : PG_OPEN;
  }
  return result;
}

pg_pool pg_stage_result(const pg_stage *stage) {
  if (!stage->is_pad) return pg_result_of(stage->geometry);
  pg_pool result = *stage->pool;
  for (int i = 0; i < PG_AXES; i++) {
    if (result.shape[PG_H + i] == PG_OPEN) continue;
    result.shape[PG_H + i] += result.window[i].pad_before + result.window[i].pad_after;
  }
  return result;
}
