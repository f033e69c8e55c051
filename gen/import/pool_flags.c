#include "import/pool_flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/words.h"
#include "import/names.h"

typedef struct {
  pg_arena *arena;
  const char *const *value;
  pg_pool *pool;
  pg_error *error;
} reader;

const char *const pg_framework_names[] = {"pytorch", "onnx", "tflite", NULL};

/* What --like stands for, in the order of the names. Rounding depends on the pool. */
enum { LIKE_PYTORCH, LIKE_ONNX, LIKE_TFLITE, LIKE_NONE };
static const char *const framework_defaults[LIKE_NONE + 1][PG_POOL_FLAG_COUNT] = {
    [LIKE_PYTORCH] =
        {[PG_FLAG_DIVISOR] = "padded", [PG_FLAG_L2] = "scaled", [PG_FLAG_NAN] = "propagate"},
    [LIKE_ONNX] = {[PG_FLAG_S] = "1"},
    [LIKE_TFLITE] = {[PG_FLAG_LAYOUT] = "nhwc", [PG_FLAG_L2] = "mean", [PG_FLAG_NAN] = "skip"},
};

static const char *as_typed(const reader *r, pg_flag flag) {
  return pg_format(r->arena, "--%s %s", pg_flag_table[flag].name,
                   pg_shell_word(r->arena, r->value[flag]));
}

PG_PRINTF(3) static bool refuse(const reader *r, pg_flag flag, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = pg_vformat(r->arena, format, arguments);
  va_end(arguments);
  return pg_bad_input(r->error, "%s: %s", as_typed(r, flag), cause);
}

/* Sets `choice` to the position of the flag's value in `words`: the first if it is absent. */
static bool read_choice(const reader *r, pg_flag flag, const char *const *words, int *choice) {
  const char *value = r->value[flag];
  *choice = value ? pg_find(pg_strings_of(words), value) : 0;
  if (*choice >= 0) return true;
  return refuse(r, flag, "unknown value; %s", pg_suggest(r->arena, value, pg_strings_of(words)));
}

static const char *trimmed(pg_arena *arena, const char *text, size_t length) {
  for (; length && isspace((unsigned char)*text); length--) text++;
  while (length && isspace((unsigned char)text[length - 1])) length--;
  return pg_copy(arena, text, length);
}

/* Splits "3x2", "3,2", "(3, 2)", "[3, 2]" or "(3,)". */
static pg_strings split_list(pg_arena *arena, const char *text) {
  static const char torch_size[] = "torch.Size(";
  text = trimmed(arena, text, strlen(text));
  if (strncmp(text, torch_size, strlen(torch_size)) == 0 && text[strlen(text) - 1] == ')') {
    text = trimmed(arena, text + strlen(torch_size), strlen(text) - strlen(torch_size) - 1);
  }
  const size_t length = strlen(text);
  if (length > 2 && strchr("([", *text) && text[length - 1] == (*text == '(' ? ')' : ']')) {
    text = trimmed(arena, text + 1, length - (text[length - 2] == ',' ? 3 : 2));
  }
  pg_strings items = {0};
  do {
    const size_t item_length = strcspn(text, "xX,");
    PG_PUSH(arena, items, trimmed(arena, text, item_length));
    text += item_length;
  } while (*text++);
  return items;
}

static bool read_integer(const reader *r, pg_flag flag, const char *text, int64_t low, int64_t high,
                         int64_t *value) {
  char *end;
  *value = strtoll(text, &end, 10);
  if (!*text) return refuse(r, flag, "a number is missing");
  if (*end) return refuse(r, flag, "'%s' is not a whole number", text);
  if (*value < low) return refuse(r, flag, "%s is too small; the least is %" PRId64, text, low);
  if (*value > high) return refuse(r, flag, "%s is too large; the limit is %" PRId64, text, high);
  return true;
}

/* Reads one value for all axes, or one for each; where `sides` is 2, also all begins and then all
 * ends. Leaves the values alone if the flag is absent, and those of axes that the pool lacks. */
static bool read_per_axis(const reader *r, pg_flag flag, int64_t low, int64_t high,
                          int64_t (*values)[PG_AXES], size_t sides) {
  static const char *const counts[][2] = {
      {"1", "1 or 2"}, {"1 or 2", "1, 2 or 4"}, {"1 or 3", "1, 3 or 6"}};
  if (!r->value[flag]) return true;
  const pg_strings items = split_list(r->arena, r->value[flag]);
  const size_t rank = (size_t)r->pool->rank;
  if (items.count != 1 && items.count != rank && items.count != rank * sides) {
    return refuse(r, flag, "has %zu values, but %zu-D pooling takes %s%s", items.count, rank,
                  counts[rank - 1][sides - 1],
                  r->value[PG_FLAG_SHAPE] ? "; a --shape of 4 dimensions, as in 1x3x224x224, is 2-D"
                                          : "; --shape sets the rank");
  }
  for (size_t i = 0; i < rank * sides; i++) {
    int64_t *value = &values[i / rank][pg_axis_at(r->pool, (int)(i % rank))];
    if (!read_integer(r, flag, items.items[i % items.count], low, high, value)) return false;
  }
  return true;
}

