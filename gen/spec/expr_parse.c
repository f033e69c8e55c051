#include "spec/expr_parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "base/words.h"

typedef struct {
  pg_arena *arena;
  const char *at;
  const pg_scope *scope;
  pg_error *error;
} parser;

/* Loosest first; within a level, a longer token precedes its prefix. */
static const struct {
  const char *token;
  int level;
  pg_expr_kind kind;
} operators[] = {
    {"||", 0, PG_OR},       {"&&", 1, PG_AND},      {"==", 2, PG_EQUAL},   {"!=", 2, PG_UNEQUAL},
    {"<=", 3, PG_AT_MOST},  {">=", 3, PG_AT_LEAST}, {"<", 3, PG_LESS},     {">", 3, PG_GREATER},
    {"+", 4, PG_SUM},       {"-", 4, PG_SUM},       {"*", 5, PG_MULTIPLY}, {"/", 5, PG_DIVIDE},
    {"%", 5, PG_REMAINDER},
};

static const pg_expr *parse_level(parser *p, int level);

static void skip_spaces(parser *p) {
  while (isspace((unsigned char)*p->at)) p->at++;
}

/* A token has one character or two. */
static bool is_next(const parser *p, const char *token) {
  return *p->at == *token && (!token[1] || p->at[1] == token[1]);
}

static bool accept(parser *p, const char *token) {
  skip_spaces(p);
  if (!is_next(p, token)) return false;
  p->at += strlen(token);
  return true;
}

static const pg_expr *expected(parser *p, const char *what) {
  pg_bad_input(p->error, "expected %s at %s", what,
               *p->at ? pg_format(p->arena, "'%s'", p->at) : "the end");
  return NULL;
}

static const pg_expr *parse_until(parser *p, const char *closer) {
  const pg_expr *e = parse_level(p, 0);
  return !e || accept(p, closer) ? e : expected(p, pg_format(p->arena, "'%s'", closer));
}

static const pg_expr *parse_call(parser *p, const char *name) {
  static const char *const functions[] = {"known", "min", "max", NULL};
  const int function = pg_find(pg_strings_of(functions), name);
  if (function < 0) {
    pg_bad_input(p->error, "unknown function '%s'; %s", name,
                 pg_suggest(p->arena, name, pg_strings_of(functions)));
    return NULL;
  }
  const pg_expr *a = parse_until(p, function == 0 ? ")" : ",");
  if (!a) return NULL;
  if (function == 0) return pg_constant(p->arena, pg_is_known(a));
  const pg_expr *b = parse_until(p, ")");
  return b ? pg_binary(p->arena, function == 1 ? PG_MINIMUM : PG_MAXIMUM, a, b) : NULL;
}

/* `padding == valid` or `layout == 1` would be false for every pool. Reads ahead, on a copy. */
static bool check_choice(parser ahead, const pg_field *field) {
  if (!field->choices || !(accept(&ahead, "==") || accept(&ahead, "!="))) return true;
  skip_spaces(&ahead);
  const size_t length = pg_identifier_length(ahead.at);
  char *word = pg_copy(ahead.arena, ahead.at, length);
  for (char *at = strchr(word, '_'); at; at = strchr(at, '_')) *at = '-';
  const pg_strings choices = pg_strings_of(field->choices);
  if (pg_find(choices, word) >= 0) return true;
  const char *list = pg_underscored(ahead.arena, pg_join(ahead.arena, choices, ", "));
  return expected(&ahead, pg_format(ahead.arena, "a value of %s (%s)", field->name, list)) != NULL;
}

static const pg_expr *parse_name(parser *p, size_t length) {
  const char *name = pg_copy(p->arena, p->at, length);
  p->at += length;
  if (accept(p, "(")) return parse_call(p, name);
  const pg_field *field = pg_scope_find(p->scope, name);
  if (field) return check_choice(*p, field) ? field->value : NULL;
  pg_bad_input(p->error, "unknown field '%s'; %s", name,
               pg_suggest(p->arena, name, pg_scope_names(p->arena, p->scope)));
  return NULL;
}

static const pg_expr *parse_operand(parser *p) {
  if (accept(p, "(")) return parse_until(p, ")");
  const bool negated = accept(p, "!");
  if (negated || accept(p, "-")) {
    const pg_expr *e = parse_operand(p);
    if (!e) return NULL;
    return negated ? pg_not(p->arena, e) : pg_affine(p->arena, e, -1, 0);
  }
  const size_t length = pg_identifier_length(p->at);
  if (length) return parse_name(p, length);
  if (!isdigit((unsigned char)*p->at)) return expected(p, "a field or a number");
  char *end;
  errno = 0;
  const long long value = strtoll(p->at, &end, 10);
  if (errno) return expected(p, "a number that fits 64 bits");
  p->at = end;
  return pg_constant(p->arena, value);
}

/* Parses operands joined by operators of `level` or tighter. */
static const pg_expr *parse_level(parser *p, int level) {
  const pg_expr *left = parse_operand(p);
  for (int compared_at = -1; left;) {
    skip_spaces(p);
    size_t i = 0;
    while (i < PG_COUNT(operators) && !is_next(p, operators[i].token)) i++;
    if (i == PG_COUNT(operators) || operators[i].level < level) break;
    if (operators[i].level == compared_at) {
      pg_bad_input(p->error, "comparisons do not chain: write 1 <= a && a <= 3");
      return NULL;
    }
    const bool compares = operators[i].kind >= PG_LESS && operators[i].kind <= PG_UNEQUAL;
    compared_at = compares ? operators[i].level : -1;
    p->at += strlen(operators[i].token);
    const pg_expr *right = parse_level(p, operators[i].level + 1);
    if (!right) return NULL;
    if (operators[i].kind != PG_SUM) {
      left = pg_binary(p->arena, operators[i].kind, left, right);
    } else {
      left = (*operators[i].token == '+' ? pg_add : pg_subtract)(p->arena, left, right);
    }
  }
  return left;
}

const pg_expr *pg_parse_expr(pg_arena *arena, const char *text, const pg_scope *scope,
                             pg_error *error) {
  if (strlen(text) > PG_MAX_RULE_LENGTH) {
    pg_bad_input(error, "longer than %d characters", PG_MAX_RULE_LENGTH);
    return NULL;
  }
  parser p = {arena, text, scope, error};
  const pg_expr *e = parse_level(&p, 0);
  skip_spaces(&p);
  return e && *p.at ? expected(&p, "an operator, such as ==, !=, && or ||,") : e;
}
