#include "ops/probes.h"

#include "base/limits.h"
#include "base/map.h"
#include "emit/arithmetic.h"
#include "emit/call_text.h"
#include "emit/helpers.h"
#include "kernel/constant.h"
#include "ops/uses.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
  pg_arena *arena;
  const toolchain *tools;
  const pg_target *target;
  pg_text code;
  pg_map functions; /* Their numbers from 1, by their bodies: vectors share many. */
  size_t function_count;
} writer;

/* Doubles hold no more than 53 bits. */
static lane_type lane_type_of(pg_type type) {
  const pg_type_facts *facts = &pg_types[type];
  const double limit = 0x1p50;
  static const int fraction_bits[PG_TYPE_COUNT] = {[PG_F32] = 23, [PG_F16] = 10, [PG_BF16] = 7};
  if (facts->is_float)
    return (lane_type){-INFINITY, INFINITY, (int)facts->bytes, fraction_bits[type]};
  return (lane_type){fmax((double)facts->lowest, -limit), fmin((double)facts->highest, limit),
                     (int)facts->bytes, 0};
}

static const char *lane_type_text(pg_type type) {
  const lane_type lane = lane_type_of(type);
  if (lane.fraction_bits) {
    return format("{-__builtin_inff(), __builtin_inff(), %d, %d}", lane.bytes, lane.fraction_bits);
  }
  return format("{%.1f, %.1f, %d, 0}", lane.lowest, lane.highest, lane.bytes);
}

static const pg_expr *named(const writer *w, const char *text) {
  return pg_unknown(w->arena, text, 0, INT32_MAX);
}

static pg_value *value_named(const writer *w, const char *name) {
  pg_value *value = PG_NEW(w->arena, pg_value);
  value->symbol.name = name;
  return value;
}

static const char *lanes_text(const pg_vector *vector) {
  return vector->lanes_text ? format("(ptrdiff_t)%s", vector->lanes_text)
                            : format("%" PRId64, vector->lanes);
}

static void point_at(const writer *w, pg_call *call, const char *name, const char *way_step) {
  pg_pointer *pointer = PG_NEW(w->arena, pg_pointer);
  pointer->symbol = &value_named(w, name)->symbol;
  pointer->way_step = named(w, way_step);
  call->pointer = pointer;
  call->index = pg_constant(w->arena, 0);
}

/* A whole load or store of `value`, at `address`. */
static const char *transfer(const writer *w, const pg_vector *vector, pg_operation operation,
                            const char *value, const char *address) {
  const char *constness = operation == PG_LOAD ? "const " : "";
  if (vector->storage != vector->compute) {
    const char *bytes = format("*(%s%s *)%s", constness, vector->c_type, address);
    return operation == PG_LOAD ? bytes : format("%s = %s", bytes, value);
  }
  pg_call call = {operation, vector, pg_find_spelling(vector, operation, PG_ANY_IMMEDIATE),
                  .a = value_named(w, value), .length = named(w, lanes_text(vector))};
  cr_assert_not_null(call.spelling, "%s needs %s to be tested", vector->name,
                     pg_operations[operation].name);
  point_at(w, &call, format("((%s%s *)%s)", constness, pg_types[vector->storage].c_name, address),
           lanes_text(vector));
  return pg_call_text(w->arena, &call);
}

/* Returns NULL unless `where` is a register. */
static const pg_vector *vector_at(const pg_vector *vector, location where) {
  switch (where) {
  case VECTOR: return vector;
  case NARROW_VECTOR: return vector->narrow;
  case LOADER_VECTOR: return vector->loader;
  case SUBTOTAL_VECTOR: return vector->subtotals;
  case WIDE_VECTOR: return vector->wide;
  case FLOAT_VECTOR: return vector->floats;
  default: return NULL;
  }
}

static void declare_operand(const writer *w, pg_text *body, const pg_vector *vector, location where,
                            const char *name, const char *constness) {
  const char *address = format("x->%s", name);
  if (where >= TENSOR && where <= INDICES) {
    const pg_type stored = where == TENSOR ? vector->storage : PG_I64;
    const char *type = pg_types[where == BUFFER ? vector->compute : stored].c_name;
    pg_appendf(body, "  %s%s *p = (%s *)%s;\n", constness, type, type, address);
    return;
  }
  vector = vector_at(vector, where);
  if (!*constness || !vector) return;
  pg_appendf(body, "  const %s %s = %s;\n  (void)%s;\n", vector->c_type, name,
             transfer(w, vector, PG_LOAD, name, address), name);
}

