#include "emit/printer.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/c_text.h"
#include "base/map.h"
#include "emit/call_text.h"
#include "emit/prefetch.h"
#include "emit/signature.h"
#include "emit/sizes.h"
#include "kernel/nan_flag.h"
#include "kernel/position.h"
#include "spec/expr_print.h"

typedef struct {
  pg_arena *arena;
  pg_text *out;
  pg_helpers *helpers;
  pg_map taken;              /* For each name in scope, how many were made from it. */
  PG_LIST(size_t *) changes; /* Counters to take back when their scope ends. */
  bool is_exact;             /* Spellings give way to their exact forms. */
} printer;

static size_t take(printer *p, const char *name) {
  size_t *counter = pg_map_at(&p->taken, name);
  PG_PUSH(p->arena, p->changes, counter);
  return (*counter)++;
}

/* Names a symbol `hint`, with a number if that name is in scope. */
static const char *name_as(printer *p, pg_symbol *symbol, const char *hint) {
  const char *joint = isdigit((unsigned char)hint[strlen(hint) - 1]) ? "_" : "";
  for (;;) {
    const size_t number = take(p, hint);
    symbol->name = number ? pg_format(p->arena, "%s%s%zu", hint, joint, number) : hint;
    if (!number || !take(p, symbol->name)) return symbol->name;
  }
}

static const char *name_symbol(printer *p, pg_symbol *symbol) {
  return name_as(p, symbol, symbol->hint);
}

static const char *name_value(printer *p, pg_value *value) {
  return name_as(p, &value->symbol, pg_name_at(p->arena, value->symbol.hint, value->position));
}

static void print_block(printer *p, pg_block block, int depth);

static const char *linked(printer *p, const char *code) {
  return pg_link_helpers(p->arena, p->helpers, code);
}

static void print_loop(printer *p, const pg_statement *loop, int depth) {
  const char *first = pg_expr_text(p->arena, loop->first);
  const char *limit = pg_expr_text(p->arena, loop->limit);
  const char *name = name_symbol(p, loop->symbol);
  const char *step = pg_is(loop->step, 1)
                         ? "++"
                         : pg_format(p->arena, " += %s", pg_expr_text(p->arena, loop->step));
  if (loop->unroll) {
    pg_append_code(p->out, depth, "#pragma GCC unroll %" PRId64, loop->unroll);
  } else if (p->helpers->target->loop_pragma) {
    pg_append_code(p->out, depth, "%s", p->helpers->target->loop_pragma);
  }
  pg_append_code(p->out, depth, "for (ptrdiff_t %s = %s; %s < %s; %s%s) {", name, first, name,
                 limit, name, step);
  print_block(p, loop->body, depth + 1);
  pg_append_code(p->out, depth, "}");
}

static void print_branch(printer *p, const pg_statement *branch, int depth) {
  pg_append_code(p->out, depth, "if (%s) {", pg_expr_text(p->arena, branch->first));
  print_block(p, branch->body, depth + 1);
  if (branch->otherwise.count) {
    pg_append_code(p->out, depth, "} else {");
    print_block(p, branch->otherwise, depth + 1);
  }
  pg_append_code(p->out, depth, "}");
}

static bool declares_names(pg_block block) {
  PG_EACH(statement, block) {
    if ((*statement)->kind > PG_SECTION && (*statement)->kind < PG_ASSIGN) return true;
    if ((*statement)->kind == PG_SECTION) return true;
  }
  return false;
}

/* Braces only serve to end the section's names before the next statement. */
static void print_section(printer *p, const pg_statement *section, int depth, bool is_last) {
  const bool braced = !is_last && declares_names(section->body);
  if (braced) pg_append_code(p->out, depth, "{");
  print_block(p, section->body, depth + braced);
  if (braced) pg_append_code(p->out, depth, "}");
}

