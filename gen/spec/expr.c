#include "spec/expr.h"

#include <stdlib.h>

#include "base/integers.h"

/* Arithmetic saturates, symmetrically so that any value can be negated. */
#define UNBOUNDED INT64_MAX

static int64_t plus(int64_t a, int64_t b) {
  int64_t sum;
  if (__builtin_add_overflow(a, b, &sum)) return a < 0 ? -UNBOUNDED : UNBOUNDED;
  return pg_greater(sum, -UNBOUNDED);
}

static int64_t times(int64_t a, int64_t b) {
  int64_t product;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) != (b < 0) ? -UNBOUNDED : UNBOUNDED;
  return pg_greater(product, -UNBOUNDED);
}

/* Adds two bounds of which `none` means that there is no bound. */
static int64_t add_bounds(int64_t a, int64_t b, int64_t none) {
  return a == none || b == none ? none : plus(a, b);
}

static int64_t compute(pg_expr_kind kind, int64_t a, int64_t b) {
  switch (kind) {
  case PG_SATURATED_SUM: return plus(a, b);
  case PG_SATURATED_PRODUCT:
  case PG_MULTIPLY: return times(a, b);
  case PG_DIVIDE:
  case PG_WIDE_DIVIDE: return b ? a / b : 0;
  case PG_REMAINDER: return b ? a % b : 0;
  case PG_MINIMUM: return pg_lesser(a, b);
  case PG_MAXIMUM: return pg_greater(a, b);
  case PG_LESS: return a < b;
  case PG_AT_MOST: return a <= b;
  case PG_GREATER: return a > b;
  case PG_AT_LEAST: return a >= b;
  case PG_EQUAL: return a == b;
  case PG_UNEQUAL: return a != b;
  case PG_AND: return a && b;
  default: return a || b;
  }
}

static const pg_expr *keep(pg_arena *arena, pg_expr e) {
  pg_expr *copy = PG_NEW(arena, pg_expr);
  *copy = e;
  return copy;
}

const pg_expr *pg_constant(pg_arena *arena, int64_t value) {
  value = pg_greater(value, -UNBOUNDED);
  return keep(arena, (pg_expr){.kind = PG_CONSTANT, .low = value, .high = value, .value = value});
}

const pg_expr *pg_unknown(pg_arena *arena, const char *hint, int64_t low, int64_t high) {
  pg_symbol *symbol = PG_NEW(arena, pg_symbol);
  symbol->hint = hint;
  return keep(arena, (pg_expr){.kind = PG_SYMBOL, .low = low, .high = high, .symbol = symbol});
}

const pg_expr *pg_define(pg_arena *arena, const char *hint, const pg_expr *value) {
  if (value->kind == PG_CONSTANT || value->kind == PG_SYMBOL) return value;
  const pg_expr *named = pg_unknown(arena, hint, value->low, value->high);
  named->symbol->definition = value;
  return named;
}

bool pg_same(const pg_expr *a, const pg_expr *b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || a->value != b->value || a->symbol != b->symbol ||
      a->term_count != b->term_count) {
    return false;
  }
  for (size_t i = 0; i < a->term_count; i++) {
    const pg_term *s = &a->terms[i], *t = &b->terms[i];
    if (s->factor != t->factor || !pg_same(s->atom, t->atom)) return false;
  }
  return pg_same(a->left, b->left) && pg_same(a->right, b->right);
}

/* A sum under construction. */
typedef struct {
  pg_term *terms;
  size_t count;
  int64_t constant;
} linear;

static void add_term(linear *sum, const pg_expr *atom, int64_t factor) {
  size_t i = 0;
  while (i < sum->count && !pg_same(sum->terms[i].atom, atom)) i++;
  if (i == sum->count) sum->terms[sum->count++] = (pg_term){0, atom};
  sum->terms[i].factor = plus(sum->terms[i].factor, factor);
}