/* The builder writes the lists of constants, so that they are as in a kernel. */
static pg_call sample_call(const writer *w, const pg_vector *vector, location kind, int n,
                           int vectors) {
  pg_kernel kernel = {.vector = vector};
  pg_builder b = {
      .arena = w->arena, .target = w->target, .kernel = &kernel, .bytes_left = HUGE_VAL};
  const lane_type type = lane_type_of(vector->compute);
  double numbers[PG_MAX_LANES];
  int64_t sources[PG_MAX_LANES];
  for (int i = 0; i < vector->lanes; i++) {
    numbers[i] = sample_lane(type, n, i);
    sources[i] = sample_source(vectors * vector->lanes, n, i);
  }
  if (kind == SAMPLE_VALUE) pg_splat(&b, vector, sample_value(type, n), "sample");
  if (kind == SAMPLE_LANES) pg_literal(&b, vector, numbers, "sample");
  if (kind == SAMPLE_ORDER) pg_order(&b, vector, sources);
  cr_assert(b.constants.count == 1 && !pg_is_refused(&b), "%s cannot make a constant",
            vector->name);
  pg_call call = b.constants.items[0]->call;
  call.length = named(w, "x->wanted_lanes");
  return call;
}

static void write_case(const writer *w, pg_text *body, const pg_vector *vector,
                       const meaning *means, use one) {
  pg_call call = {.vector = vector,
                  .spelling = one.spelling,
                  .a = value_named(w, "a"),
                  .b = value_named(w, "b"),
                  .c = value_named(w, "c"),
                  .d = value_named(w, "d"),
                  .scalar = named(w, means->a == TENSOR ? "x->tensor_size" : "x->base"),
                  .step = named(w, "x->step"),
                  .n = one.n ? pg_constant(w->arena, one.n) : named(w, "x->n"),
                  .length = named(w, "x->wanted_lanes"),
                  .stride = one.stride,
                  .phase = one.phase};
  point_at(w, &call, "p", "x->way_step");
  if (means->a == SAMPLE_VALUE || means->a == SAMPLE_LANES) {
    call = sample_call(w, vector, means->a, one.n, 1);
  }
  const bool is_of_two = means->counts == PAIR_SAMPLES;
  if (means->b == SAMPLE_ORDER || is_of_two) {
    const pg_call order = sample_call(w, vector, SAMPLE_ORDER, one.n, 1 + is_of_two);
    pg_appendf(body, "const %s %s = %s; ", vector->order_type, is_of_two ? "c" : "b",
               pg_call_text(w->arena, &order));
  }
  pg_appendf(body, "%s%s;", vector_at(vector, means->result) ? "result = " : "",
             pg_call_text(w->arena, &call));
}

static const char *probe_body(const writer *w, const pg_vector *vector, const meaning *means,
                              use_list uses) {
  pg_text body = pg_text_new(w->arena);
  if (w->tools->call_guard) pg_appendf(&body, "  %s\n", w->tools->call_guard);
  if (vector->prologue) pg_appendf(&body, "  %s\n", vector->prologue);
  if (means->a == TENSOR) pg_append(&body, "  const void *in = x->tensor;\n  (void)in;\n");
  declare_operand(w, &body, vector, means->a, "a", "const ");
  declare_operand(w, &body, vector, means->b, "b", "const ");
  if (means->counts == CHOICES) {
    declare_operand(w, &body, vector, VECTOR, "c", "const ");
    declare_operand(w, &body, vector, VECTOR, "d", "const ");
  }
  declare_operand(w, &body, vector, means->result, "result", "");
  const pg_vector *result = vector_at(vector, means->result);
  if (result) pg_appendf(&body, "  %s result;\n", result->c_type);
  pg_append(&body, "  switch (x->choice) {\n");
  for (size_t i = 0; i < uses.count; i++) {
    pg_appendf(&body, "  %s: { ", i ? format("case %zu", i) : "default");
    write_case(w, &body, vector, means, uses.items[i]);
    pg_append(&body, " break; }\n");
  }
  pg_append(&body, "  }\n");
  if (result) pg_appendf(&body, "  %s;\n", transfer(w, result, PG_STORE, "result", "x->result"));
  if (vector->epilogue) pg_appendf(&body, "  %s\n", vector->epilogue);
  return body.data;
}

