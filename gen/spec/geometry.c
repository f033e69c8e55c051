#include "spec/geometry.h"

#include <assert.h>

#include <poolgen.h>

#include "base/limits.h"
#include "base/text.h"
#include "spec/activation.h"
#include "spec/fold_depth.h"
#include "spec/order.h"
#include "spec/validity.h"

/* In order, as each may use those before it. A general kernel gives those that it uses a name. */
static const struct {
  const char *name, *definition;
} derived_fields[] = {
    {"outer", "c * (layout == nchw) + (layout == nhwc)"},
    {"planes", "n * outer"},
    {"inner", "c * (layout == nhwc) + (layout == nchw)"},
    {"in_pixel", "in_pixel_pitch + (in_pixel_pitch == 0) * inner"},
    {"out_pixel", "out_pixel_pitch + (out_pixel_pitch == 0) * inner"},
    {"in_row", "in_pitch + (in_pitch == 0) * w * in_pixel"},
    {"out_row", "out_pitch + (out_pitch == 0) * ow * out_pixel"},
    {"in_layer", "h * in_row"},
    {"out_layer", "oh * out_row"},
    {"dense", "in_row == w * inner && out_row == ow * inner"},
    {"clipped", "clipped_d || clipped_h || clipped_w"},
    {"overhangs",
     "ceil && ((od - 1) * sd + ed > d + pf + pk || (oh - 1) * sh + eh > h + pt + pb || "
     "(ow - 1) * sw + ew > w + pl + pr)"},
    {"binned", "binned_d || binned_h || binned_w"},
    {"deep", "!(known(d * od * kd) && d * od * kd == 1)"},
    {"whole", "!deep && !binned && kw == w && ow == 1 && !clipped && (kh == h && oh == 1 || kh == "
              "sh && eh == kh && oh * kh == h)"},
    {"input_bytes", "(planes * d * h * in_row - (in_pixel - inner)) * element_bytes"},
    {"outputs", "n * c * od * oh * ow"},
    {"output_bytes", "(planes * od * oh * out_row - (out_pixel - inner)) * element_bytes"},
};

static void add_field(pg_arena *arena, pg_geometry *g, const char *name, const pg_expr *value) {
  PG_PUSH(arena, g->scope.fields, ((pg_field){.name = name, .value = value}));
}

/* Returns the number of a word, which is added to the scope if it is new there. No two words share
 * a number, so that `dtype == nhwc` cannot be true by accident. */
static int64_t add_keyword(pg_arena *arena, pg_geometry *g, const char *word) {
  const pg_field *earlier = pg_scope_find(&g->scope, word);
  if (earlier) return earlier->value->value;
  const int64_t number = (int64_t)g->scope.fields.count;
  PG_PUSH(arena, g->scope.fields,
          ((pg_field){word, pg_constant(arena, number), .is_keyword = true}));
  return number;
}

/* If the choice is not known, its words must be new. */
static void add_choice(pg_arena *arena, pg_geometry *g, const char *name, const char *const *words,
                       const pg_expr *chosen) {
  pg_field field = {name, pg_affine(arena, chosen, 1, (int64_t)g->scope.fields.count),
                    .choices = words};
  for (int i = 0; words[i]; i++) {
    const char *word = pg_underscored(arena, words[i]);
    const int64_t number = add_keyword(arena, g, word);
    if (pg_is(chosen, i)) field = (pg_field){name, pg_constant(arena, number), word, false, words};
  }
  PG_PUSH(arena, g->scope.fields, field);
}

static void add_axis_fields(pg_arena *arena, pg_geometry *g, int index) {
  const pg_axis *axis = &g->axis[index];
  add_field(arena, g, pg_axis_names[index].output, axis->output);
  add_field(arena, g, pg_axis_names[index].size, axis->size);
  add_field(arena, g, pg_axis_names[index].stride, axis->stride);
  add_field(arena, g, pg_axis_names[index].dilation, axis->dilation);
  add_field(arena, g, pg_axis_names[index].extent, axis->extent);
  add_field(arena, g, pg_axis_names[index].pad_before, axis->pad_before);
  add_field(arena, g, pg_axis_names[index].pad_after, axis->pad_after);
  add_field(arena, g, pg_axis_names[index].clipped,
            pg_binary(arena, PG_OR, axis->clips_before, axis->clips_after));
  add_field(arena, g, pg_axis_names[index].binned, pg_constant(arena, axis->is_binned));
}

