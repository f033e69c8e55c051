#include "kernel/builder.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "kernel/fuse.h"
#include "kernel/long_sums.h"
#include "kernel/nan_flag.h"
#include "kernel/position.h"

static pg_pointer *new_span(pg_builder *b, const char *hint, pg_pointer span, const pg_expr *size) {
  pg_pointer *pointer = PG_NEW(b->arena, pg_pointer);
  *pointer = span;
  pointer->symbol = PG_NEW(b->arena, pg_symbol);
  pointer->symbol->hint = hint;
  if (size) {
    pointer->offset = pg_constant(b->arena, 0);
    pointer->span_size = size;
    if (!span.way_step) pointer->way_step = size;
  }
  return pointer;
}

static const pg_pointer *tensor(pg_builder *b, const char *hint, const char *bytes, bool writable) {
  const pg_type element = b->geometry->pool->dtype;
  const pg_expr *size = pg_with_constant(b->arena, PG_DIVIDE, pg_field_of(b->geometry, bytes),
                                         pg_types[element].bytes);
  return new_span(b, hint, (pg_pointer){.element = element, .writable = writable}, size);
}

pg_builder *pg_begin_kernel(pg_arena *arena, const pg_geometry *geometry, const pg_target *target,
                            const pg_vector *vector, double code_bytes, bool flatten) {
  pg_builder *b = PG_NEW(arena, pg_builder);
  pg_kernel *kernel = PG_NEW(arena, pg_kernel);
  *b = (pg_builder){arena,         geometry, target,  kernel,
                    &kernel->body, {0},      flatten, .bytes_left = code_bytes,
                    .copies = 1};
  kernel->vector = vector;
  kernel->cache_trial = PG_NEW(arena, pg_cache_trial);
  kernel->watches_nans = pg_may_watch_nans(geometry->pool, vector);
  kernel->input = tensor(b, "in", "input_bytes", false);
  kernel->output = tensor(b, "out", "output_bytes", true);
  kernel->has_fixed_channels =
      pg_is_known(pg_field_of(geometry, "input_bytes")) && pg_field_of(geometry, "inner")->low > 1;
  if (geometry->pool->indices) {
    kernel->indices = new_span(b, "indices", (pg_pointer){.element = PG_I64, .writable = true},
                               kernel->output->span_size);
    kernel->indices->symbol->name = "indices";
  }
  return b;
}

/* A compiler may repeat a load for each use of its value, unless the target's spelling stops it. */
static void spell_shared_loads(pg_block block) {
  PG_EACH(item, block) {
    pg_statement *s = *item;
    spell_shared_loads(s->body);
    spell_shared_loads(s->otherwise);
    if (s->kind != PG_LET_VALUE || !s->call.spelling || s->call.operation != PG_LOAD) continue;
    if (s->symbol->uses <= 1 || s->value->is_accumulator) continue;
    const pg_spelling *once = pg_find_spelling(s->call.vector, PG_LOAD_ONCE, PG_ANY_IMMEDIATE);
    if (once) s->call.spelling = once;
  }
}

void pg_finish_kernel(pg_builder *b) {
  pg_prune(&b->kernel->body);
  spell_shared_loads(b->kernel->body);
  if (b->sums_in_blocks) pg_block_long_sums(b);
  pg_prune(&b->constants);
  b->kernel->body = pg_joined(b->arena, b->constants, b->kernel->body);
}

void pg_refuse(pg_builder *b, const char *id, const char *why) {
  if (!pg_is_refused(b)) pg_assume(b, id, pg_constant(b->arena, 0), why);
}

void pg_refuse_operation(pg_builder *b, const pg_vector *vector, const char *operation) {
  pg_refuse(b, "operation",
            pg_format(b->arena, "the vector %s lacks '%s'", vector->name, operation));
}

void pg_assume(pg_builder *b, const char *id, const pg_expr *need, const char *why) {
  pg_require(b->arena, (pg_condition){id, why, need, NULL}, &b->kernel->verdict);
}

