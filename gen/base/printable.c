#include "base/printable.h"

#include <stdint.h>

#include "base/text.h"

/* Returns the length of the character that starts `at`, or 0 if none does. */
static size_t decode(const unsigned char *at, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = *at;
  if (*at < 0x80) return 1;
  if (*at < 0xC0 || *at >= 0xF8) return 0;
  const size_t length = *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
  *code &= 0x7FU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((at[i] & 0xC0) != 0x80) return 0;
    *code = *code << 6 | (at[i] & 0x3FU);
  }
  const bool is_surrogate = *code >= 0xD800 && *code < 0xE000;
  return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* Control codes, line and paragraph separators, and changes of direction. */
static bool is_control(uint32_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

static const char *escaped(pg_arena *arena, const char *bytes, bool keeps_controls) {
  pg_text text = pg_text_new(arena);
  while (*bytes) {
    uint32_t code;
    const size_t length = decode((const unsigned char *)bytes, &code);
    if (length && (keeps_controls || !is_control(code))) {
      pg_append_bytes(&text, bytes, length);
      bytes += length;
    } else {
      pg_appendf(&text, "\\x%02x", (unsigned char)*bytes++);
    }
  }
  return text.data;
}

const char *pg_valid_utf8(pg_arena *arena, const char *bytes) {
  return escaped(arena, bytes, true);
}

const char *pg_printable(pg_arena *arena, const char *bytes) {
  return escaped(arena, bytes, false);
}