/* A member of poolgen_problem: `fixed`, unless the pool takes any problem. */
static const pg_expr *setting(pg_arena *arena, pg_geometry *g, const char *member, int64_t high,
                              int64_t fixed) {
  if (g->pool->generality != PG_ANY_PROBLEM) return pg_constant(arena, fixed);
  return pg_argument(arena, &g->arguments, member, 0, high, fixed);
}

static void add_divisor_fields(pg_arena *arena, pg_geometry *g) {
  static const char *const rules[] = {"valid", "padded", "kernel", "number", NULL};
  const pg_pool *pool = g->pool;
  const pg_expr *rule = pg_constant(arena, pool->divisor);
  const pg_expr *number = pg_constant(arena, pool->divisor_number);
  if (pool->generality == PG_ANY_PROBLEM && pool->op != PG_MAX) {
    _Static_assert(POOLGEN_DIVISOR_PADDED == -PG_BY_PADDED &&
                       POOLGEN_DIVISOR_KERNEL == -PG_BY_KERNEL,
                   "a problem's divisor is a number, or a rule negated");
    const pg_expr *given = pg_argument(arena, &g->arguments, "divisor", POOLGEN_DIVISOR_KERNEL,
                                       PG_MAX_DIVISOR, POOLGEN_DIVISOR_VALID);
    number = pg_define(arena, "divisor_number", pg_with_constant(arena, PG_MAXIMUM, given, 0));
    rule = pg_subtract(
        arena, pg_affine(arena, pg_with_constant(arena, PG_GREATER, given, 0), PG_BY_NUMBER, 0),
        pg_with_constant(arena, PG_MINIMUM, given, 0));
    rule = pg_define(arena, "divisor_rule", rule);
  }
  add_choice(arena, g, "divisor", rules, rule);
  add_field(arena, g, "divisor_number", number);
  add_field(
      arena, g, "counts_pads",
      pg_define(arena, "counts_pads", pg_with_constant(arena, PG_UNEQUAL, rule, PG_BY_VALID)));
  add_field(arena, g, "counts_all",
            pg_define(arena, "counts_all", pg_with_constant(arena, PG_EQUAL, rule, PG_BY_KERNEL)));
}

static void add_arithmetic_fields(pg_arena *arena, pg_geometry *g) {
  const pg_pool *pool = g->pool;
  add_choice(arena, g, "l2_form", pg_l2_names, pg_constant(arena, pool->l2));
  add_choice(arena, g, "nan", pg_nan_names, pg_constant(arena, pool->nan));
  add_choice(arena, g, "rounding", pg_rounding_names, pg_constant(arena, pool->rounding));
  add_choice(arena, g, "indices", pg_indices_names, pg_constant(arena, pool->indices));
  add_field(arena, g, "requantises", pg_constant(arena, pg_requantises(pool)));
  add_field(arena, g, "zero_in", pg_constant(arena, pool->quant_in.zero_point));
  add_field(arena, g, "zero_out", pg_constant(arena, pool->quant_out.zero_point));
  add_field(arena, g, "ordered", pg_constant(arena, pg_is_ordered(g)));
}

static const pg_expr *most_taps(pg_arena *arena, pg_geometry *g) {
  const pg_expr *area = pg_binary(arena, PG_MULTIPLY, g->axis[PG_Y].size, g->axis[PG_X].size);
  if (g->pool->generality != PG_ANY_WINDOW)
    return pg_binary(arena, PG_MULTIPLY, g->axis[PG_Z].size, area);
  return pg_argument(arena, &g->arguments, "taps", 1, pg_most_summed_taps(g->pool->dtype),
                     pg_evaluate(area));
}

