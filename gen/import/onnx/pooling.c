#include "import/onnx/pooling.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "import/onnx/quantised.h"
#include "import/onnx/window.h"

enum { NEWEST_CHECKED_OPSET = 26 };

typedef enum { WINDOWED, GLOBAL, REDUCING } pooling_form;
typedef struct {
  const char *name;
  pg_op op;
  pooling_form form;
  const char *attributes; /* Each between spaces. */
} pooling_op;

#define WINDOW " auto_pad ceil_mode kernel_shape pads strides "
static const pooling_op pooling_ops[] = {
    {"MaxPool", PG_MAX, WINDOWED, WINDOW "dilations storage_order "},
    {"AveragePool", PG_AVG, WINDOWED, WINDOW "dilations count_include_pad "},
    {"LpPool", PG_L2, WINDOWED, WINDOW "dilations p "},
    {"GlobalMaxPool", PG_MAX, GLOBAL, ""},
    {"GlobalAveragePool", PG_AVG, GLOBAL, ""},
    {"GlobalLpPool", PG_L2, GLOBAL, " p "},
    {"ReduceMax", PG_MAX, REDUCING, " axes keepdims noop_with_empty_axes "},
    {"ReduceMean", PG_AVG, REDUCING, " axes keepdims noop_with_empty_axes "},
    {"com.microsoft.NhwcMaxPool", PG_MAX, WINDOWED, WINDOW "dilations "},
    {"com.microsoft.QLinearAveragePool", PG_AVG, WINDOWED,
     WINDOW "count_include_pad channels_last "},
    {"com.microsoft.QLinearGlobalAveragePool", PG_AVG, GLOBAL, " channels_last "},
};

typedef struct {
  pg_arena *arena;
  const pg_model_options *options;
  pg_model *model;
  pg_map open_inputs; /* Those that have their note. */
} lister;

/* One node on its way to a layer. */
typedef struct {
  pg_arena *arena;
  const pg_onnx_node *node;
  const pooling_op *kind;
  pg_tensor input;
  pg_layer layer;
} reading;

static const pooling_op *pooling_op_of(const pg_onnx_node *node) {
  for (size_t i = 0; i < PG_COUNT(pooling_ops); i++) {
    if (strcmp(node->op, pooling_ops[i].name) == 0) return &pooling_ops[i];
  }
  return NULL;
}

/* Other domains have pools too, and PyTorch's fallback names its operator in an attribute. */
static bool is_foreign_pool(const pg_onnx_node *node) {
  const char *dot = strrchr(node->op, '.'), *op = dot ? dot + 1 : node->op;
  if (strcmp(op, "ATen") == 0) op = pg_onnx_text(node, "operator", "");
  if (strstr(op, "npool")) return false; /* Unpool or unpool. */
  return strstr(op, "Pool") || strstr(op, "pool") || strcmp(op, "QLinearReduceMean") == 0;
}

static const char *check_attribute(const reading *r, const pg_onnx_attribute *attribute) {
  const char *name = pg_format(r->arena, "%.*s", PG_MAX_SOURCE_NAME, attribute->name);
  const char *word = pg_format(r->arena, " %s ", name);
  const Onnx__Attribute *value = attribute->value;
  if (strchr(name, ' ') || !strstr(r->kind->attributes, word)) {
    return pg_format(r->arena, "poolgen does not know its attribute '%s'", name);
  }
  /* A value that is zero or empty may be left out, so only a stray one shows a wrong type. */
  const bool is_text = strcmp(name, "auto_pad") == 0;
  const bool is_list = strstr(" axes dilations kernel_shape pads strides ", word) != NULL;
  const bool is_stray = (value->text && *value->text && !is_text) ||
                        (value->n_integers && !is_list) ||
                        (value->integer && (is_text || is_list)) || value->n_reals ||
                        (value->real != 0 && strcmp(name, "p") != 0) || value->tensor;
  if (!is_stray) return NULL;
  return pg_format(r->arena, "%s should be %s", name,
                   is_text   ? "text"
                   : is_list ? "a list of integers"
                             : "an integer");
}

static const char *check_attributes(const reading *r) {
  PG_EACH(attribute, r->node->attributes) {
    const char *fault = check_attribute(r, attribute);
    if (fault) return fault;
  }
  const Onnx__Attribute *power = pg_onnx_find(r->node, "p");
  const double p = !power ? 2 : power->real != 0 ? power->real : (double)power->integer;
  return p == 2 ? NULL : pg_format(r->arena, "p is %g, and poolgen has only p = 2", p);
}

