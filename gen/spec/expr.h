/* Expressions: the integers of rules and of index arithmetic, folded as they are built.
 *
 * Each knows the range of its values, so a comparison that the ranges decide is a constant.
 * Division and remainder are C's. Expressions never change, and live in the arena given. */
#ifndef PG_EXPR_H
#define PG_EXPR_H

#include <stdint.h>

#include "base/arena.h"

typedef struct pg_expr pg_expr;

typedef enum {
  PG_CONSTANT,
  PG_SYMBOL,
  PG_SUM,
  PG_MULTIPLY,
  PG_DIVIDE,
  PG_WIDE_DIVIDE, /* Of a sum of products that emitted code must compute in 64 bits. */
  PG_REMAINDER,
  PG_SATURATED_SUM, /* These two are for emitted code, in which the others may overflow. */
  PG_SATURATED_PRODUCT,
  PG_MINIMUM,
  PG_MAXIMUM,
  PG_LESS,
  PG_AT_MOST,
  PG_GREATER,
  PG_AT_LEAST,
  PG_EQUAL,
  PG_UNEQUAL,
  PG_AND,
  PG_OR
} pg_expr_kind;

/* Something that emitted code refers to by name. */
typedef struct {
  const char *hint;          /* What to call it. */
  const char *name;          /* Set by the printer while the symbol is in scope. */
  const pg_expr *definition; /* For a size that follows from the open dimensions. */
  int64_t sample;            /* Its value while a cost is estimated. */
  int uses;
} pg_symbol;

typedef struct {
  int64_t factor;
  const pg_expr *atom; /* Neither a constant nor a sum. */
} pg_term;

struct pg_expr {
  pg_expr_kind kind;
  int64_t low, high; /* Bounds on the value; the ends of the type stand for no bound. */
  int64_t value;     /* Of a constant, or the constant term of a sum. */
  pg_symbol *symbol;
  const pg_expr *left, *right;
  const pg_term *terms;
  size_t term_count;
};

const pg_expr *pg_constant(pg_arena *arena, int64_t value);
const pg_expr *pg_unknown(pg_arena *arena, const char *hint, int64_t low, int64_t high);

/* Gives `value` a name, unless it is a constant or has one. */
const pg_expr *pg_define(pg_arena *arena, const char *hint, const pg_expr *value);

const pg_expr *pg_add(pg_arena *arena, const pg_expr *a, const pg_expr *b);
const pg_expr *pg_subtract(pg_arena *arena, const pg_expr *a, const pg_expr *b);

/* Returns a * factor + offset. */
const pg_expr *pg_affine(pg_arena *arena, const pg_expr *a, int64_t factor, int64_t offset);

/* Any kind from PG_MULTIPLY on. Dividing by zero gives zero. */
const pg_expr *pg_binary(pg_arena *arena, pg_expr_kind kind, const pg_expr *a, const pg_expr *b);
const pg_expr *pg_with_constant(pg_arena *arena, pg_expr_kind kind, const pg_expr *a, int64_t b);
const pg_expr *pg_not(pg_arena *arena, const pg_expr *a);

static inline bool pg_is_known(const pg_expr *e) { return e->kind == PG_CONSTANT; }
static inline bool pg_is(const pg_expr *e, int64_t value) {
  return pg_is_known(e) && e->value == value;
}
bool pg_same(const pg_expr *a, const pg_expr *b);

int64_t pg_evaluate_unknown(const pg_expr *e);

/* Computes `e` with each symbol at its definition, or else at its sample. */
static inline int64_t pg_evaluate(const pg_expr *e) {
  if (pg_is_known(e)) return e->value;
  return e->symbol && !e->symbol->definition ? e->symbol->sample : pg_evaluate_unknown(e);
}

/* Calls `visit` for each mention of a symbol in `e`, which may be NULL. */
void pg_each_symbol(const pg_expr *e, void (*visit)(pg_symbol *, void *), void *context);

#endif