/* How the pool was asked for, which matters to an interface that takes only some forms. */
static void add_form_fields(pg_arena *arena, pg_geometry *g) {
  static const char *const paddings[] = {"same", "same-lower", "explicit", NULL};
  const pg_pool *pool = g->pool;
  add_field(arena, g, "global", pg_constant(arena, pool->global));
  add_choice(arena, g, "padding", paddings, pg_constant(arena, pool->padding));
  add_choice(arena, g, "activation", pg_activation_names,
             pg_constant(arena, pg_activation_of(pool)));
  if (!pool->generality) return;
  /* A clamp that comes at run time can be any. */
  const int64_t none = pg_field_of(g, "none")->value, other = pg_field_of(g, "other")->value;
  g->scope.fields.items[g->scope.fields.count - 1] =
      (pg_field){.name = "activation",
                 .value = pg_affine(arena, pg_field_of(g, "clamped"), other - none, none)};
}

static void add_pool_fields(pg_arena *arena, pg_geometry *g) {
  const pg_pool *pool = g->pool;
  add_choice(arena, g, "op", pg_op_names, pg_constant(arena, pool->op));
  add_choice(arena, g, "dtype", pg_type_names, pg_constant(arena, pool->dtype));
  add_choice(arena, g, "layout", pg_layout_names, pg_constant(arena, pool->layout));
  add_choice(arena, g, "unroll", pg_unroll_names, pg_constant(arena, pool->unroll));
  add_divisor_fields(arena, g);
  add_arithmetic_fields(arena, g);
  add_field(arena, g, "rank", pg_constant(arena, pool->rank));
  add_field(arena, g, "adaptive", pg_constant(arena, pool->adaptive));
  add_field(arena, g, "taps", most_taps(arena, g));
  add_field(arena, g, "in_pitch",
            setting(arena, g, "in_pitch", PG_MAX_DIMENSION, pool->row_pitch[0]));
  add_field(arena, g, "out_pitch",
            setting(arena, g, "out_pitch", PG_MAX_DIMENSION, pool->row_pitch[1]));
  add_field(arena, g, "in_pixel_pitch", pg_constant(arena, pool->pixel_pitch[0]));
  add_field(arena, g, "out_pixel_pitch", pg_constant(arena, pool->pixel_pitch[1]));
  add_field(arena, g, "clamped", setting(arena, g, "clamped", 1, pool->clamped));
  if (pool->generality) {
    g->clamp_low = pg_argument(arena, &g->arguments, "clamp_low", INT32_MIN, INT32_MAX, 0);
    g->clamp_high = pg_argument(arena, &g->arguments, "clamp_high", INT32_MIN, INT32_MAX, 0);
  }
  add_form_fields(arena, g);
  add_field(arena, g, "element_bytes", pg_constant(arena, pg_types[pool->dtype].bytes));

  /* A fixed kernel cannot refuse a call, so its size is judged now, for 64-bit pointers. */
  const pg_expr *span = pg_pool_is_fixed(pool)
                            ? pg_constant(arena, INT64_MAX)
                            : pg_unknown(arena, "PTRDIFF_MAX", INT32_MAX, INT64_MAX);
  const pg_expr *max_bytes = pg_with_constant(arena, PG_DIVIDE, span, 2);
  add_field(arena, g, "max_bytes", max_bytes);
}

static void add_derived_fields(pg_arena *arena, pg_geometry *g) {
  for (size_t i = 0; i < PG_COUNT(derived_fields); i++) {
    const pg_expr *value = pg_fold(arena, derived_fields[i].definition, &g->scope);
    if (g->pool->generality) value = pg_define(arena, derived_fields[i].name, value);
    add_field(arena, g, derived_fields[i].name, value);
  }
}

/* Returns a copy whose axes may be changed, before `restated` gives it their fields. */
static pg_geometry *copy_of(pg_arena *arena, const pg_geometry *g) {
  pg_geometry *view = PG_NEW(arena, pg_geometry);
  *view = *g;
  view->view = view;
  view->scope = (pg_scope){.outer = &g->scope};
  return view;
}

static const pg_geometry *restated(pg_arena *arena, pg_geometry *view) {
  for (int i = 0; i < PG_AXES; i++) {
    view->dimension[PG_H + i] = view->axis[i].input;
    add_axis_fields(arena, view, i);
  }
  for (int i = 0; i < PG_DIMENSIONS; i++)
    add_field(arena, view, pg_dimension_names[i], view->dimension[i]);
  add_derived_fields(arena, view);
  return view;
}