static const char *call_text(const printer *p, pg_call call) {
  pg_spelling exact = {0};
  if (p->is_exact && call.spelling && call.spelling->exact) {
    exact.pattern = call.spelling->exact;
    call.spelling = &exact;
  }
  return pg_call_text(p->arena, &call);
}

static void print_simple(printer *p, const pg_statement *s, int depth) {
  const pg_pointer *pointer = s->call.pointer;
  if (s->kind == PG_LET_INDEX) {
    pg_append_code(p->out, depth, "const ptrdiff_t %s = %s;", name_symbol(p, s->symbol),
                   pg_expr_text(p->arena, s->first));
  } else if (s->kind == PG_LET_POINTER) {
    pg_append_code(p->out, depth, "%s%s *%s = %s;", pointer->writable ? "" : "const ",
                   pg_types[pointer->element].c_name, name_symbol(p, s->symbol),
                   pg_offset_text(p->arena, pointer->symbol->name, s->first));
  } else if (s->kind == PG_LET_BUFFER) {
    const char *alignment = p->helpers->target->buffer_attribute;
    pg_append_code(p->out, depth, "%s %s[%" PRId64 "]%s%s;", pg_types[pointer->element].c_name,
                   name_symbol(p, s->symbol), s->first->value, alignment ? " " : "",
                   alignment ? alignment : "");
  } else {
    const char *call = linked(p, call_text(p, s->call));
    if (s->kind == PG_LET_VALUE) {
      pg_append_code(p->out, depth, "%s%s %s = %s;", s->value->is_accumulator ? "" : "const ",
                     linked(p, s->value->c_type), name_value(p, s->value), call);
    } else if (s->kind == PG_ASSIGN) {
      pg_append_code(p->out, depth, "%s = %s;", s->symbol->name, call);
    } else {
      pg_append_code(p->out, depth, "%s;", call);
    }
  }
}

static void end_scope(printer *p, size_t changes_before) {
  while (p->changes.count > changes_before) --*p->changes.items[--p->changes.count];
}

/* A run of constants with one meaning has one comment. */
static void print_meaning(printer *p, pg_block block, size_t i, int depth) {
  const pg_value *value = block.items[i]->value, *last = i ? block.items[i - 1]->value : NULL;
  if (!value || !value->meaning || block.items[i]->kind != PG_LET_VALUE) return;
  if (!last || !last->meaning || strcmp(last->meaning, value->meaning) != 0)
    pg_append_code(p->out, depth, "/* %s */", value->meaning);
}

static void print_block(printer *p, pg_block block, int depth) {
  const size_t outside = p->changes.count;
  for (size_t i = 0; i < block.count; i++) {
    const pg_statement *statement = block.items[i];
    const size_t before = p->changes.count;
    if (statement->comment && (!i || statement->comment != block.items[i - 1]->comment))
      pg_append_code(p->out, depth, "/* %s */", statement->comment);
    if (statement->kind == PG_LOOP) {
      print_loop(p, statement, depth);
      end_scope(p, before);
    } else if (statement->kind == PG_BRANCH) {
      print_branch(p, statement, depth);
    } else if (statement->kind == PG_SECTION) {
      print_section(p, statement, depth, i + 1 == block.count);
    } else {
      print_meaning(p, block, i, depth);
      print_simple(p, statement, depth);
    }
  }
  end_scope(p, outside);
}

static const char *part_parameters(const pg_pool *pool) {
  return pool->in_parts ? ", ptrdiff_t part, ptrdiff_t parts" : "";
}

