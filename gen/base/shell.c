#include "base/shell.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool escapes(char quote, const char *at) {
  return *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
}

char pg_add_words(pg_arena *arena, pg_strings *words, const char *text) {
  char quote = 0, bracket = 0;
  for (const char *at = text;;) {
    while (isspace((unsigned char)*at)) at++;
    if (!*at || *at == '#') return (char)(quote ? quote : bracket);
    pg_text word = pg_text_new(arena);
    for (; *at && (quote || bracket || !isspace((unsigned char)*at)); at++) {
      if (escapes(quote, at)) {
        pg_append_bytes(&word, ++at, 1);
      } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
        quote = (char)(quote ? 0 : *at);
      } else {
        if (!quote && strchr("([", *at)) bracket = *at;
        if (!quote && strchr(")]", *at)) bracket = 0;
        pg_append_bytes(&word, at, 1);
      }
    }
    PG_PUSH(arena, *words, word.data);
  }
}

const char *pg_shell_word(pg_arena *arena, const char *string) {
  const char *at = string;
  while (*at && (isalnum((unsigned char)*at) || strchr("_-+.,/", *at))) at++;
  if (*string && !*at) return string;
  pg_text text = pg_text_new(arena);
  for (at = string; *at; at++) {
    pg_append_bytes(&text, at, 1);
    if (*at == '\'') pg_append(&text, "\\''");
  }
  return pg_format(arena, "'%s'", text.data);
}