static pg_statement *append(pg_builder *b, pg_statement statement) {
  pg_statement *copy = PG_NEW(b->arena, pg_statement);
  *copy = statement;
  PG_PUSH(b->arena, *b->block, copy);
  if (b->statements++ == PG_MAX_STATEMENTS) {
    pg_refuse(b, "statements",
              pg_format(b->arena, "the kernel has more than %d statements", PG_MAX_STATEMENTS));
  }
  return copy;
}

static void fill(pg_builder *b, pg_block *block, pg_body body, const pg_expr *index) {
  pg_block *outer = b->block;
  b->block = block;
  if (body.emit) body.emit(body.context, index);
  b->block = outer;
}

void pg_section(pg_builder *b, const char *comment, pg_body body, const pg_expr *index) {
  fill(b, &append(b, (pg_statement){PG_SECTION, .comment = comment})->body, body, index);
}

void pg_region(pg_builder *b, const char *comment, pg_body body) {
  const size_t first = b->block->count;
  fill(b, b->block, body, NULL);
  for (size_t i = first; i < b->block->count; i++) {
    if (!b->block->items[i]->comment) b->block->items[i]->comment = comment;
  }
}

void pg_loop(pg_builder *b, const char *hint, const pg_expr *first, const pg_expr *limit,
             const pg_expr *step, pg_body body) {
  const pg_expr *length = pg_subtract(b->arena, limit, first);
  if (length->high <= 0) return;
  if (length->low > 0 && length->high <= step->low) {
    pg_section(b, NULL, body, first);
    return;
  }
  if (b->flatten && pg_is_known(length) && pg_is_known(step)) {
    for (int64_t done = 0; done < length->value && !pg_is_refused(b); done += step->value) {
      const pg_expr *index = pg_affine(b->arena, first, 1, done);
      const char *comment =
          pg_is_known(index) ? pg_format(b->arena, "%s = %" PRId64, hint, index->value) : NULL;
      pg_section(b, comment, body, index);
    }
    return;
  }
  int64_t last = limit->high - 1;
  if (pg_is_known(first) && pg_is_known(limit) && pg_is_known(step))
    last -= (last - first->value) % step->value;
  const pg_expr *index = pg_unknown(b->arena, hint, first->low, last);
  pg_statement *loop = append(
      b, (pg_statement){PG_LOOP, index->symbol, .first = first, .limit = limit, .step = step});
  b->kernel->has_loops = true;
  fill(b, &loop->body, body, index);
}

void pg_foresee(pg_builder *b, double more, pg_body body) {
  const double copies = b->copies, foreseen = b->foreseen, bytes_left = b->bytes_left;
  b->copies *= 1 + more;
  fill(b, b->block, body, NULL);
  b->copies = copies;
  b->foreseen = fmin(b->foreseen, foreseen + (copies - 1) * (bytes_left - b->bytes_left));
}

void pg_branch(pg_builder *b, const pg_expr *condition, pg_body body, pg_body otherwise) {
  if (pg_is_known(condition)) {
    fill(b, b->block, condition->value ? body : otherwise, NULL);
    return;
  }
  pg_statement *branch = append(b, (pg_statement){PG_BRANCH, .first = condition});
  fill(b, &branch->body, body, NULL);
  fill(b, &branch->otherwise, otherwise, NULL);
}

const pg_expr *pg_let(pg_builder *b, const char *hint, const pg_expr *value) {
  if (value->kind == PG_CONSTANT || value->kind == PG_SYMBOL) return value;
  const pg_expr *named = pg_unknown(b->arena, hint, value->low, value->high);
  append(b, (pg_statement){PG_LET_INDEX, named->symbol, .first = value});
  return named;
}

static pg_pointer *derive(pg_builder *b, const pg_pointer *base, const char *hint,
                          const pg_expr *offset, const pg_expr *size) {
  pg_pointer moved = *base;
  moved.offset = pg_add(b->arena, base->offset, offset);
  pg_pointer *pointer = new_span(b, hint, moved, size);
  if (pg_is(offset, 0)) {
    pointer->symbol = base->symbol;
  } else {
    append(b,
           (pg_statement){PG_LET_POINTER, pointer->symbol, .first = offset, .call.pointer = base});
  }
  return pointer;
}