static void add_multiple(linear *sum, const pg_expr *e, int64_t factor) {
  sum->constant = plus(sum->constant, times(e->value, factor));
  if (e->kind != PG_CONSTANT && e->kind != PG_SUM) add_term(sum, e, factor);
  for (size_t i = 0; i < e->term_count; i++) {
    add_term(sum, e->terms[i].atom, times(e->terms[i].factor, factor));
  }
}

static const pg_expr *finish_sum(pg_arena *arena, linear sum) {
  pg_expr e = {PG_SUM, sum.constant, sum.constant, sum.constant, .terms = sum.terms};
  for (size_t i = 0; i < sum.count; i++) {
    const pg_term term = sum.terms[i];
    if (!term.factor) continue;
    sum.terms[e.term_count++] = term;
    const int64_t one = times(term.atom->low, term.factor);
    const int64_t other = times(term.atom->high, term.factor);
    e.low = add_bounds(e.low, pg_lesser(one, other), -UNBOUNDED);
    e.high = add_bounds(e.high, pg_greater(one, other), UNBOUNDED);
  }
  if (!e.term_count) return pg_constant(arena, e.value);
  if (e.term_count == 1 && !e.value && e.terms[0].factor == 1) return e.terms[0].atom;
  return keep(arena, e);
}

static linear start_sum(pg_arena *arena, size_t terms, int64_t constant) {
  return (linear){pg_alloc(arena, terms * sizeof(pg_term)), 0, constant};
}

static const pg_expr *combine(pg_arena *arena, const pg_expr *a, const pg_expr *b, int64_t sign) {
  if (pg_is_known(b)) return pg_affine(arena, a, 1, sign * b->value);
  if (pg_is_known(a)) return pg_affine(arena, b, sign, a->value);
  linear sum = start_sum(arena, a->term_count + b->term_count + 2, 0);
  add_multiple(&sum, a, 1);
  add_multiple(&sum, b, sign);
  return finish_sum(arena, sum);
}

const pg_expr *pg_add(pg_arena *arena, const pg_expr *a, const pg_expr *b) {
  return combine(arena, a, b, 1);
}

const pg_expr *pg_subtract(pg_arena *arena, const pg_expr *a, const pg_expr *b) {
  return combine(arena, a, b, -1);
}

const pg_expr *pg_affine(pg_arena *arena, const pg_expr *a, int64_t factor, int64_t offset) {
  if (factor == 1 && !offset) return a;
  if (pg_is_known(a)) return pg_constant(arena, plus(times(a->value, factor), offset));
  linear sum = start_sum(arena, a->term_count + 1, offset);
  add_multiple(&sum, a, factor);
  return finish_sum(arena, sum);
}

/* Returns e / divisor if that is exact term by term, else NULL. */
static const pg_expr *exact_quotient(pg_arena *arena, const pg_expr *e, int64_t divisor) {
  if (e->kind != PG_SUM || e->value % divisor) return NULL;
  linear sum = start_sum(arena, e->term_count, e->value / divisor);
  for (size_t i = 0; i < e->term_count; i++) {
    if (e->terms[i].factor % divisor) return NULL;
    add_term(&sum, e->terms[i].atom, e->terms[i].factor / divisor);
  }
  return finish_sum(arena, sum);
}

static bool is_true(const pg_expr *e) { return e->low > 0 || e->high < 0; }

static const pg_expr *truth(pg_arena *arena, const pg_expr *e) {
  return e->low >= 0 && e->high <= 1 ? e : pg_with_constant(arena, PG_UNEQUAL, e, 0);
}

static const pg_expr *simplify_product(pg_arena *arena, const pg_expr *a, const pg_expr *b) {
  if (pg_is_known(a)) return pg_affine(arena, b, a->value, 0);
  if (a->term_count != 1 || a->value) return NULL;
  const pg_expr *product = pg_binary(arena, PG_MULTIPLY, a->terms[0].atom, b);
  return pg_affine(arena, product, a->terms[0].factor, 0);
}

