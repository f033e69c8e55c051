#include "spec/axis.h"

#include <shape_rules.h>

#include "base/integers.h"
#include "base/limits.h"

const pg_axis_words pg_axis_names[PG_AXES] = {
    {"oh", "kh", "sh", "dh", "eh", "pt", "pb", "clipped_h", "gapless_h", "binned_h"},
    {"ow", "kw", "sw", "dw", "ew", "pl", "pr", "clipped_w", "gapless_w", "binned_w"},
    {"od", "kd", "sd", "dd", "ed", "pf", "pk", "clipped_d", "gapless_d", "binned_d"},
};

/* General kernels are compared on this window. */
static const pg_window typical = {3, 2, 1, 1, 1};

const pg_expr *pg_argument(pg_arena *arena, pg_arguments *arguments, const char *name, int64_t low,
                           int64_t high, int64_t sample) {
  const pg_expr *value = pg_unknown(arena, name, low, high);
  value->symbol->sample = sample;
  PG_PUSH(arena, *arguments, value->symbol);
  return value;
}

/* Names `value`, and narrows its range to what a valid shape can give. */
static const pg_expr *define_within(pg_arena *arena, const char *name, const pg_expr *value,
                                    int64_t low, int64_t high) {
  if (value->kind == PG_CONSTANT || value->kind == PG_SYMBOL) return value;
  if (low == high) return pg_constant(arena, low);
  const pg_expr *named =
      pg_unknown(arena, name, pg_greater(value->low, low), pg_lesser(value->high, high));
  named->symbol->definition = value;
  return named;
}

/* Returns how far the last of `count` steps is from the first. */
static const pg_expr *last_step(pg_arena *arena, const pg_expr *count, const pg_expr *step) {
  return pg_binary(arena, PG_MULTIPLY, pg_affine(arena, count, 1, -1), step);
}

/* This and the next count the padding before the input. */
static const pg_expr *last_end(pg_arena *arena, const pg_axis *axis) {
  return pg_add(arena, last_step(arena, axis->output, axis->stride), axis->extent);
}

static const pg_expr *input_end(pg_arena *arena, const pg_axis *axis) {
  return pg_add(arena, axis->input, axis->pad_before);
}

/* Returns how far a window may reach beyond the input. */
static const pg_expr *reach_after(pg_arena *arena, const pg_axis *axis, const pg_expr *ceil) {
  return pg_add(arena, axis->pad_after, last_step(arena, axis->stride, ceil));
}

static void lay_out_same(pg_arena *arena, const pg_pool *pool, int index, pg_axis *axis) {
  const int64_t stride = axis->stride->value;
  const int64_t extent = axis->extent->value;
  const pg_expr *outputs =
      pg_with_constant(arena, PG_DIVIDE, pg_affine(arena, axis->input, 1, stride - 1), stride);
  axis->output = pg_define(arena, pg_axis_names[index].output, outputs);

  const pg_expr *total = pg_with_constant(
      arena, PG_MAXIMUM, pg_subtract(arena, last_end(arena, axis), axis->input), 0);
  const int64_t least = extent > stride ? extent - stride : 0;
  for (int after = 0; after < 2; after++) {
    const int64_t odd = after == (pool->padding == PG_PAD_SAME);
    *(after ? &axis->pad_after : &axis->pad_before) = define_within(
        arena, after ? pg_axis_names[index].pad_after : pg_axis_names[index].pad_before,
        pg_with_constant(arena, PG_DIVIDE, pg_affine(arena, total, 1, odd), 2), (least + odd) / 2,
        (extent - 1 + odd) / 2);
  }
}

static void count_outputs(pg_arena *arena, const pg_expr *ceil, int index, pg_axis *axis) {
  const pg_expr *end = input_end(arena, axis), *reach = reach_after(arena, axis, ceil);
  const pg_expr *slack = pg_subtract(arena, pg_add(arena, end, reach), axis->extent);
  const pg_expr *outputs = pg_affine(arena, pg_binary(arena, PG_DIVIDE, slack, axis->stride), 1, 1);
  if (!pg_is(pg_binary(arena, PG_AT_LEAST, reach, axis->extent), 0)) {
    const pg_expr *starts_outside =
        pg_binary(arena, PG_AT_LEAST, last_step(arena, outputs, axis->stride), end);
    outputs = pg_subtract(arena, outputs, pg_binary(arena, PG_AND, ceil, starts_outside));
  }
  axis->output = define_within(arena, pg_axis_names[index].output, outputs, 1, INT64_MAX);
}

static void copy_window(pg_arena *arena, const pg_window *window, pg_axis *axis) {
  axis->size = pg_constant(arena, window->size);
  axis->stride = pg_constant(arena, window->stride);
  axis->dilation = pg_constant(arena, window->dilation);
  axis->pad_before = pg_constant(arena, window->pad_before);
  axis->pad_after = pg_constant(arena, window->pad_after);
}

/* The ranges are those of a valid poolgen_problem. */
static void ask_for_problem(pg_arena *arena, const pg_axis_words *names, pg_arguments *list,
                            pg_axis *axis) {
  axis->size = pg_argument(arena, list, names->size, 1, PG_MAX_DIMENSION, typical.size);
  axis->stride = pg_argument(arena, list, names->stride, 1, PG_MAX_WINDOW, typical.stride);
  axis->dilation = pg_argument(arena, list, names->dilation, 1, PG_MAX_DILATION, typical.dilation);
  axis->pad_before =
      pg_argument(arena, list, names->pad_before, 0, PG_MAX_WINDOW, typical.pad_before);
  axis->pad_after = pg_argument(arena, list, names->pad_after, 0, PG_MAX_WINDOW, typical.pad_after);
}