const pg_pointer *pg_pointer_at(pg_builder *b, const pg_pointer *base, const char *hint,
                                const pg_expr *offset) {
  return derive(b, base, hint, offset, NULL);
}

const pg_pointer *pg_slice(pg_builder *b, const pg_pointer *base, const char *hint,
                           const pg_expr *offset, const pg_expr *size, int64_t slack) {
  pg_pointer *slice = derive(b, base, hint, offset, pg_affine(b->arena, size, 1, slack));
  if (base == b->kernel->input || base == b->kernel->output) slice->way_step = size;
  return slice;
}

const pg_pointer *pg_beyond(pg_builder *b, const pg_pointer *base, const pg_expr *distance) {
  pg_pointer *pointer = PG_NEW(b->arena, pg_pointer);
  *pointer = *base;
  pointer->offset = pg_subtract(b->arena, base->offset, distance);
  return pointer;
}

const pg_pointer *pg_buffer(pg_builder *b, const pg_vector *vector, const char *hint,
                            int64_t count) {
  const pg_expr *size = pg_constant(b->arena, count);
  const pg_pointer *buffer = new_span(
      b, hint, (pg_pointer){.element = vector->compute, .writable = true, .in_buffer = true}, size);
  append(b, (pg_statement){PG_LET_BUFFER, buffer->symbol, .first = size, .call.pointer = buffer});
  b->kernel->stack_bytes += count * pg_types[vector->compute].bytes;
  if (b->kernel->stack_bytes > b->target->limits.stack_bytes) {
    pg_refuse(b, "stack", "its buffer outgrows the target's stack budget");
  }
  return buffer;
}

const pg_expr *pg_lanes_of(pg_builder *b, const pg_vector *vector) {
  if (!vector->lanes_text) return vector->count;
  PG_EACH(count, b->lane_counts) {
    if ((*count)->low == vector->lanes) return *count;
  }
  const pg_vector *own = b->kernel->vector;
  const bool is_own = vector->lanes == own->lanes;
  const char *name =
      is_own ? "lanes" : pg_format(b->arena, "%s_lanes", pg_type_names[vector->compute]);
  const pg_expr *count = pg_unknown(b->arena, name, vector->count->low, vector->count->high);
  count->symbol->definition = (is_own ? own : vector)->count;
  PG_PUSH(b->arena, b->lane_counts, count);
  return count;
}

/* Lanes that no operand defines need not be computed. */
static const pg_expr *length_of(pg_builder *b, const pg_call *call) {
  const pg_expr *all = pg_lanes_of(b, call->vector);
  if (call->pointer || !call->a) return call->n ? call->n : all;
  if (call->a->vector->lanes != call->vector->lanes || call->operation == PG_WIDE_EVEN ||
      call->operation == PG_WIDE_ODD || call->operation == PG_SPREAD) {
    return all;
  }
  if (call->operation == PG_FIRST) return call->b->length;
  if (call->operation == PG_SHIFT_IN) return pg_add(b->arena, call->a->length, call->n);
  return call->b && call->a->length == all ? call->b->length : call->a->length;
}

static pg_value *define(pg_builder *b, pg_call call, const char *hint) {
  pg_value *value = PG_NEW(b->arena, pg_value);
  const bool is_total = call.operation == PG_TOTAL_MAX || call.operation == PG_TOTAL_ADD;
  const pg_vector *vector = call.c ? call.c->vector : pg_result_vector(call.vector, call.operation);
  value->vector = vector ? vector : call.vector; /* Without one, the kernel is refused. */
  value->length = is_total ? pg_constant(b->arena, 1) : length_of(b, &call);
  if (value->vector->lanes != call.vector->lanes) value->length = pg_lanes_of(b, value->vector);

  value->symbol.hint = hint;
  value->position = pg_position_of(b->arena, &call);
  value->c_type = call.operation == PG_ORDER ? call.vector->order_type : value->vector->c_type;
  value->origin =
      &append(b, (pg_statement){PG_LET_VALUE, &value->symbol, value, .call = call})->call;
  return value;
}