static size_t list_length(const reader *r, pg_flag flag) {
  return r->value[flag] ? split_list(r->arena, r->value[flag]).count : 0;
}

static bool read_rank(const reader *r, int *rank) {
  const size_t dimensions = list_length(r, PG_FLAG_SHAPE);
  if (dimensions && (dimensions < 3 || dimensions > PG_DIMENSIONS)) {
    return refuse(
        r, PG_FLAG_SHAPE,
        "needs 4 dimensions, as in 1x64x112x112, or 3 or 5 for 1-D or 3-D pooling, not %zu",
        dimensions);
  }
  const bool has_depth = list_length(r, PG_FLAG_K) == 3 || list_length(r, PG_FLAG_ADAPTIVE) == 3;
  *rank = dimensions ? (int)dimensions - 2 : has_depth ? 3 : 2;
  return true;
}

static bool read_shape(const reader *r) {
  if (!r->value[PG_FLAG_SHAPE]) return true;
  const pg_strings items = split_list(r->arena, r->value[PG_FLAG_SHAPE]);
  for (size_t i = 0; i < items.count; i++) {
    int64_t *size = &r->pool->shape[pg_dimension_at(r->pool, (int)i)];
    if (strcmp(items.items[i], "?") == 0) continue;
    if (strcmp(items.items[i], "None") == 0 || strcmp(items.items[i], "-1") == 0) {
      return refuse(r, PG_FLAG_SHAPE, "%s is not a size; write ? to leave a dimension open",
                    items.items[i]);
    }
    if (!read_integer(r, PG_FLAG_SHAPE, items.items[i], 1, PG_MAX_DIMENSION, size)) return false;
  }
  return true;
}

static bool read_row_pitch(const reader *r) {
  if (!r->value[PG_FLAG_ROW_PITCH]) return true;
  const pg_strings items = split_list(r->arena, r->value[PG_FLAG_ROW_PITCH]);
  if (items.count != 2) return refuse(r, PG_FLAG_ROW_PITCH, "needs two values, IN,OUT");
  int64_t *pitch = r->pool->row_pitch;
  return read_integer(r, PG_FLAG_ROW_PITCH, items.items[0], 1, PG_MAX_DIMENSION, &pitch[0]) &&
         read_integer(r, PG_FLAG_ROW_PITCH, items.items[1], 1, PG_MAX_DIMENSION, &pitch[1]);
}

static bool is_word(const char *value) { return value && isalpha((unsigned char)*value); }

static bool read_padding(const reader *r) {
  pg_pool *pool = r->pool;
  int64_t pads[2][PG_AXES] = {{0}};
  int scheme = PG_PAD_EXPLICIT;
  if (is_word(r->value[PG_FLAG_PAD])) {
    if (!read_choice(r, PG_FLAG_PAD, pg_padding_names, &scheme)) return false;
  } else {
    if (!read_per_axis(r, PG_FLAG_PAD, 0, PG_MAX_WINDOW, pads, 2)) return false;
    /* A named scheme settles the output size by itself. */
    pool->ceil = r->value[PG_FLAG_CEIL] != NULL;
  }
  pool->padding = (pg_padding)scheme;
  for (int i = 0; i < PG_AXES; i++) {
    pool->window[i].pad_before = pads[0][i];
    pool->window[i].pad_after = pads[1][i];
  }
  return true;
}

/* A global pool is an adaptive one with a single bin. */
static bool read_bins(const reader *r) {
  pg_pool *pool = r->pool;
  const bool says_global = r->value[PG_FLAG_GLOBAL] != NULL;
  const char *clash = says_global ? "--global pools whole planes; give one or the other"
                                  : "--adaptive chooses the windows; give one or the other";
  for (pg_flag flag = PG_FLAG_K; flag <= PG_FLAG_PAD; flag++) {
    if (r->value[flag]) return refuse(r, flag, "%s", clash);
  }
  if (says_global && r->value[PG_FLAG_ADAPTIVE]) return refuse(r, PG_FLAG_ADAPTIVE, "%s", clash);
  if (!read_per_axis(r, PG_FLAG_ADAPTIVE, 1, PG_MAX_WINDOW, &pool->bins, 1)) return false;
  for (int i = 0; i < PG_AXES; i++) pool->adaptive |= pool->bins[i] > 1;
  pool->global = !pool->adaptive;
  return true;
}