static const pg_expr *simplify_division(pg_arena *arena, pg_expr_kind kind, const pg_expr *a,
                                        const pg_expr *b) {
  if (pg_is(a, 0) || pg_is(b, 0)) return pg_constant(arena, 0);
  if (!pg_is_known(b)) return NULL;
  const pg_expr *quotient = b->value == 1 ? a : exact_quotient(arena, a, b->value);
  return quotient && kind == PG_REMAINDER ? pg_constant(arena, 0) : quotient;
}

static const pg_expr *simplify_logic(pg_arena *arena, pg_expr_kind kind, const pg_expr *a,
                                     const pg_expr *b) {
  if (!is_true(a) && !pg_is(a, 0)) return NULL;
  return is_true(a) == (kind == PG_OR) ? pg_constant(arena, is_true(a)) : truth(arena, b);
}

static bool compares_with_constant(const pg_expr *e) {
  return e->kind >= PG_LESS && e->kind < PG_AND && pg_is_known(e->right);
}

/* Two tests of one value may settle each other, as in `w < 4 && w > 7`, which compilers warn of.
 * The result can change only beside their constants. */
static const pg_expr *simplify_overlap(pg_arena *arena, pg_expr_kind kind, const pg_expr *a,
                                       const pg_expr *b) {
  if (!compares_with_constant(a) || !compares_with_constant(b) || !pg_same(a->left, b->left))
    return NULL;
  const int64_t limits[] = {a->right->value, b->right->value};
  bool occurs[] = {false, false};
  for (int i = 0; i < 2; i++) {
    for (int beside = -1; beside <= 1; beside++) {
      const int64_t x = plus(limits[i], beside);
      occurs[compute(kind, compute(a->kind, x, limits[0]), compute(b->kind, x, limits[1]))] = true;
    }
  }
  return occurs[false] && occurs[true] ? NULL : pg_constant(arena, occurs[true]);
}

static const pg_expr *simplify_order(pg_arena *arena, pg_expr_kind kind, const pg_expr *a,
                                     const pg_expr *b) {
  if (pg_is(b, UNBOUNDED) && (kind == PG_AT_MOST || kind == PG_GREATER))
    return pg_constant(arena, kind == PG_AT_MOST);
  const pg_expr *gap = pg_subtract(arena, a, b);
  if (kind == PG_MINIMUM || kind == PG_MAXIMUM) {
    if (gap->low < 0 && gap->high > 0) return NULL;
    return (gap->high <= 0) == (kind == PG_MINIMUM) ? a : b;
  }
  const int64_t result = compute(kind, gap->low, 0);
  const bool spans_zero = gap->low < 0 && gap->high > 0;
  if (result != compute(kind, gap->high, 0) || spans_zero) return NULL;
  return pg_constant(arena, result);
}

/* Returns something simpler than a new node, or NULL. */
static const pg_expr *simplify(pg_arena *arena, pg_expr_kind kind, const pg_expr *a,
                               const pg_expr *b) {
  const pg_expr *simpler;
  switch (kind) {
  case PG_MULTIPLY:
    simpler = simplify_product(arena, a, b);
    return simpler ? simpler : simplify_product(arena, b, a);
  case PG_DIVIDE:
  case PG_REMAINDER: return simplify_division(arena, kind, a, b);
  case PG_WIDE_DIVIDE:
    return a->high <= INT32_MAX || pg_is(b, 1) ? pg_binary(arena, PG_DIVIDE, a, b) : NULL;
  case PG_SATURATED_SUM:
  case PG_SATURATED_PRODUCT: return NULL;
  case PG_AND:
  case PG_OR:
    simpler = simplify_logic(arena, kind, a, b);
    if (!simpler) simpler = simplify_logic(arena, kind, b, a);
    return simpler ? simpler : simplify_overlap(arena, kind, a, b);
  default: return simplify_order(arena, kind, a, b);
  }
}

