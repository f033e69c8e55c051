#include "kernel/constant.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "kernel/number_text.h"

/* Under -ffinite-math-only, a compiler drops what involves the largest float. */
static const char *lane_text(pg_arena *arena, pg_type type, double number) {
  const double largest = type == PG_F16 ? 65504 : FLT_MAX;
  const char *text = pg_number_text(arena, type, number);
  const bool is_largest = pg_types[type].is_float && fabs(number) >= largest && isfinite(number);
  return is_largest ? pg_format(arena, "@plain_strict(%s)", text) : text;
}

pg_value *pg_splat(pg_builder *b, const pg_vector *vector, double number, const char *hint) {
  /* Finding a float's shortest text is slow. */
  PG_EACH(earlier, b->constants) {
    const pg_call *made = &(*earlier)->call;
    if (made->vector == vector && made->number == number && number != 0) return (*earlier)->value;
  }
  const char *literal = lane_text(b->arena, vector->compute, number);
  return pg_emit_constant(b, (pg_call){PG_SPLAT, vector, .literal = literal, .number = number},
                          hint);
}

pg_value *pg_splat_index(pg_builder *b, const pg_vector *vector, const pg_expr *index,
                         const char *hint) {
  if (pg_is_known(index)) return pg_splat(b, vector, (double)index->value, hint);
  const pg_type type = pg_types[vector->compute].is_float ? PG_F32 : vector->compute;
  return pg_splat_formula(b, vector, pg_format(b->arena, "(%s)", pg_types[type].c_name), index, "",
                          hint);
}

typedef struct {
  const pg_geometry *geometry;
  bool varies;
} dependence;

static void note_dependence(pg_symbol *symbol, void *context) {
  dependence *d = context;
  bool is_fixed = symbol->definition != NULL;
  PG_EACH(argument, d->geometry->arguments) is_fixed |= *argument == symbol;
  d->varies |= !is_fixed;
}

pg_value *pg_splat_formula(pg_builder *b, const pg_vector *vector, const char *start,
                           const pg_expr *index, const char *end, const char *hint) {
  const pg_call call = {PG_SPLAT, vector, .literal = start, .scalar = index, .literal_end = end};
  /* Compilers move the rest out of loops themselves. */
  dependence d = {b->geometry, !strchr(start, '@')};
  pg_each_symbol(index, note_dependence, &d);
  return (d.varies ? pg_emit : pg_emit_constant)(b, call, hint);
}

pg_value *pg_literal(pg_builder *b, const pg_vector *vector, const double *numbers,
                     const char *hint) {
  pg_text list = pg_text_new(b->arena);
  bool uniform = true;
  for (int64_t i = 0; i < vector->lanes; i++) uniform &= numbers[i] == numbers[0];
  if (uniform) return pg_splat(b, vector, numbers[0], hint);
  for (int64_t i = 0; i < vector->lanes * vector->ways; i++) {
    pg_append_item(&list, ", ", lane_text(b->arena, vector->compute, numbers[i % vector->lanes]));
  }
  return pg_emit_constant(b, (pg_call){PG_LITERAL, vector, .literal = list.data}, hint);
}

pg_value *pg_explained(pg_builder *b, pg_value *constant, const char *format, ...) {
  if (constant->meaning) return constant;
  va_list arguments;
  va_start(arguments, format);
  constant->meaning = pg_vformat(b->arena, format, arguments);
  va_end(arguments);
  return constant;
}

pg_value *pg_order(pg_builder *b, const pg_vector *vector, const int64_t *sources) {
  const int64_t width = pg_types[vector->compute].bytes;
  pg_text lanes = pg_text_new(b->arena), bytes = pg_text_new(b->arena);
  for (int64_t i = 0; i < vector->lanes * vector->ways; i++) {
    const int64_t source = sources[i % vector->lanes];
    pg_append_item(&lanes, ", ", pg_format(b->arena, "%" PRId64, source));
    for (int64_t byte = 0; byte < width; byte++) {
      pg_append_item(&bytes, ", ", pg_format(b->arena, "%" PRId64, source * width + byte));
    }
  }
  const pg_call call = {PG_ORDER, vector, .literal = lanes.data, .byte_order = bytes.data};
  return pg_explained(b, pg_emit_constant(b, call, "order"),
                      "for permutes: the source of each lane, counted through their operands");
}
