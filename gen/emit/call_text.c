#include "emit/call_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "spec/expr_print.h"

/* Whether the placeholder at `at` is a whole argument, and so needs no parentheses. */
static bool is_argument(const char *pattern, const char *at) {
  const bool opens = at == pattern || at[-1] == '(' || (at - pattern > 1 && at[-2] == ',');
  return opens && strchr(",)", at[2]);
}

static const char *address_text(pg_arena *arena, const pg_call *call, int way, bool bare) {
  const pg_expr *index =
      pg_add(arena, call->index, pg_affine(arena, call->pointer->way_step, way, 0));
  const char *text = pg_offset_text(arena, call->pointer->symbol->name, index);
  return bare || pg_is(index, 0) ? text : pg_format(arena, "(%s)", text);
}

static const char *placeholder_text(pg_arena *arena, const pg_call *call, char letter, bool bare) {
  switch (letter) {
  case 'a': return call->a->symbol.name;
  case 'b': return call->b->symbol.name;
  case 'c': return call->c->symbol.name;
  case 'd': return call->d->symbol.name;
  case 't': return (bare ? pg_expr_text : pg_operand_text)(arena, call->step);
  case 'n': return (bare ? pg_expr_text : pg_operand_text)(arena, call->n);
  case 'l': return (bare ? pg_expr_text : pg_operand_text)(arena, call->length);
  case 'k': return pg_format(arena, "%" PRId64, call->stride);
  case 'j': return pg_format(arena, "%" PRId64, call->phase);
  case 'y': return call->byte_order;
  case 'e':
    return pg_format(arena, "%s[%s]", call->pointer->symbol->name,
                     pg_expr_text(arena, call->index));
  case 'v':
    if (!call->scalar) return call->literal;
    if (!call->literal) return (bare ? pg_expr_text : pg_operand_text)(arena, call->scalar);
    return pg_format(arena, "%s%s%s", call->literal, pg_operand_text(arena, call->scalar),
                     call->literal_end);
  default: return address_text(arena, call, letter - 'p', bare);
  }
}

const char *pg_call_text(pg_arena *arena, const pg_call *call) {
  const char *pattern = call->spelling ? call->spelling->pattern : "$a";
  pg_text text = pg_text_new(arena);
  for (const char *at = pattern;; at += 2) {
    const size_t plain = strcspn(at, "$");
    pg_append_bytes(&text, at, plain);
    at += plain;
    if (!*at) return text.data;
    pg_append(&text, placeholder_text(arena, call, at[1], is_argument(pattern, at)));
  }
}