static void set_range(pg_expr *e) {
  const pg_expr *a = e->left, *b = e->right;
  const int64_t reach = pg_greater(llabs(a->low), llabs(a->high));
  if (e->kind >= PG_LESS) {
    e->high = 1;
  } else if (e->kind == PG_REMAINDER || (e->kind == PG_DIVIDE && b->low <= 0)) {
    e->high = e->kind == PG_REMAINDER && b->low > 0 ? pg_lesser(reach, b->high - 1) : reach;
    e->low = a->low >= 0 && b->low >= 0 ? 0 : -e->high;
  } else {
    /* The rest are monotonic in each operand, so the extremes are at the corners. */
    e->low = UNBOUNDED;
    e->high = -UNBOUNDED;
    for (int corner = 0; corner < 4; corner++) {
      const int64_t at =
          compute(e->kind, corner & 1 ? a->high : a->low, corner & 2 ? b->high : b->low);
      e->low = pg_lesser(e->low, at);
      e->high = pg_greater(e->high, at);
    }
  }
}

const pg_expr *pg_binary(pg_arena *arena, pg_expr_kind kind, const pg_expr *a, const pg_expr *b) {
  if (pg_is_known(a) && pg_is_known(b))
    return pg_constant(arena, compute(kind, a->value, b->value));
  const pg_expr *simpler = simplify(arena, kind, a, b);
  if (simpler) return simpler;
  /* People write the constant second. */
  static const pg_expr_kind mirrored[] = {PG_GREATER, PG_AT_LEAST, PG_LESS,
                                          PG_AT_MOST, PG_EQUAL,    PG_UNEQUAL};
  if (pg_is_known(a) && kind >= PG_LESS && kind < PG_AND)
    return pg_binary(arena, mirrored[kind - PG_LESS], b, a);
  pg_expr e = {.kind = kind, .left = a, .right = b};
  set_range(&e);
  return keep(arena, e);
}

const pg_expr *pg_with_constant(pg_arena *arena, pg_expr_kind kind, const pg_expr *a, int64_t b) {
  return pg_binary(arena, kind, a, pg_constant(arena, b));
}

const pg_expr *pg_not(pg_arena *arena, const pg_expr *a) {
  static const pg_expr_kind opposite[] = {
      [PG_LESS] = PG_AT_LEAST, [PG_AT_MOST] = PG_GREATER, [PG_GREATER] = PG_AT_MOST,
      [PG_AT_LEAST] = PG_LESS, [PG_EQUAL] = PG_UNEQUAL,   [PG_UNEQUAL] = PG_EQUAL,
      [PG_AND] = PG_OR,        [PG_OR] = PG_AND};
  if (a->kind < PG_LESS) return pg_with_constant(arena, PG_EQUAL, a, 0);
  if (a->kind < PG_AND) return pg_binary(arena, opposite[a->kind], a->left, a->right);
  return pg_binary(arena, opposite[a->kind], pg_not(arena, a->left), pg_not(arena, a->right));
}

int64_t pg_evaluate_unknown(const pg_expr *e) {
  if (e->symbol) return pg_evaluate(e->symbol->definition);
  if (e->left) return compute(e->kind, pg_evaluate(e->left), pg_evaluate(e->right));
  int64_t sum = e->value;
  for (size_t i = 0; i < e->term_count; i++) {
    sum = plus(sum, times(e->terms[i].factor, pg_evaluate(e->terms[i].atom)));
  }
  return sum;
}

void pg_each_symbol(const pg_expr *e, void (*visit)(pg_symbol *, void *), void *context) {
  if (!e || pg_is_known(e)) return;
  if (e->symbol) visit(e->symbol, context);
  for (size_t i = 0; i < e->term_count; i++) pg_each_symbol(e->terms[i].atom, visit, context);
  pg_each_symbol(e->left, visit, context);
  pg_each_symbol(e->right, visit, context);
}