static const char *start_pool(reading *r, int dimensions, bool channels_last) {
  if (dimensions < 3 || dimensions > PG_DIMENSIONS) {
    return pg_format(r->arena, "its input has %d dimensions, and poolgen takes 3, 4 or 5",
                     dimensions);
  }
  pg_pool *pool = &r->layer.pool;
  *pool = pg_default_pool(dimensions - 2);
  pool->op = r->kind->op;
  pool->layout = channels_last ? PG_NHWC : PG_NCHW;
  const pg_tensor given = r->input;
  if (!pg_copy_shape_of_rank(&r->input, &given, dimensions)) {
    return pg_format(r->arena, "its window has %d axes, but its input has %d dimensions",
                     pool->rank, given.rank);
  }
  for (int i = 0; i < dimensions; i++) {
    const pg_number size = r->input.sizes[i];
    if (pg_number_is(size, 0)) return "its input is empty";
    pool->shape[pg_dimension_at(pool, i)] = size.unknown ? PG_OPEN : (int64_t)size.value;
  }
  return NULL;
}

static const char *read_windowed(reading *r) {
  pg_onnx_window window;
  const char *fault = pg_onnx_read_window(r->arena, r->node, NULL, &window);
  if (!fault) fault = start_pool(r, window.rank + 2, pg_onnx_channels_last(r->node));
  if (fault) return fault;
  pg_pool *pool = &r->layer.pool;
  for (int i = 0; i < window.rank; i++) pool->window[pg_axis_at(pool, i)] = window.axis[i];
  pool->padding = window.padding;
  pool->ceil = window.ceil;
  if (pg_onnx_integer(r->node, "count_include_pad", 0)) pool->divisor = PG_BY_PADDED;
  if (pool->op != PG_MAX || !pg_onnx_output(r->node, 1)) return NULL;
  const int64_t order = pg_onnx_integer(r->node, "storage_order", 0);
  pool->indices = order ? PG_INDEX_TENSOR_COLMAJOR : PG_INDEX_TENSOR;
  return order == 0 || order == 1 ? NULL : "storage_order is neither 0 nor 1";
}

/* Returns the input's number of dimensions, which is the output's plus `dropped`; or -1. */
static int dimensions_of(const reading *r, int dropped) {
  const pg_onnx_value *output = pg_onnx_output(r->node, 0);
  if (!r->input.shapeless) return r->input.rank;
  return output && !output->tensor.shapeless ? output->tensor.rank + dropped : -1;
}

static const char *read_global(reading *r) {
  const int dimensions = dimensions_of(r, 0);
  if (dimensions < 0) {
    PG_PUSH(r->arena, r->layer.notes,
            "the number of spatial axes is unknown too: any h and w with their product will do");
  }
  const char *fault =
      start_pool(r, dimensions < 0 ? 4 : dimensions, pg_onnx_channels_last(r->node));
  r->layer.pool.global = true;
  return fault;
}

static const char *unknown_after(const reading *r, const char *what, const pg_cause *cause) {
  return pg_format(r->arena, "%s unknown because of %s", what, pg_cause_text(r->arena, cause));
}

/* Some of the spatial axes make a window that is as long as they are. */
static const char *set_reduced_window(reading *r, unsigned reduced) {
  pg_pool *pool = &r->layer.pool;
  for (int i = 0; i < pool->rank; i++) {
    const pg_number size = r->input.sizes[i + 2];
    if (!(reduced >> (i + 2) & 1)) continue;
    if (size.unknown)
      return unknown_after(r, "the length of the axis that it pools is", size.unknown);
    pg_window *axis = &pool->window[pg_axis_at(pool, i)];
    axis->size = axis->stride = (int64_t)size.value;
  }
  return NULL;
}

static bool is_square(const pg_onnx_node *node) {
  const pg_onnx_value *second = node ? pg_onnx_input(node, 1) : NULL;
  double power;
  if (!second) return false;
  if (pg_onnx_is(node, "Mul")) return second == pg_onnx_input(node, 0);
  return pg_onnx_is(node, "Pow") && pg_scalar_of(&second->tensor, &power) && power == 2;
}

/* A layer normalisation or a softmax that is spelt out reduces one axis of features. It takes the
 * result off the same input again, or it averages squares. */
static bool normalises(const reading *r, const pg_numbers *axes) {
  const pg_onnx_value *input = pg_onnx_input(r->node, 0), *result = pg_onnx_output(r->node, 0);
  if (axes->count != 1 || !result || !pg_onnx_integer(r->node, "keepdims", 1)) return false;
  const pg_onnx_node *reader = result->first_reader;
  return (pg_onnx_is(reader, "Sub") && pg_onnx_input(reader, 0) == input) ||
         is_square(input->producer);
}

/* The axes between the first and the last are spatial too, as converters from TensorFlow leave
 * their channels last. */
