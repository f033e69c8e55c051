#include "spec/pool.h"

#include <inttypes.h>

#include "base/text.h"

const char *const pg_op_names[] = {"max", "avg", NULL};
const char *const pg_layout_names[] = {"nchw", "nhwc", NULL};
const char *const pg_padding_names[] = {"same", "same-lower", "valid", NULL};
const char *const pg_divisor_names[] = {"valid", "padded", "kernel", NULL};
const char *const pg_unroll_names[] = {"auto", "window", "full", NULL};
const char *const pg_type_names[] = {"f32", "i8", "u8", "i16", "i32", "i64", NULL};
const char *const pg_dtype_names[] = {"f32", "i8", "u8", NULL};
const char *const pg_dimension_names[] = {"n", "c", "h", "w", NULL};

const pg_type_facts pg_types[PG_TYPE_COUNT] = {
    [PG_F32] = {"float", 4, true, 0, 0},
    [PG_I8] = {"int8_t", 1, false, INT8_MIN, INT8_MAX},
    [PG_U8] = {"uint8_t", 1, false, 0, UINT8_MAX},
    [PG_I16] = {"int16_t", 2, false, INT16_MIN, INT16_MAX},
    [PG_I32] = {"int32_t", 4, false, INT32_MIN, INT32_MAX},
    [PG_I64] = {"int64_t", 8, false, INT64_MIN, INT64_MAX},
};

pg_dimension pg_dimension_at(pg_layout layout, int position) {
  static const pg_dimension channels_last[] = {PG_N, PG_H, PG_W, PG_C};
  return layout == PG_NHWC ? channels_last[position] : (pg_dimension)position;
}

bool pg_pool_is_fixed(const pg_pool *pool) {
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    if (pool->shape[i] == PG_OPEN) return false;
  }
  return true;
}

const char *pg_shape_text(pg_arena *arena, const pg_pool *pool) {
  pg_text text = pg_text_new(arena);
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    const int64_t size = pool->shape[pg_dimension_at(pool->layout, i)];
    pg_append_item(&text, "x", size == PG_OPEN ? "?" : pg_format(arena, "%" PRId64, size));
  }
  return text.data;
}

static void append_window(pg_text *text, const pg_pool *pool) {
  const pg_window *y = &pool->window[0], *x = &pool->window[1];
  pg_appendf(text, " --k %" PRId64 "x%" PRId64, y->size, x->size);
  pg_appendf(text, " --s %" PRId64 "x%" PRId64, y->stride, x->stride);
  if (y->dilation != 1 || x->dilation != 1) {
    pg_appendf(text, " --dilation %" PRId64 "x%" PRId64, y->dilation, x->dilation);
  }
  if (pool->padding != PG_PAD_EXPLICIT) {
    pg_appendf(text, " --pad %s", pg_padding_names[pool->padding]);
  } else if (y->pad_before || x->pad_before || y->pad_after || x->pad_after) {
    pg_appendf(text, " --pad %" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, y->pad_before,
               x->pad_before, y->pad_after, x->pad_after);
  }
  if (pool->ceil) pg_append(text, " --ceil");
}

const char *pg_pool_flags(pg_arena *arena, const pg_pool *pool) {
  pg_text text = pg_text_new(arena);
  pg_appendf(&text, "--op %s", pg_op_names[pool->op]);
  if (pool->global) {
    pg_append(&text, " --global");
  } else {
    append_window(&text, pool);
  }
  if (pool->divisor == PG_BY_NUMBER) {
    pg_appendf(&text, " --divisor %" PRId64, pool->divisor_number);
  } else if (pool->op == PG_AVG) {
    pg_appendf(&text, " --divisor %s", pg_divisor_names[pool->divisor]);
  }
  if (pool->clamped) {
    pg_appendf(&text, " --clamp %s,%s", pg_float_text(arena, pool->clamp_low),
               pg_float_text(arena, pool->clamp_high));
  }
  pg_appendf(&text, " --dtype %s --layout %s --shape %s", pg_type_names[pool->dtype],
             pg_layout_names[pool->layout], pg_shell_word(arena, pg_shape_text(arena, pool)));
  if (pool->row_pitch[0]) {
    pg_appendf(&text, " --row-pitch %" PRId64 ",%" PRId64, pool->row_pitch[0], pool->row_pitch[1]);
  }
  if (pool->unroll != PG_UNROLL_AUTO) {
    pg_appendf(&text, " --unroll %s", pg_unroll_names[pool->unroll]);
  }
  if (pool->in_parts) pg_append(&text, " --parts");
  if (pool->max_code) pg_appendf(&text, " --max-code %" PRId64, pool->max_code);
  if (pool->kernel_filter) {
    pg_appendf(&text, " --kernel %s", pg_shell_word(arena, pool->kernel_filter));
  }
  pg_appendf(&text, " --name %s", pool->name);
  return text.data;
}
