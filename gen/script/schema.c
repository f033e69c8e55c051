#include "script/schema.h"

#include <math.h>
#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "base/words.h"
#include "script/source_search.h"
#include "spec/expr_parse.h"
#include "spec/target.h"

pg_schema pg_near(const pg_schema *s, const char *text) {
  pg_schema moved = *s;
  pg_check_time(s->lua);
  const char *found = pg_find_word(s->source, s->place, text);
  if (!found) found = pg_find_word(s->source, s->source, text);
  if (found) moved.place = found;
  return moved;
}

pg_schema pg_descend(const pg_schema *s, const char *key) {
  pg_schema inner = pg_is_identifier(key) ? pg_near(s, key) : *s;
  inner.path = pg_format(s->arena, "%s%s%s", s->path, *s->path ? "." : "", key);
  return inner;
}

void pg_mistake(const pg_schema *s, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = pg_vformat(s->arena, format, arguments);
  va_end(arguments);
  const pg_schema at = key ? pg_descend(s, key) : *s;
  int line = 1;
  for (const char *c = s->source; c < at.place; c++)
    line += *c == '\n' || (*c == '\r' && c[1] != '\n');
  pg_raise(s->lua, "%s:%d: %s%s%s", s->file, line, at.path, *at.path ? ": " : "", cause);
}

pg_schema pg_open_schema(lua_State *lua, pg_arena *arena, const char *file, const char *source,
                         const char *kind) {
  pg_run_file(lua, file, source);
  const pg_schema top = {lua, arena, file, source, "", source};
  const pg_schema s = pg_near(&top, pg_format(arena, "return %s", kind));
  if (!lua_istable(lua, -1))
    pg_mistake(&s, NULL, "the file must end with 'return %s { ... }'", kind);
  return s;
}

void pg_check_keys(const pg_schema *s, pg_strings allowed) {
  const char *unknown = NULL;
  for (lua_pushnil(s->lua); lua_next(s->lua, -2); lua_pop(s->lua, 2)) {
    const char *key = luaL_tolstring(s->lua, -2, NULL);
    /* The first in the alphabet, as Lua's order varies. */
    if (pg_find(allowed, key) < 0 && (!unknown || strcmp(key, unknown) < 0)) {
      unknown = pg_format(s->arena, "%.*s", PG_MAX_NAME_LENGTH, key);
    }
  }
  if (unknown) pg_mistake(s, unknown, "unknown key; %s", pg_suggest(s->arena, unknown, allowed));
}

int pg_type_at(const pg_schema *s, const char *key) {
  const int type = lua_getfield(s->lua, -1, key);
  lua_pop(s->lua, 1);
  return type;
}

static void check_size(const pg_schema *s, const char *key) {
  int count = 0;
  pg_check_time(s->lua);
  for (lua_pushnil(s->lua); lua_next(s->lua, -2); lua_pop(s->lua, 1)) {
    if (++count > PG_MAX_LUA_ENTRIES) pg_mistake(s, key, "has more than %d entries", count - 1);
  }
}

bool pg_push_field(const pg_schema *s, const char *key, int type, bool required) {
  const int found = lua_getfield(s->lua, -1, key);
  if (found == LUA_TTABLE && type == LUA_TTABLE) check_size(s, key);
  if (found == type) return true;
  if (found != LUA_TNIL) {
    pg_mistake(s, key, "must be a %s, not a %s", lua_typename(s->lua, type),
               lua_typename(s->lua, found));
  }
  if (required) pg_mistake(s, NULL, "the key '%s' is missing", key);
  lua_pop(s->lua, 1);
  return false;
}

const char *pg_keep_string(const pg_schema *s, const char *key, int index) {
  size_t length;
  const char *string = lua_tolstring(s->lua, index, &length);
  pg_sandbox *sandbox = pg_sandbox_of(s->lua);
  sandbox->kept_bytes += length + 1;
  if (sandbox->deadline && sandbox->kept_bytes > PG_MAX_TEXT_BYTES)
    pg_mistake(s, key, "the description holds more than %d MB of text", PG_MAX_TEXT_BYTES >> 20);
  if (strlen(string) != length) pg_mistake(s, key, "holds a zero byte");
  return pg_copy(s->arena, string, length);
}

static const char *pop_string(const pg_schema *s, const char *key) {
  const char *copy = pg_keep_string(s, key, -1);
  lua_pop(s->lua, 1);
  return copy;
}

const char *pg_read_string(const pg_schema *s, const char *key, bool required) {
  return pg_push_field(s, key, LUA_TSTRING, required) ? pop_string(s, key) : NULL;
}

bool pg_read_boolean(const pg_schema *s, const char *key) {
  if (!pg_push_field(s, key, LUA_TBOOLEAN, false)) return false;
  const bool value = lua_toboolean(s->lua, -1);
  lua_pop(s->lua, 1);
  return value;
}

const char *pg_read_identifier(const pg_schema *s, const char *key) {
  const char *name = pg_read_string(s, key, true);
  if (!pg_is_identifier(name)) pg_mistake(s, key, "'%s' is not a C identifier", name);
  return name;
}

int pg_read_choice(const pg_schema *s, const char *key, const char *const *choices) {
  const char *word = pg_read_string(s, key, true);
  const int choice = pg_find(pg_strings_of(choices), word);
  if (choice >= 0) return choice;
  pg_mistake(s, key, "unknown value '%s'; %s", word,
             pg_suggest(s->arena, word, pg_strings_of(choices)));
}

