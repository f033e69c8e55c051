/* Operators that give the same elements another shape or order, or repeat or pad them. */
#include "import/onnx/rule.h"

static void keep_elements(const pg_step *s) {
  if (pg_small_count(s->out) == pg_small_count(s->in)) s->out->elements = s->in->elements;
}

/* Returns the size that a -1 at `gap` stands for. An unknown on both sides cancels. */
static pg_number missing_size(const pg_step *s, const pg_numbers *sizes, int gap) {
  pg_tensor rest = *s->in;
  pg_number divisor = pg_known(1);
  for (int i = 0; i < sizes->count; i++) {
    if (i == gap) continue;
    int same = 0;
    while (same < rest.rank && !pg_surely_equal(rest.sizes[same], sizes->at[i])) same++;
    if (same < rest.rank) {
      rest.sizes[same] = pg_known(1);
    } else {
      divisor = pg_number_product(divisor, sizes->at[i]);
    }
  }
  /* The known sizes apart, so that [n, 6] to [-1, 2, 3] gives n itself. */
  pg_number known = pg_known(1), open = rest.shapeless ? pg_unknown_for(rest.shapeless) : known;
  for (int i = 0; i < rest.rank; i++) {
    pg_number *product = rest.sizes[i].unknown ? &open : &known;
    *product = pg_number_product(*product, rest.sizes[i]);
  }
  return pg_number_product(open, pg_derived(known.value / divisor.value, known, divisor));
}

static void reshape(const pg_step *s) {
  pg_numbers sizes = pg_step_operand(s, "shape", 1);
  for (int i = 0; i < sizes.count; i++) {
    if (!pg_number_is(sizes.at[i], 0) || pg_onnx_integer(s->node, "allowzero", 0)) continue;
    sizes.at[i] = i < s->in->rank    ? s->in->sizes[i]
                  : s->in->shapeless ? pg_unknown_for(s->in->shapeless)
                                     : s->unknown;
  }
  for (int i = 0; i < sizes.count; i++) {
    if (pg_number_is(sizes.at[i], -1)) sizes.at[i] = missing_size(s, &sizes, i);
  }
  pg_set_shape(s->out, &sizes);
  keep_elements(s);
}

static void flatten(const pg_step *s) {
  const int rank = s->in->rank;
  const int axis = pg_onnx_integer(s->node, "axis", 1) == rank ? rank : pg_step_axis(s, rank, 1);
  if (axis < 0 && !s->in->shapeless) return;
  pg_set_sizes(s->out, (pg_number[]){pg_volume(s->in, 0, axis), pg_volume(s->in, axis, rank)}, 2);
  keep_elements(s);
}

static void squeeze(const pg_step *s) {
  const pg_numbers axes = pg_step_operand(s, "axes", 1);
  unsigned dropped;
  if (s->in->shapeless || !pg_axis_set(&axes, s->in->rank, &dropped)) return;
  pg_numbers sizes = {0};
  for (int i = 0; i < s->in->rank; i++) {
    const pg_number size = s->in->sizes[i];
    if (!axes.count && size.unknown) sizes.unknown = size.unknown;
    if (axes.count ? !(dropped >> i & 1) : !pg_number_is(size, 1)) sizes.at[sizes.count++] = size;
  }
  pg_set_shape(s->out, &sizes);
  keep_elements(s);
}

static void unsqueeze(const pg_step *s) {
  const pg_numbers axes = pg_step_operand(s, "axes", 1);
  pg_numbers sizes = {.count = s->in->rank + axes.count};
  unsigned added;
  if (s->in->shapeless || sizes.count > PG_MAX_TENSOR_RANK) return;
  if (!pg_axis_set(&axes, sizes.count, &added)) return;
  for (int i = 0, from = 0; i < sizes.count; i++) {
    sizes.at[i] = added >> i & 1 ? pg_known(1) : s->in->sizes[from++];
  }
  pg_set_shape(s->out, &sizes);
  keep_elements(s);
}

