#include "script/source_search.h"

#include <ctype.h>
#include <string.h>

#include "base/c_text.h"

static bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool is_in_comment(const char *source, const char *at) {
  for (; at > source + 1 && at[-1] != '\n' && at[-1] != '\r'; at--) {
    if (at[-1] == '-' && at[-2] == '-') return true;
  }
  return false;
}

const char *pg_find_word(const char *source, const char *from, const char *word) {
  for (const char *at = strstr(from, word); *word && at; at = strstr(at + 1, word)) {
    const bool joined =
        (at > source && is_name_character(at[-1])) || is_name_character(at[strlen(word)]);
    if (!joined && !is_in_comment(source, at)) return at;
  }
  return NULL;
}

/* Returns the last character of the comment or short string at `at`, or else `at`. */
static const char *skip_text(const char *at) {
  if (at[0] == '-' && at[1] == '-') return at + strcspn(at, "\r\n") - 1;
  if (*at != '"' && *at != '\'') return at;
  const char quote = *at;
  while (at[1] && *++at != quote) at += *at == '\\' && at[1];
  return at;
}

const char *pg_find_item(const char *key, size_t index) {
  const char *at = key + pg_identifier_length(key);
  at += strspn(at, " \t\r\n=");
  if (*at != '{') return NULL;
  int depth = 1;
  for (at++; *at && depth; at = skip_text(at) + 1) {
    if (*at == '{' && depth++ == 1 && index-- == 0) return at;
    depth -= *at == '}';
  }
  return NULL;
}