double pg_read_number(const pg_schema *s, const char *key, double low, double high, double absent) {
  if (!pg_push_field(s, key, LUA_TNUMBER, absent < low)) return absent;
  const double value = lua_tonumber(s->lua, -1);
  lua_pop(s->lua, 1);
  if (value >= low && value <= high) return value;
  pg_mistake(s, key, "%.15g is outside %.15g to %.15g", value, low, high);
}

int64_t pg_read_integer(const pg_schema *s, const char *key, int64_t low, int64_t high,
                        int64_t absent) {
  const double value = pg_read_number(s, key, (double)low, (double)high, (double)absent);
  if (floor(value) != value) pg_mistake(s, key, "%g is not a whole number", value);
  return (int64_t)value;
}

/* Returns the length of the table on top, which must be a list of `type`. */
static lua_Integer check_list(const pg_schema *s, const char *key, int type) {
  lua_Integer length = 0;
  for (lua_pushnil(s->lua); lua_next(s->lua, -2); lua_pop(s->lua, 1)) length++;
  for (lua_Integer i = 1; i <= length; i++) {
    if (lua_rawgeti(s->lua, -1, i) != type)
      pg_mistake(s, key, "must be a list of %ss", lua_typename(s->lua, type));
    lua_pop(s->lua, 1);
  }
  return length;
}

pg_strings pg_read_strings(const pg_schema *s, const char *key) {
  pg_strings strings = {0};
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return strings;
  for (lua_Integer i = 1, length = check_list(s, key, LUA_TSTRING); i <= length; i++) {
    lua_rawgeti(s->lua, -1, i);
    PG_PUSH(s->arena, strings, pop_string(s, key));
  }
  lua_pop(s->lua, 1);
  return strings;
}

void pg_read_table(const pg_schema *s, const char *key, pg_table_reader *read, void *context) {
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return;
  const pg_schema inner = pg_descend(s, key);
  read(&inner, context);
  lua_pop(s->lua, 1);
}

void pg_read_list(const pg_schema *s, const char *key, pg_table_reader *read, void *context) {
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return;
  const pg_schema list = pg_descend(s, key);
  for (lua_Integer i = 1, length = check_list(s, key, LUA_TTABLE); i <= length; i++) {
    pg_check_time(s->lua);
    pg_schema item = list;
    item.path = pg_format(s->arena, "%s[%lld]", list.path, (long long)i);
    const char *start = pg_find_item(list.place, (size_t)i - 1);
    if (start) item.place = start;
    lua_rawgeti(s->lua, -1, i);
    read(&item, context);
    lua_pop(s->lua, 1);
  }
  lua_pop(s->lua, 1);
}

/* Has every field that a pool has. */
static const pg_geometry *any_geometry(const pg_schema *s) {
  pg_sandbox *sandbox = pg_sandbox_of(s->lua);
  if (sandbox->any_geometry) return sandbox->any_geometry;
  pg_pool *pool = PG_NEW(&sandbox->arena, pg_pool);
  *pool = pg_default_pool(PG_AXES);
  pool->global = true;
  pg_error error;
  return sandbox->any_geometry = pg_geometry_of(&sandbox->arena, pool, &error);
}

static void check_in(const pg_scope *scope, const pg_schema *s, const char *key, const char *text) {
  pg_error error;
  pg_arena scratch = {0};
  const bool parses = pg_parse_expr(&scratch, text, scope, &error) != NULL;
  pg_arena_free(&scratch);
  if (parses) return;
  const pg_schema at = pg_descend(s, key);
  const pg_schema nearer = pg_near(&at, text);
  pg_mistake(&nearer, NULL, "%s", error.message);
}

static const char *read_in(const pg_scope *scope, const pg_schema *s, const char *key,
                           bool required) {
  if (pg_type_at(s, key) == LUA_TNUMBER)
    return pg_format(s->arena, "%d", (int)pg_read_integer(s, key, INT32_MIN, INT32_MAX, 0));
  const char *text = pg_read_string(s, key, required);
  if (text) check_in(scope, s, key, text);
  return text;
}

void pg_check_expression(const pg_schema *s, const char *key, const char *text) {
  check_in(&any_geometry(s)->scope, s, key, text);
}

const char *pg_read_expression(const pg_schema *s, const char *key, bool required) {
  return read_in(&any_geometry(s)->scope, s, key, required);
}

typedef struct {
  const pg_scope *scope;
  pg_rules rules;
} rule_list;

static void read_rule(const pg_schema *item, void *context) {
  static const char *const keys[] = {"id", "when", "need", "why", "source", NULL};
  rule_list *list = context;
  pg_check_keys(item, pg_strings_of(keys));
  pg_rule rule = {.id = pg_read_string(item, "id", true)};
  const pg_schema s = pg_near(item, rule.id);
  rule.when = read_in(list->scope, &s, "when", false);
  rule.need = read_in(list->scope, &s, "need", true);
  rule.why = pg_read_string(&s, "why", true);
  PG_PUSH(s.arena, list->rules, rule);
}

pg_rules pg_read_rules(const pg_schema *s, bool per_vector) {
  static const pg_target any_target = {0};
  static const pg_vector any_vector = {0};
  const pg_geometry *geometry = any_geometry(s);
  rule_list list = {per_vector ? pg_vector_scope(s->arena, geometry, &any_target, &any_vector)
                               : &geometry->scope,
                    {0}};
  pg_read_list(s, "rules", read_rule, &list);
  return list.rules;
}