static void refuse_call(pg_builder *b, const pg_call *call, int64_t immediate) {
  const char *name = pg_operations[call->operation].name;
  if (!call->vector->spellings[call->operation].count) {
    pg_refuse_operation(b, call->vector, name);
    return;
  }
  const char *count = immediate == PG_ANY_IMMEDIATE ? "that only run time knows"
                                                    : pg_format(b->arena, "of %" PRId64, immediate);
  pg_refuse(b, "operation",
            pg_format(b->arena, "the vector %s lacks '%s' for a $%c %s", call->vector->name, name,
                      call->stride ? 'k' : 'n', count));
}

pg_value *pg_emit(pg_builder *b, pg_call call, const char *hint) {
  call = pg_fuse(call);
  const int64_t n = call.n && pg_is_known(call.n) ? call.n->value : PG_ANY_IMMEDIATE;
  const int64_t immediate = call.stride ? call.stride : n;
  call.spelling = pg_find_spelling(call.vector, call.operation, immediate);
  if (!call.spelling) {
    refuse_call(b, &call, immediate);
  } else {
    const pg_spelling *exact = call.spelling;
    const pg_operation bare = pg_bare_operation(&call);
    if (b->kernel->watches_nans && bare != call.operation)
      call.spelling = pg_find_spelling(call.vector, bare, immediate);
    if (exact->has_length || call.spelling->has_length) call.length = length_of(b, &call);
    const bool is_load = call.operation == PG_LOAD || call.operation == PG_LOAD_PART;
    if (is_load && exact->has_value) call.scalar = b->kernel->input->span_size;
    const double accesses =
        call.pointer ? (double)call.vector->ways + pg_is_out_of_reach(&call) : 0;
    const double instructions = accesses + pg_added_cost(&call);
    const double bytes = instructions * b->target->machine.instruction_bytes;
    b->bytes_left -= bytes;
    if (b->block != &b->constants) b->foreseen += (b->copies - 1) * bytes;
    if (b->bytes_left < b->foreseen)
      pg_refuse(b, "code-size", "it outgrows the target's code budget");
  }
  if (!call.pointer || !call.a) return define(b, call, hint);
  append(b, (pg_statement){PG_EFFECT, .call = call});
  return NULL;
}

pg_value *pg_apply(pg_builder *b, pg_operation operation, pg_value *a, pg_value *other,
                   const char *hint) {
  return pg_emit(b, (pg_call){operation, a->vector, .a = a, .b = other}, hint);
}

pg_value *pg_mul_round(pg_builder *b, pg_value *a, pg_value *multiplier, int shift,
                       const char *hint) {
  const pg_expr *n = pg_constant(b->arena, shift);
  return pg_emit(b, (pg_call){PG_MUL_ROUND, a->vector, .a = a, .b = multiplier, .n = n}, hint);
}

pg_value *pg_emit_constant(pg_builder *b, pg_call call, const char *hint) {
  PG_EACH(earlier, b->constants) {
    const pg_call *made = &(*earlier)->call;
    if (made->vector == call.vector && made->operation == call.operation &&
        strcmp(made->literal, call.literal) == 0 &&
        (!call.scalar || (pg_same(made->scalar, call.scalar) &&
                          strcmp(made->literal_end, call.literal_end) == 0))) {
      return (*earlier)->value;
    }
  }
  pg_block *outer = b->block;
  b->block = &b->constants;
  pg_value *value = pg_emit(b, call, hint);
  value->is_constant = true;
  b->block = outer;
  return value;
}

pg_value *pg_accumulator(pg_builder *b, const char *hint, pg_value *start) {
  pg_value *accumulator = define(b, (pg_call){.vector = start->vector, .a = start}, hint);
  accumulator->is_accumulator = true;
  accumulator->position = pg_running_position(b->arena, start->position);
  return accumulator;
}

void pg_assign(pg_builder *b, pg_value *accumulator, pg_value *value) {
  accumulator->length = value->length;
  if (!accumulator->position)
    accumulator->position = pg_running_position(b->arena, value->position);
  append(b, (pg_statement){PG_ASSIGN, &accumulator->symbol, accumulator,
                           .call = {.vector = value->vector, .a = value}});
}
