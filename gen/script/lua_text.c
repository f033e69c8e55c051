#include "script/lua_text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Returns the end of the [[...]] or [=[...]=] at `at`, or NULL if none starts there. */
static const char *long_bracket_end(const char *at) {
  if (*at != '[') return NULL;
  const size_t level = strspn(at + 1, "=");
  if (at[level + 1] != '[') return NULL;
  do {
    at = strchr(at + 1, ']');
  } while (at && (strspn(at + 1, "=") != level || at[level + 1] != ']'));
  return at ? at + level + 2 : NULL;
}

static const char *skip_blanks(const char *at) {
  for (;;) {
    while (isspace((unsigned char)*at)) at++;
    if (at[0] != '-' || at[1] != '-') return at;
    const char *end = long_bracket_end(at + 2);
    at = end ? end : at + strcspn(at, "\r\n");
  }
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

/* Of the operators, only == is taken as one token. */
static const char *token_end(const char *at) {
  const char *end = long_bracket_end(at);
  if (end) return end;
  if (is_quote(*at)) {
    for (end = at + 1; *end && *end != *at; end++) end += *end == '\\' && end[1];
    return end + (*end != '\0');
  }
  for (end = at; isalnum((unsigned char)*end) || *end == '_';) end++;
  return end > at ? end : at + (*at != '\0') + (at[0] == '=' && at[1] == '=');
}

static const char *next_token(const char *at) { return skip_blanks(token_end(at)); }

/* Whether the token is `key`, bare or in quotes. */
static bool spells(const char *token, const char *key) {
  const size_t quotes = is_quote(*token), length = (size_t)(token_end(token) - token) - 2 * quotes;
  return length == strlen(key) && strncmp(token + quotes, key, length) == 0;
}

static bool is_assigned(const char *token) {
  const char *next = next_token(token);
  return next[0] == '=' && next[1] != '=';
}

static bool is_bracket(const char *token) { return *token == '[' && !long_bracket_end(token); }

const char *pg_find_brace(const char *from) {
  const char *at = skip_blanks(from);
  while (*at && *at != '{' && *at != '}') at = next_token(at);
  return *at ? at : NULL;
}

/* Returns the comma, semicolon or brace that ends the field at `at`. */
static const char *field_end(const char *at) {
  for (int depth = 0; *at && (depth || !strchr(",;}", *at)); at = next_token(at))
    depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
  return at;
}

const char *pg_find_field(const char *brace, const char *key) {
  const long wanted_item = strtol(key, NULL, 10);
  long item = 0;
  for (const char *at = brace; *at && *at != '}'; at = field_end(at)) {
    at = next_token(at);
    if (*at == '}') break;
    const bool is_wanted = is_bracket(at)    ? spells(next_token(at), key)
                           : is_assigned(at) ? spells(at, key)
                                             : ++item == wanted_item;
    if (is_wanted) return at;
  }
  return NULL;
}

const char *pg_find_assignment(const char *text, const char *key) {
  for (const char *at = skip_blanks(text); *at; at = next_token(at)) {
    if (*at == '.' && spells(next_token(at), key) && is_assigned(next_token(at))) return at;
  }
  return NULL;
}