static bool has_bins(const reader *r) {
  return r->value[PG_FLAG_GLOBAL] || r->value[PG_FLAG_ADAPTIVE];
}

static bool read_window(const reader *r) {
  if (has_bins(r)) return read_bins(r);
  if (!r->value[PG_FLAG_K]) {
    return pg_bad_input(r->error,
                        "the window is missing: give --k SIZE, --global or --adaptive SIZE%s",
                        r->value[PG_FLAG_KERNEL] ? "; --kernel picks a kernel by its name" : "");
  }
  int64_t size[PG_AXES] = {1, 1, 1}, stride[PG_AXES] = {0}, dilation[PG_AXES] = {1, 1, 1};
  if (!read_per_axis(r, PG_FLAG_K, 1, PG_MAX_WINDOW, &size, 1) ||
      !read_per_axis(r, PG_FLAG_S, 1, PG_MAX_WINDOW, &stride, 1) ||
      !read_per_axis(r, PG_FLAG_DILATION, 1, PG_MAX_DILATION, &dilation, 1)) {
    return false;
  }
  if (size[PG_Y] * size[PG_X] > PG_MAX_DIVISOR / size[PG_Z]) {
    return refuse(r, PG_FLAG_K, "too large; the limit is %d taps", PG_MAX_DIVISOR);
  }
  for (int i = 0; i < PG_AXES; i++) {
    if ((size[i] - 1) * dilation[i] >= PG_MAX_WINDOW) {
      return refuse(r, PG_FLAG_DILATION, "too large; a window may span %d", PG_MAX_WINDOW);
    }
    r->pool->window[i] = (pg_window){size[i], stride[i] ? stride[i] : size[i], dilation[i], 0, 0};
  }
  return read_padding(r);
}

/* Here and below, a flag that has no bearing on the pool is checked and then ignored, so that one
 * default can serve a mixed pool list. */
static bool read_divisor(const reader *r) {
  const char *value = r->value[PG_FLAG_DIVISOR];
  int rule = PG_BY_NUMBER;
  int64_t number = 0;
  const bool read = !value || is_word(value)
                        ? read_choice(r, PG_FLAG_DIVISOR, pg_divisor_names, &rule)
                        : read_integer(r, PG_FLAG_DIVISOR, value, 1, PG_MAX_DIVISOR, &number);
  if (read && r->pool->adaptive && r->pool->l2 == PG_L2_SCALED) {
    if (number)
      return refuse(r, PG_FLAG_DIVISOR, "no framework scales the L2 of bins; give --l2 mean");
    r->pool->l2 = PG_L2_SUM; /* A bin's divisor is its taps, so the two cancel. */
  }
  if (read && pg_divides(r->pool) && (number || !r->pool->adaptive)) {
    r->pool->divisor = (pg_divisor)rule;
    r->pool->divisor_number = number;
  }
  return read;
}

static bool read_quantisation(const reader *r, pg_flag flag, pg_quantisation *quantisation) {
  if (!r->value[flag]) return true;
  const pg_type_facts *type = &pg_types[r->pool->dtype];
  if (type->is_float) {
    return refuse(r, flag, "%s has no scale or zero point; give --dtype i8, u8 or i16",
                  pg_type_names[r->pool->dtype]);
  }
  const pg_strings items = split_list(r->arena, r->value[flag]);
  if (items.count != 2) return refuse(r, flag, "needs two values, SCALE,ZERO_POINT");
  char *end;
  const float scale = quantisation->scale = strtof(items.items[0], &end);
  if (*end || !(scale >= ldexpf(1, -PG_MAX_SCALE_BITS) && scale <= ldexpf(1, PG_MAX_SCALE_BITS))) {
    return refuse(r, flag, "the scale must be a number from 2^-%d to 2^%d", PG_MAX_SCALE_BITS,
                  PG_MAX_SCALE_BITS);
  }
  int64_t *zero = &quantisation->zero_point;
  if (!read_integer(r, flag, items.items[1], INT64_MIN, INT64_MAX, zero)) return false;
  return (*zero >= type->lowest && *zero <= type->highest) ||
         refuse(r, flag, "the zero point must be a code of %s, from %" PRId64 " to %" PRId64,
                pg_type_names[r->pool->dtype], type->lowest, type->highest);
}