static void transpose(const pg_step *s) {
  const pg_numbers order = pg_step_operand(s, "perm", SIZE_MAX);
  const int rank = order.count ? order.count : s->in->rank;
  pg_tensor in = *s->in;
  unsigned all;
  if ((in.shapeless && !order.count) || !pg_copy_shape_of_rank(&in, s->in, rank)) return;
  if (!pg_axis_set(&order, rank, &all)) return;
  const pg_view whole = pg_whole_view(&in);
  pg_view view = {0};
  pg_copy_shape(s->out, &in);
  for (int i = 0; i < rank; i++) {
    const int from = order.count ? pg_axis_among(rank, order.at[i]) : rank - 1 - i;
    s->out->sizes[i] = in.sizes[from];
    view.steps[i] = whole.steps[from];
  }
  pg_fold_view(s, s->out, &in, &view);
}

static void expand(const pg_step *s) {
  const pg_numbers sizes = pg_onnx_elements(s->node, 1);
  pg_set_shape(s->out, &sizes);
  pg_broadcast(s, s->out, s->in);
  pg_fold_broadcast(s, s->out, s->in);
}

static void tile(const pg_step *s) {
  const pg_numbers repeats = pg_onnx_elements(s->node, 1);
  if (repeats.unknown || !pg_copy_shape_of_rank(s->out, s->in, repeats.count)) return;
  for (int i = 0; i < repeats.count; i++) {
    s->out->sizes[i] = pg_number_product(s->out->sizes[i], repeats.at[i]);
  }
}

static void pad(const pg_step *s) {
  const pg_numbers pads = pg_step_operand(s, "pads", 1), axes = pg_onnx_elements(s->node, 3);
  const bool has_axes = pg_onnx_input(s->node, 3) != NULL;
  const int count = pads.count / 2;
  if (pads.unknown || pg_any_unknown(&axes)) {
    pg_copy_shape(s->out, s->in);
    for (int i = 0; i < s->out->rank; i++) s->out->sizes[i] = s->unknown;
    return;
  }
  unsigned padded;
  if (has_axes && (axes.count != count || !pg_axis_set(&axes, s->in->rank, &padded))) return;
  if (!pg_copy_shape_of_rank(s->out, s->in, has_axes ? s->in->rank : count)) return;
  for (int i = 0; i < count; i++) {
    pg_number *size = &s->out->sizes[has_axes ? pg_axis_among(s->out->rank, axes.at[i]) : i];
    *size = pg_number_sum(*size, pg_number_sum(pads.at[i], pads.at[count + i]));
  }
}

/* Multiplies the height and width by up / down, and takes that from the channels. */
static void trade_depth(const pg_step *s, double up, double down) {
  if (!pg_copy_shape_of_rank(s->out, s->in, 4)) return;
  for (int i = 1; i < 4; i++) {
    const pg_number size = s->out->sizes[i];
    const double traded = i == 1 ? size.value * down * down / (up * up) : size.value * up / down;
    s->out->sizes[i] = pg_derived(traded, size, size);
  }
}

static double block_size(const pg_step *s) {
  return (double)pg_onnx_integer(s->node, "blocksize", 0);
}

static void depth_to_space(const pg_step *s) { trade_depth(s, block_size(s), 1); }
static void space_to_depth(const pg_step *s) { trade_depth(s, 1, block_size(s)); }

const pg_onnx_rule pg_reshaping_rules[] = {
    {"Reshape", reshape, .typed_like = PG_LIKE_FIRST},
    {"Flatten", flatten, .typed_like = PG_LIKE_FIRST},
    {"Squeeze", squeeze, .typed_like = PG_LIKE_FIRST},
    {"Unsqueeze", unsqueeze, .typed_like = PG_LIKE_FIRST},
    {"Transpose", transpose, .typed_like = PG_LIKE_FIRST},
    {"Expand", expand, .typed_like = PG_LIKE_FIRST},
    {"Tile", tile, .typed_like = PG_LIKE_FIRST},
    {"Pad", pad, .typed_like = PG_LIKE_FIRST},
    {"DepthToSpace", depth_to_space, .typed_like = PG_LIKE_FIRST},
    {"SpaceToDepth", space_to_depth, .typed_like = PG_LIKE_FIRST},
    {0}};