/* Where the order of taps matters, so may their coordinates. */
static const pg_geometry *view_of(pg_arena *arena, const pg_geometry *g) {
  if (g->pool->rank < PG_AXES || pg_field_of(g, "ordered")->value) return g;
  pg_geometry *view = copy_of(arena, g);
  pg_fold_depth(arena, g->pool, view->axis, &view->dimension[PG_N]);
  return restated(arena, view);
}

const pg_geometry *pg_with_one_window(pg_arena *arena, const pg_geometry *g, const pg_expr **when) {
  *when = pg_fold(arena, "h == kh && w == kw", &g->scope);
  const char *may_be = "known(kh * kw) && !adaptive && rank < 3 && eh * ew == kh * kw && "
                       "known(pt + pb + pl + pr) && pt + pb + pl + pr == 0";
  if (pg_is_known(*when) || !pg_is(pg_fold(arena, may_be, &g->scope), 1)) return NULL;
  pg_geometry *narrowed = copy_of(arena, g);
  for (int i = PG_Y; i <= PG_X; i++) narrowed->axis[i] = pg_whole_axis(arena, g->axis[i].size);
  return restated(arena, narrowed);
}

const pg_geometry *pg_geometry_of(pg_arena *arena, const pg_pool *pool, pg_error *error) {
  pg_geometry *g = PG_NEW(arena, pg_geometry);
  g->pool = pool;
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    g->dimension[i] =
        pool->shape[i] == PG_OPEN
            ? pg_argument(arena, &g->arguments, pg_dimension_names[i], 1, PG_MAX_DIMENSION, 0)
            : pg_constant(arena, pool->shape[i]);
    add_field(arena, g, pg_dimension_names[i], g->dimension[i]);
  }
  const pg_expr *ceil = setting(arena, g, "ceil_mode", 1, pool->ceil);
  add_field(arena, g, "ceil", ceil);
  for (int i = 0; i < PG_AXES; i++) {
    g->axis[i] = pg_lay_out_axis(arena, pool, i, g->dimension[PG_H + i], ceil, &g->arguments);
    add_axis_fields(arena, g, i);
    add_field(arena, g, pg_axis_names[i].gapless,
              pool->generality ? pg_constant(arena, 1) : pg_gapless(arena, &g->axis[i]));
  }
  add_pool_fields(arena, g);
  add_derived_fields(arena, g);
  g->part =
      pool->in_parts ? pg_unknown(arena, "part", 0, PG_MAX_DIMENSION - 1) : pg_constant(arena, 0);
  g->parts =
      pool->in_parts ? pg_unknown(arena, "parts", 1, PG_MAX_DIMENSION) : pg_constant(arena, 1);
  if (pool->in_parts) g->parts->symbol->sample = 1; /* Estimates are for the whole layer. */
  g->view = view_of(arena, g);
  if (pool->generality) return g;

  const pg_verdict verdict = pg_validity_of(arena, &g->scope);
  if (verdict.broken.count) {
    pg_bad_input(error, "shape %s has no result: %s", pg_shape_text(arena, pool),
                 pg_refusal_text(arena, verdict.broken.items));
    return NULL;
  }
  g->validity = verdict.conditions;
  return g;
}

const pg_expr *pg_size_at(const pg_geometry *geometry, int position, bool of_output) {
  const pg_dimension dimension = pg_dimension_at(geometry->pool, position);
  return of_output && dimension >= PG_H ? geometry->axis[dimension - PG_H].output
                                        : geometry->dimension[dimension];
}

void pg_sample_shape(const pg_geometry *geometry, const int64_t *shape) {
  for (int i = 0; i < PG_H; i++) {
    pg_symbol *open = geometry->dimension[i]->symbol;
    if (open) open->sample = shape[i];
  }
  for (int i = 0; i < PG_AXES; i++) pg_sample_axis(&geometry->axis[i], shape[PG_H + i]);
}

const pg_expr *pg_field_of(const pg_geometry *geometry, const char *name) {
  const pg_field *field = pg_scope_find(&geometry->scope, name);
  assert(field);
  return field->value;
}