static bool read_scales(const reader *r) {
  pg_pool *pool = r->pool;
  const pg_quantisation none = pool->quant_in;
  if (!read_quantisation(r, PG_FLAG_QUANT_IN, &pool->quant_in)) return false;
  pool->quant_out = pool->quant_in;
  if (!read_quantisation(r, PG_FLAG_QUANT_OUT, &pool->quant_out)) return false;
  const float in = pool->quant_in.scale, out = pool->quant_out.scale;
  if (fmaxf(in, out) > ldexpf(fminf(in, out), PG_MAX_RESCALE_BITS)) {
    return refuse(r, PG_FLAG_QUANT_OUT, "the two scales may differ by a factor of 2^%d at most",
                  PG_MAX_RESCALE_BITS);
  }
  if (pool->op == PG_MAX && !pg_requantises(pool)) pool->quant_in = pool->quant_out = none;
  return true;
}

static pg_rounding default_rounding(const pg_pool *pool, int like) {
  switch (like) {
  case LIKE_PYTORCH: return PG_ROUND_SCALED;
  case LIKE_ONNX: return pool->global ? PG_ROUND_SCALED : PG_ROUND_ORT;
  case LIKE_TFLITE:
    return pool->global && pg_requantises(pool) ? PG_ROUND_TFLITE_MEAN : PG_ROUND_TFLITE;
  default: return pg_requantises(pool) ? PG_ROUND_SCALED : PG_ROUND_TFLITE;
  }
}

static bool read_rounding(const reader *r, int like) {
  pg_pool *pool = r->pool;
  const bool is_given = r->value[PG_FLAG_ROUNDING] != NULL;
  int rounding;
  if (!read_choice(r, PG_FLAG_ROUNDING, pg_rounding_names, &rounding)) return false;
  if (pool->op != PG_AVG || pg_types[pool->dtype].is_float) return true;
  pool->rounding = is_given ? (pg_rounding)rounding : default_rounding(pool, like);
  if (pool->rounding != PG_ROUND_TFLITE || !pg_requantises(pool)) return true;
  return refuse(r, is_given ? PG_FLAG_ROUNDING : PG_FLAG_LIKE,
                "TFLite's average keeps the input's scale and zero point, but --quant-out differs; "
                "give --rounding scaled, tflite-mean, ort or qdq");
}

static bool read_bound(const reader *r, const char *text, float *bound) {
  const pg_type_facts *type = &pg_types[r->pool->dtype];
  if (!type->is_float) {
    int64_t code;
    const bool read = read_integer(r, PG_FLAG_CLAMP, text, type->lowest, type->highest, &code);
    *bound = (float)code;
    return read;
  }
  char *end;
  errno = 0;
  *bound = strtof(text, &end);
  if (!*text || *end || isnan(*bound))
    return refuse(r, PG_FLAG_CLAMP, "'%s' is not a number", text);
  if (errno && isinf(*bound)) return refuse(r, PG_FLAG_CLAMP, "%s does not fit f32", text);
  return true;
}

static bool read_clamp(const reader *r) {
  if (!r->value[PG_FLAG_CLAMP]) return true;
  pg_pool *pool = r->pool;
  const pg_strings items = split_list(r->arena, r->value[PG_FLAG_CLAMP]);
  if (items.count != 2) return refuse(r, PG_FLAG_CLAMP, "needs two values, LO,HI");
  if (!read_bound(r, items.items[0], &pool->clamp_low) ||
      !read_bound(r, items.items[1], &pool->clamp_high)) {
    return false;
  }
  if (pool->clamp_low > pool->clamp_high) return refuse(r, PG_FLAG_CLAMP, "LO is above HI");
  pool->clamped = true;
  return true;
}

static bool read_max_code(const reader *r) {
  const char *value = r->value[PG_FLAG_MAX_CODE];
  if (!value) return true;
  char *unit;
  const int64_t number = strtoll(value, &unit, 10);
  const int64_t scale = *unit ? 1024 : 1;
  if (unit == value || (*unit && strcmp(unit, "k") != 0 && strcmp(unit, "K") != 0)) {
    return refuse(r, PG_FLAG_MAX_CODE, "not a size; write bytes as in 2048, or 2k");
  }
  if (number < 1 || number > PG_MAX_CODE_BYTES / scale) {
    return refuse(r, PG_FLAG_MAX_CODE, "must be from 1 to %dk", PG_MAX_CODE_BYTES / 1024);
  }
  r->pool->max_code = number * scale;
  return true;
}