static void print_function(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                           const pg_kernel *kernel, const char *name, bool is_exact) {
  printer p = {out->arena, out, helpers, {out->arena, NULL}, {0}, is_exact};
  const pg_pool *pool = geometry->pool;
  const char *element = pg_types[pool->dtype].c_name;
  if (helpers->target->attribute) pg_appendf(out, "%s\n", helpers->target->attribute);
  pg_append_code(out, 0, "static void %s(const %s *__restrict %s, %s *__restrict %s%s%s) {", name,
                 element, name_symbol(&p, kernel->input->symbol), element,
                 name_symbol(&p, kernel->output->symbol), pg_kernel_parameters(p.arena, pool),
                 part_parameters(pool));
  if (pool->in_parts) {
    take(&p, "part");
    take(&p, "parts");
  }

  pg_sizes sizes = {out, geometry, pool->generality ? "p->" : NULL, {0}};
  pg_declare_block_sizes(&sizes, kernel->body);
  PG_EACH(symbol, sizes.declared) take(&p, (*symbol)->hint);
  for (int i = 0; i < PG_DIMENSIONS && !pool->generality; i++) {
    const pg_symbol *dimension = geometry->dimension[i]->symbol;
    if (dimension && !take(&p, dimension->hint))
      pg_append_code(out, 1, "(void)%s;", dimension->hint);
  }
  const pg_vector *vector = kernel->vector;
  if (vector->prologue) pg_append_code(out, 1, "%s", linked(&p, vector->prologue));
  /* A second run finds the tensors in the cache. */
  print_block(
      &p, is_exact ? kernel->body : pg_with_prefetches(p.arena, kernel, geometry, helpers->target),
      1);
  if (vector->epilogue) pg_append_code(out, 1, "%s", linked(&p, vector->epilogue));
  pg_append(out, "}\n");
}

static void print_statements(pg_text *out, pg_helpers *helpers, pg_strings statements) {
  PG_EACH(statement, statements)
    pg_append_code(out, 1, "%s", pg_link_helpers(out->arena, helpers, *statement));
}

static void print_watching_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                                  const pg_kernel *kernel, const char *name) {
  static const char *const forms[] = {"bare", "exact"};
  pg_arena *arena = out->arena;
  const pg_pool *pool = geometry->pool;
  const pg_status_flag *flag = pg_watched_flag(kernel);
  for (size_t is_exact = 0; is_exact < PG_COUNT(forms); is_exact++) {
    if (kernel->watches_nans) pg_spell_maxima(kernel->body, is_exact ? PG_EXACT : PG_BARE);
    if (flag->attribute) pg_appendf(out, "%s\n", flag->attribute);
    print_function(out, helpers, geometry, kernel, pg_format(arena, "%s_%s", name, forms[is_exact]),
                   is_exact);
    pg_append(out, "\n");
  }
  if (kernel->watches_nans) pg_spell_maxima(kernel->body, PG_BARE); /* As estimates expect it. */

  const char *element = pg_types[pool->dtype].c_name;
  const char *arguments =
      pg_format(arena, "(in, out%s%s%s)", pool->generality ? "" : pg_indices_text(arena, pool, ""),
                pool->generality ? ", p" : pg_open_dimensions(arena, pool, ""),
                pool->in_parts ? ", part, parts" : "");
  if (helpers->target->attribute) pg_appendf(out, "%s\n", helpers->target->attribute);
  pg_append_code(out, 0, "static void %s(const %s *in, %s *out%s%s) {", name, element, element,
                 pg_kernel_parameters(arena, pool), part_parameters(pool));
  print_statements(out, helpers, flag->start);
  pg_append_code(out, 1, "%s_bare%s;", name, arguments);
  pg_append_code(out, 1, "if (%s) %s_exact%s;", pg_link_helpers(arena, helpers, flag->test), name,
                 arguments);
  print_statements(out, helpers, flag->finish);
  pg_append(out, "}\n");
}

void pg_print_kernel(pg_text *out, pg_helpers *helpers, const pg_geometry *geometry,
                     const pg_kernel *kernel, const char *name) {
  if (pg_watched_flag(kernel)) {
    print_watching_kernel(out, helpers, geometry, kernel, name);
  } else {
    print_function(out, helpers, geometry, kernel, name, false);
  }
}
