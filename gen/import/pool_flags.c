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

/* Reserved for features that this version lacks. */
static const char *const reserved_values[] = {
    "--op l2",    "--dtype f16",    "--dtype bf16",   "--dtype i16",       "--nan propagate",
    "--nan skip", "--rounding ort", "--rounding qdq", "--rounding scaled", "--rounding tflite-mean",
    NULL};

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
  if (pg_find(pg_strings_of(reserved_values), as_typed(r, flag)) >= 0) {
    return refuse(r, flag, "not supported yet; choose from %s",
                  pg_join(r->arena, pg_strings_of(words), ", "));
  }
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

/* Reads `count` values, repeating a shorter list. Leaves them alone if the flag is absent. */
static bool read_per_axis(const reader *r, pg_flag flag, int64_t low, int64_t high, int64_t *values,
                          size_t count) {
  if (!r->value[flag]) return true;
  const pg_strings items = split_list(r->arena, r->value[flag]);
  if (items.count != 1 && items.count != PG_AXES && items.count != count) {
    return refuse(r, flag, "has %zu values, but 2-D pooling takes %s; 3-D is not supported yet",
                  items.count, count == PG_AXES ? "1 or 2" : "1, 2 or 4");
  }
  for (size_t i = 0; i < count; i++) {
    if (!read_integer(r, flag, items.items[i % items.count], low, high, &values[i])) return false;
  }
  return true;
}

static bool read_shape(const reader *r) {
  if (!r->value[PG_FLAG_SHAPE]) return true;
  const pg_strings items = split_list(r->arena, r->value[PG_FLAG_SHAPE]);
  if (items.count != PG_DIMENSIONS) {
    const bool other_rank = items.count == 3 || items.count == 5;
    return refuse(r, PG_FLAG_SHAPE, "needs 4 dimensions, as in 1x64x112x112, not %zu%s",
                  items.count, other_rank ? "; 1-D and 3-D pooling are not supported yet" : "");
  }
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    int64_t *size = &r->pool->shape[pg_dimension_at(r->pool->layout, i)];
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
  const char *value = r->value[PG_FLAG_ROW_PITCH];
  if (value && split_list(r->arena, value).count != 2) {
    return refuse(r, PG_FLAG_ROW_PITCH, "needs two values, IN,OUT");
  }
  return read_per_axis(r, PG_FLAG_ROW_PITCH, 1, PG_MAX_DIMENSION, r->pool->row_pitch, 2);
}

static bool is_word(const char *value) { return value && isalpha((unsigned char)*value); }

static bool read_padding(const reader *r) {
  pg_pool *pool = r->pool;
  int64_t pads[2 * PG_AXES] = {0};
  int scheme = PG_PAD_EXPLICIT;
  if (is_word(r->value[PG_FLAG_PAD])) {
    if (!read_choice(r, PG_FLAG_PAD, pg_padding_names, &scheme)) return false;
  } else {
    if (!read_per_axis(r, PG_FLAG_PAD, 0, PG_MAX_WINDOW, pads, PG_COUNT(pads))) return false;
    /* A named scheme settles the output size by itself. */
    pool->ceil = r->value[PG_FLAG_CEIL] != NULL;
  }
  pool->padding = (pg_padding)scheme;
  for (int i = 0; i < PG_AXES; i++) {
    pool->window[i].pad_before = pads[i];
    pool->window[i].pad_after = pads[PG_AXES + i];
  }
  return true;
}

static bool read_global(const reader *r) {
  for (pg_flag flag = PG_FLAG_K; flag <= PG_FLAG_PAD; flag++) {
    if (r->value[flag])
      return refuse(r, flag, "--global pools whole planes; give one or the other");
  }
  r->pool->global = true;
  r->pool->padding = PG_PAD_EXPLICIT;
  return true;
}

static bool read_window(const reader *r) {
  if (r->value[PG_FLAG_GLOBAL]) return read_global(r);
  if (!r->value[PG_FLAG_K]) {
    return pg_bad_input(r->error, "the window is missing: give --k SIZE or --global%s",
                        r->value[PG_FLAG_KERNEL] ? "; --kernel picks a kernel by its name" : "");
  }
  int64_t size[PG_AXES] = {1, 1}, stride[PG_AXES] = {0}, dilation[PG_AXES] = {1, 1};
  if (!read_per_axis(r, PG_FLAG_K, 1, PG_MAX_WINDOW, size, PG_AXES) ||
      !read_per_axis(r, PG_FLAG_S, 1, PG_MAX_WINDOW, stride, PG_AXES) ||
      !read_per_axis(r, PG_FLAG_DILATION, 1, PG_MAX_DILATION, dilation, PG_AXES)) {
    return false;
  }
  if (size[0] * size[1] > PG_MAX_DIVISOR) {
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

static bool read_divisor(const reader *r) {
  const char *value = r->value[PG_FLAG_DIVISOR];
  int rule = PG_BY_NUMBER;
  int64_t number = 0;
  const bool read = !value || is_word(value)
                        ? read_choice(r, PG_FLAG_DIVISOR, pg_divisor_names, &rule)
                        : read_integer(r, PG_FLAG_DIVISOR, value, 1, PG_MAX_DIVISOR, &number);
  /* A maximum ignores it, so that one default can serve a mixed pool list. */
  if (read && r->pool->op != PG_MAX) {
    r->pool->divisor = (pg_divisor)rule;
    r->pool->divisor_number = number;
  }
  return read;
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
  static const char *const nan_rules[] = {"any", NULL};
  static const char *const roundings[] = {"tflite", NULL};
  int op, dtype, layout, unroll, only;
  if (!read_choice(r, PG_FLAG_OP, pg_op_names, &op) ||
      !read_choice(r, PG_FLAG_DTYPE, pg_dtype_names, &dtype) ||
      !read_choice(r, PG_FLAG_LAYOUT, pg_layout_names, &layout) ||
      !read_choice(r, PG_FLAG_UNROLL, pg_unroll_names, &unroll) ||
      !read_choice(r, PG_FLAG_NAN, nan_rules, &only) ||
      !read_choice(r, PG_FLAG_ROUNDING, roundings, &only)) {
    return false;
  }
  r->pool->op = (pg_op)op;
  r->pool->dtype = (pg_type)dtype;
  r->pool->layout = (pg_layout)layout;
  r->pool->unroll = (pg_unroll)unroll;
  return true;
}

bool pg_pool_from_flags(pg_arena *arena, const pg_flags *flags, pg_pool *pool, pg_error *error) {
  const reader r = {arena, flags->value, pool, error};
  const char *name = flags->value[PG_FLAG_NAME];
  *pool = (pg_pool){.name = name ? name : "pool", .kernel_filter = r.value[PG_FLAG_KERNEL]};
  const char *objection = name ? pg_name_objection(name) : NULL;
  if (objection) return refuse(&r, PG_FLAG_NAME, "%s", objection);
  if (!read_choices(&r) || !read_shape(&r) || !read_window(&r) || !read_divisor(&r) ||
      !read_clamp(&r) || !read_row_pitch(&r) || !read_max_code(&r)) {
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