static const char *attribute(const writer *w) {
  return w->target->attribute ? w->target->attribute : "";
}

static size_t define_probe(writer *w, const char *body) {
  size_t *number = pg_map_at(&w->functions, body);
  if (*number) return *number;
  *number = ++w->function_count;
  pg_appendf(&w->code, "\n%s\nstatic void probe%zu(const probe_arguments *x) {\n%s}\n",
             attribute(w), *number, body);
  return *number;
}

/* Returns the number of its probes. */
static size_t write_vector(writer *w, const pg_vector *vector) {
  pg_text rows = pg_text_new(w->arena);
  size_t count = 0;
  for (pg_operation operation = 0; operation < PG_OPERATION_COUNT; operation++) {
    const meaning *means = find_meaning(pg_operations[operation].name);
    cr_assert_not_null(means, "%s has no meaning", pg_operations[operation].name);
    const use_list uses = uses_of(w->arena, vector, operation, means->counts);
    if (!uses.count || means->result == SAMPLE_ORDER) continue;
    const size_t function = define_probe(w, probe_body(w, vector, means, uses));
    for (size_t i = 0; i < uses.count; i++, count++) {
      const use one = uses.items[i];
      pg_appendf(&rows, "  {\"%s\", probe%zu, %zu, %d, %d, %d},\n", means->name, function, i, one.n,
                 one.stride, one.phase);
    }
  }
  pg_appendf(&w->code, "\nstatic const probe probes_of_%s[] = {\n%s};\n", vector->name, rows.data);
  pg_appendf(&w->code, "%s static ptrdiff_t lanes_of_%s(void) { return %s; }\n", attribute(w),
             vector->name, lanes_text(vector));
  return count;
}

static const char *vector_row(const writer *w, const pg_vector *vector, size_t probe_count) {
  const char *subtotals =
      vector->subtotals ? format("&vectors[%td]", vector->subtotals - w->target->vectors.items)
                        : "NULL";
  return format("  {\"%s\", %s, %s, lanes_of_%s, %s, %" PRId64 ", %" PRId64 ", %" PRId64
                ", %d, %d, %d, probes_of_%s, %zu, %s},\n",
                vector->name, lane_type_text(vector->storage), lane_type_text(vector->compute),
                vector->name, vector->narrow ? format("lanes_of_%s", vector->narrow->name) : "NULL",
                vector->ways, vector->align, vector->store_align, vector->lanes_text != NULL,
                vector->masks_tails,
                vector->storage == PG_F16 && toolchain_misrounds_f16_ties(w->tools), vector->name,
                probe_count, subtotals);
}

size_t write_probes(const char *path, const toolchain *tools, const pg_target *target) {
  pg_arena arena = {0};
  writer w = {&arena, tools, target, pg_text_new(&arena), {&arena, NULL}, 0};
  pg_text table = pg_text_new(&arena);
  size_t total = 0;
  PG_EACH(vector, target->vectors) {
    const size_t count = write_vector(&w, vector);
    pg_append(&table, vector_row(&w, vector, count));
    total += count;
  }
  pg_helpers helpers = {.arena = &arena, .target = target, .prefix = "helper"};
  const char *code = pg_link_helpers(&arena, &helpers, w.code.data);
  pg_text definitions = pg_text_new(&arena);
  pg_define_used_functions(&definitions, code, "");
  pg_declare_helpers(&definitions, &helpers);
  pg_define_helpers(&definitions, &helpers);
  write_file(path, format("#include \"ops/driver/checker.h\"\n%s\n%s%s\n"
                          "static const probed_vector vectors[%zu] = {\n%s};\n"
                          "int main(void) {\n  check_vectors(vectors, %zu);\n  return 0;\n}\n",
                          target->prelude ? target->prelude : "", definitions.data, code,
                          target->vectors.count, table.data, target->vectors.count));
  pg_arena_free(&arena);
  return total;
}