/* Stride and pad may have either sign. The caller sees to it that no window is empty. */
static void ask_for_window(pg_arena *arena, const pg_axis_words *names, pg_arguments *list,
                           pg_axis *axis) {
  axis->size = pg_argument(arena, list, names->size, 1, INT32_MAX, typical.size);
  axis->stride = pg_argument(arena, list, names->stride, INT32_MIN, INT32_MAX, typical.stride);
  axis->pad_before =
      pg_argument(arena, list, names->pad_before, INT32_MIN, INT32_MAX, typical.pad_before);
  axis->output = pg_argument(arena, list, names->output, 1, INT32_MAX, 1);
  axis->extent = axis->size;
  axis->pad_after = pg_with_constant(
      arena, PG_MAXIMUM, pg_subtract(arena, last_end(arena, axis), input_end(arena, axis)), 0);
}

pg_axis pg_whole_axis(pg_arena *arena, const pg_expr *input) {
  const pg_expr *zero = pg_constant(arena, 0), *one = pg_constant(arena, 1);
  return (pg_axis){input, one, input, one, one, input, zero, zero, zero, zero, false};
}

/* A bin is the quotient long, plus what it takes of the remainder at either end. One whose
 * remainder divides the outputs never takes from both. */
static void lay_out_bins(pg_arena *arena, const char *size_name, int64_t outputs, pg_axis *axis) {
  const pg_expr *quotient = pg_with_constant(arena, PG_DIVIDE, axis->input, outputs);
  const pg_expr *rest = pg_with_constant(arena, PG_REMAINDER, axis->input, outputs);
  const pg_expr *uneven = pg_binary(arena, PG_REMAINDER, pg_constant(arena, outputs),
                                    pg_with_constant(arena, PG_MAXIMUM, rest, 1));
  const pg_expr *ends = pg_affine(arena, pg_with_constant(arena, PG_MINIMUM, uneven, 1), 1, 1);
  const pg_expr *longest = pg_add(arena, quotient, pg_binary(arena, PG_MINIMUM, rest, ends));
  axis->output = pg_constant(arena, outputs);
  axis->size = axis->extent = define_within(arena, size_name, longest, 1, PG_MAX_DIMENSION);
  if (quotient->low > 0) axis->stride = quotient;
  /* With a remainder of 0 or 1, they are all alike and evenly spaced. */
  axis->is_binned = quotient->low == 0 || rest->high > 1;
}

pg_axis pg_lay_out_axis(pg_arena *arena, const pg_pool *pool, int index, const pg_expr *input,
                        const pg_expr *ceil, pg_arguments *arguments) {
  const pg_axis_words *names = &pg_axis_names[index];
  pg_axis axis = pg_whole_axis(arena, input);
  if (pool->global || !pg_has_axis(pool, index)) return axis;
  if (pool->adaptive) {
    if (pool->bins[index] > 1) lay_out_bins(arena, names->size, pool->bins[index], &axis);
    return axis;
  }

  switch (pool->generality) {
  case PG_SPECIFIC: copy_window(arena, &pool->window[index], &axis); break;
  case PG_ANY_WINDOW: ask_for_window(arena, names, arguments, &axis); break;
  case PG_ANY_PROBLEM: ask_for_problem(arena, names, arguments, &axis); break;
  }
  const pg_expr *extent = pg_affine(arena, last_step(arena, axis.size, axis.dilation), 1, 1);
  axis.extent = define_within(arena, names->extent, extent, 1, PG_MAX_DIMENSION);
  if (pool->padding != PG_PAD_EXPLICIT) {
    lay_out_same(arena, pool, index, &axis);
  } else if (pool->generality != PG_ANY_WINDOW) {
    count_outputs(arena, ceil, index, &axis);
  }

  axis.clips_before = pg_with_constant(arena, PG_GREATER, axis.pad_before, 0);
  if (!pg_is(reach_after(arena, &axis, ceil), 0)) {
    axis.clips_after =
        pg_binary(arena, PG_GREATER, last_end(arena, &axis), input_end(arena, &axis));
  }
  return axis;
}

static bool steps_over(const pg_axis *axis, int64_t length) {
  if (axis->input->symbol) axis->input->symbol->sample = length;
  return poolgen_steps_over(length, pg_evaluate(axis->output), axis->stride->value,
                            axis->dilation->value, pg_evaluate(axis->pad_before));
}

/* For an open input, the condition lists the runs of lengths to avoid. */
const pg_expr *pg_gapless(pg_arena *arena, const pg_axis *axis) {
  const pg_expr *input = axis->input;
  if (pg_is_known(input)) return pg_constant(arena, !steps_over(axis, input->value));
  const pg_expr *safe = pg_constant(arena, 1);
  for (int64_t length = 1; length < axis->dilation->value; length++) {
    if (!steps_over(axis, length)) continue;
    const pg_expr *shorter = pg_with_constant(arena, PG_LESS, input, length);
    while (steps_over(axis, length + 1)) length++;
    const pg_expr *longer = pg_with_constant(arena, PG_GREATER, input, length);
    safe = pg_binary(arena, PG_AND, safe, pg_binary(arena, PG_OR, shorter, longer));
  }
  return safe;
}

void pg_sample_axis(const pg_axis *axis, int64_t length) {
  if (!axis->input->symbol) return;
  if (pg_is_known(axis->extent)) {
    const int64_t least = axis->extent->value - axis->pad_before->low - axis->pad_after->low;
    if (length < least) length = least;
  }
  axis->input->symbol->sample = length;
  /* Only an output size that the caller gives has a sample of its own. */
  if (axis->output->symbol && !axis->output->symbol->definition && axis->output != axis->input) {
    axis->output->symbol->sample = pg_divided_up(length, typical.stride);
  }
}