static bool read_choices(const reader *r) {
  pg_pool *pool = r->pool;
  int op, dtype, layout, unroll, l2, nan, indices;
  if (!read_choice(r, PG_FLAG_OP, pg_op_names, &op) ||
      !read_choice(r, PG_FLAG_DTYPE, pg_dtype_names, &dtype) ||
      !read_choice(r, PG_FLAG_LAYOUT, pg_layout_names, &layout) ||
      !read_choice(r, PG_FLAG_UNROLL, pg_unroll_names, &unroll) ||
      !read_choice(r, PG_FLAG_L2, pg_l2_names, &l2) ||
      !read_choice(r, PG_FLAG_NAN, pg_nan_names, &nan) ||
      !read_choice(r, PG_FLAG_INDICES, pg_indices_names, &indices)) {
    return false;
  }
  if (op == PG_L2 && !pg_types[dtype].is_float) {
    return refuse(r, PG_FLAG_OP,
                  "no framework defines a quantised L2; give --dtype f32, f16 or bf16");
  }
  if (indices && op != PG_MAX) {
    return refuse(r, PG_FLAG_INDICES,
                  "only a maximum comes from one tap, so --op %s has no indices", pg_op_names[op]);
  }
  pool->op = (pg_op)op;
  pool->dtype = (pg_type)dtype;
  pool->layout = (pg_layout)layout;
  pool->unroll = (pg_unroll)unroll;
  pool->indices = (pg_indices)indices;
  if (op == PG_L2) pool->l2 = (pg_l2_form)l2;
  pool->nan = pg_effective_nan_rule(pool->op, pool->dtype, (pg_nan_rule)nan);
  return true;
}

static bool read_preferred(const reader *r) {
  const char *list = r->value[PG_FLAG_PREFER];
  if (!list) return true;
  do {
    const size_t length = pg_identifier_length(list);
    if (!length || (list[length] && list[length] != ','))
      return refuse(r, PG_FLAG_PREFER,
                    "give names that 'poolgen explain' lists, with commas between");
    PG_PUSH(r->arena, r->pool->preferred, pg_copy(r->arena, list, length));
    list += length;
  } while (*list++);
  return pg_pool_is_fixed(r->pool) || refuse(r, PG_FLAG_PREFER, "needs a fixed --shape");
}

/* Puts the framework's defaults in place of absent flags. */
static bool read_like(const reader *r, pg_flags *flags, int *like) {
  *like = LIKE_NONE;
  if (r->value[PG_FLAG_LIKE] && !read_choice(r, PG_FLAG_LIKE, pg_framework_names, like))
    return false;
  for (int flag = 0; flag < PG_POOL_FLAG_COUNT; flag++) {
    if (flags->value[flag] || (flag == PG_FLAG_S && has_bins(r))) continue;
    flags->value[flag] = framework_defaults[*like][flag];
  }
  return true;
}

bool pg_pool_from_flags(pg_arena *arena, const pg_flags *flags, pg_pool *pool, pg_error *error) {
  pg_flags completed = *flags;
  const reader r = {arena, completed.value, pool, error};
  const char *name = flags->value[PG_FLAG_NAME];
  const char *objection = name ? pg_name_objection(name) : NULL;
  if (objection) return refuse(&r, PG_FLAG_NAME, "%s", objection);
  int like, rank = 0;
  if (!read_like(&r, &completed, &like) || !read_rank(&r, &rank)) return false;
  *pool = pg_default_pool(rank);
  pool->name = name ? name : "pool";
  pool->kernel_filter = r.value[PG_FLAG_KERNEL];
  if (!read_choices(&r) || !read_shape(&r) || !read_window(&r) || !read_divisor(&r) ||
      !read_scales(&r) || !read_rounding(&r, like) || !read_clamp(&r) || !read_row_pitch(&r) ||
      !read_max_code(&r) || !read_preferred(&r)) {
    return false;
  }
  pool->in_parts = r.value[PG_FLAG_PARTS] != NULL;
  if (pool->unroll == PG_UNROLL_FULL && pool->in_parts) {
    return refuse(&r, PG_FLAG_UNROLL, "leaves no loop for --parts to divide");
  }
  if (pool->unroll == PG_UNROLL_FULL && !pg_pool_is_fixed(pool)) {
    return refuse(&r, PG_FLAG_UNROLL, "needs a fixed --shape, not %s", pg_shape_text(arena, pool));
  }
  return true;
}

bool pg_max_code_from_flags(pg_arena *arena, const pg_flags *flags, int64_t *bytes,
                            pg_error *error) {
  pg_pool pool = {0};
  const bool read = read_max_code(
      &(reader){.arena = arena, .value = flags->value, .pool = &pool, .error = error});
  *bytes = pool.max_code;
  return read;
}
