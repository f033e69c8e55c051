#include "base/c_text.h"

#include <ctype.h>
#include <string.h>

enum { INDENT = 2, CONTINUATION = 4 };

/* How bad it is to break a line at the space `at`, apart from nesting; 0 if it cannot be. */
static int break_penalty(const char *at) {
  if (at[-1] == ';') return 1;
  if (at[-1] == ',' || at[-1] == '|' || at[-1] == '&') return 2;
  if (at[-1] == ')' && strncmp(at, " return", 7) == 0) return 1;
  if (at[-1] == '=' && at[-2] == ' ') return 7;
  return strchr("+-?:", at[-1]) ? 4 : 0;
}

/* Returns the space at which `line` is best broken to fit `room`, or NULL. */
static const char *find_break(const char *line, size_t room) {
  const char *best = NULL;
  int best_penalty = 0;
  int nesting = 0;
  bool quoted = false;
  for (const char *at = line; *at && (!best || (size_t)(at - line) <= room); at++) {
    if (quoted && *at == '\\' && at[1]) {
      at++;
    } else if (*at == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      nesting += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
      if (*at != ' ' || at - line < 2 || !break_penalty(at)) continue;
      const int penalty = break_penalty(at) + 4 * nesting;
      if (!best || penalty <= best_penalty) {
        best = at;
        best_penalty = penalty;
      }
    }
  }
  return best;
}

void pg_append_code(pg_text *text, int depth, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = pg_vformat(text->arena, format, arguments);
  va_end(arguments);
  for (size_t indent = (size_t)depth * INDENT;; indent = (size_t)depth * INDENT + CONTINUATION) {
    const size_t room = indent < PG_COLUMNS ? PG_COLUMNS - indent : 0;
    const size_t length = strlen(line);
    const char *end = length > room ? find_break(line, room) : NULL;
    pg_append_spaces(text, indent);
    pg_append_bytes(text, line, end ? (size_t)(end - line) : length);
    pg_append(text, "\n");
    if (!end) return;
    line = end + 1;
  }
}

const char *pg_comment_safe(pg_arena *arena, const char *string) {
  pg_text text = pg_text_new(arena);
  for (const char *at = string; *at; at++) {
    pg_append_bytes(&text, iscntrl((unsigned char)*at) ? " " : at, 1);
    const bool delimiter = (at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*');
    const bool trigraph = at[0] == '?' && at[1] == '?';
    if (delimiter || trigraph || (at[0] == '\\' && !at[1])) pg_append(&text, "''");
  }
  return text.data;
}

const char *pg_c_string(pg_arena *arena, const char *string) {
  pg_text text = pg_text_new(arena);
  pg_append(&text, "\"");
  for (const char *at = string; *at; at++) {
    if (*at == '"' || *at == '\\' || (*at == '?' && at > string && at[-1] == '?')) {
      pg_appendf(&text, "\\%c", *at);
    } else if (isprint((unsigned char)*at)) {
      pg_append_bytes(&text, at, 1);
    } else {
      pg_appendf(&text, "\\%03o", (unsigned char)*at);
    }
  }
  pg_append(&text, "\"");
  return text.data;
}

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

size_t pg_identifier_length(const char *string) {
  if (!is_letter(*string)) return 0;
  size_t length = 1;
  while (is_letter(string[length]) || isdigit((unsigned char)string[length])) length++;
  return length;
}

bool pg_is_identifier(const char *string) {
  return *string && !string[pg_identifier_length(string)];
}