static const char *read_reducing(reading *r, bool *pools) {
  const pg_numbers axes = pg_onnx_operand(r->arena, r->node, "axes", 1);
  const pg_cause *unknown = pg_any_unknown(&axes);
  if (unknown == &r->node->cause) return "its axes are not a constant inside the file";
  if (unknown) return unknown_after(r, "its axes are", unknown);
  *pools = axes.count > 0 && !normalises(r, &axes);
  if (!*pools) return NULL;
  const int dimensions = dimensions_of(r, pg_onnx_integer(r->node, "keepdims", 1) ? 0 : axes.count);
  if (dimensions < 0) {
    return unknown_after(r, "which axes are spatial is", r->input.shapeless);
  }
  unsigned reduced;
  if (dimensions > PG_MAX_TENSOR_RANK || !pg_axis_set(&axes, dimensions, &reduced)) {
    return pg_format(r->arena, "its axes do not fit an input of %d dimensions", dimensions);
  }
  const unsigned spatial = ((1U << dimensions) - 1) & ~3U;
  const bool channels_last = reduced == spatial >> 1;
  *pools = channels_last || !(reduced & ~spatial);
  if (!*pools) return NULL;
  const char *fault = start_pool(r, dimensions, channels_last);
  r->layer.pool.global = channels_last || reduced == spatial;
  return fault || r->layer.pool.global ? fault : set_reduced_window(r, reduced);
}

static void explain_open_sizes(lister *l, reading *r) {
  const pg_number *sizes = r->input.sizes;
  for (int i = 0; i < r->input.rank; i++) {
    const pg_cause *cause = sizes[i].unknown;
    pg_text letters = pg_text_new(l->arena);
    bool is_first = cause != NULL;
    for (int j = 0; is_first && j < r->input.rank; j++) {
      if (sizes[j].unknown != cause) continue;
      is_first = j >= i;
      pg_append_item(&letters, ", ", pg_dimension_names[pg_dimension_at(&r->layer.pool, j)]);
    }
    if (!is_first) continue;
    if (!cause->input) {
      PG_PUSH(l->arena, r->layer.notes,
              pg_format(l->arena, "%s left open: poolgen cannot infer the shape after %s",
                        letters.data, pg_cause_text(l->arena, cause)));
    } else if (!(*pg_map_at(&l->open_inputs, cause->name))++) {
      PG_PUSH(l->arena, l->model->notes,
              pg_format(l->arena, "%s; --input-shape can fix it",
                        pg_input_text(l->arena, cause->input)));
    }
  }
}

/* Returns why no pool expresses the node, or NULL. Clears `pools` for a mere reduction. */
static const char *read_node(lister *l, reading *r, bool *pools) {
  const pg_onnx_node *node = r->node;
  const pg_onnx_value *input = pg_onnx_input(node, 0);
  const char *fault = NULL;
  if (!r->kind) return "poolgen has no kernel for this operator";
  if (!input) return "it has no input";
  r->input = input->tensor;
  switch (r->kind->form) {
  case WINDOWED: fault = read_windowed(r); break;
  case GLOBAL: fault = read_global(r); break;
  case REDUCING: fault = read_reducing(r, pools); break;
  }
  if (!*pools) return NULL;
  if (node->owner) {
    return pg_format(l->arena, "it is inside the %s of %s",
                     strcmp(node->owner->op, "If") == 0 ? "branches" : "body",
                     pg_cause_text(l->arena, &node->owner->cause));
  }
  if (!fault) fault = check_attributes(r);
  if (!fault) fault = pg_onnx_read_arithmetic(l->arena, node, l->options, &r->layer);
  if (!fault) explain_open_sizes(l, r);
  return fault;
}

void pg_onnx_list_layers(pg_arena *arena, const pg_onnx_graph *graph,
                         const pg_model_options *options, pg_model *model) {
  lister l = {arena, options, model, {arena, NULL}};
  PG_EACH(each, graph->nodes) {
    const pg_onnx_node *node = *each;
    const pooling_op *kind = pooling_op_of(node);
    if (!kind && !is_foreign_pool(node)) continue;
    reading r = {.arena = arena, .node = node, .kind = kind};
    bool pools = true;
    r.layer.refusal = read_node(&l, &r, &pools);
    if (r.layer.refusal) r.layer.notes = (pg_strings){0};
    r.layer.source_name = pg_onnx_path(arena, node);
    r.layer.kind = kind && strchr(node->op, '.') ? strrchr(node->op, '.') + 1 : node->op;
    r.layer.place =
        pg_format(arena, "%snode %zu", node->owner || node->caller ? "inside " : "", node->index);
    if (pools) {
      PG_PUSH(arena, model->layers, r.layer);
    } else {
      pg_count_other_reduction(arena, model, &r.layer);
    }
  }
  pg_note_other_reductions(arena, model);
  if (graph->opset > NEWEST_CHECKED_OPSET && model->layers.count) {
    PG_PUSH(arena, model->notes,
            pg_format(arena, "opset %" PRId64 " is newer than poolgen: its pools are read as in %d",
                      graph->opset, NEWEST_CHECKED_OPSET));
  }
}
