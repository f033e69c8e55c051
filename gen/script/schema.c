#include "script/schema.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "base/words.h"
#include "script/lua_text.h"
#include "script/modules.h"
#include "spec/expr_parse.h"
#include "spec/target.h"

pg_schema pg_enter(const pg_schema *s, const char *key) {
  return (pg_schema){s->lua, s->arena, s->file, s, key, pg_origin_of(s->lua)};
}

pg_schema pg_enter_item(const pg_schema *s, lua_Integer index) {
  return pg_enter(s, pg_format(s->arena, "%lld", (long long)index));
}

/* "vectors[2].ops", or "" at the top. */
static const char *path_of(const pg_schema *s) {
  if (!s->outer) return "";
  const char *outer = path_of(s->outer);
  if (isdigit((unsigned char)*s->key)) return pg_format(s->arena, "%s[%s]", outer, s->key);
  return pg_format(s->arena, "%s%s%s", outer, *outer ? "." : "", s->key);
}

/* Returns where a user wrote the value, or else the nearest table around it; or NULL. */
static const char *position_of(const pg_schema *s) {
  if (s->origin || !s->outer) return s->origin;
  const char *found = s->outer->origin ? pg_find_field(s->outer->origin, s->key) : NULL;
  PG_EACH(source, pg_sandbox_of(s->lua)->sources) {
    if (!found) found = pg_find_assignment(source->text, s->key);
  }
  return found ? found : position_of(s->outer);
}

void pg_mistake(const pg_schema *s, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = pg_vformat(s->arena, format, arguments);
  va_end(arguments);
  const pg_schema at = key ? (pg_schema){s->lua, s->arena, s->file, s, key, NULL} : *s;
  if (at.outer) message = pg_format(s->arena, "%s: %s", path_of(&at), message);
  if (!pg_sandbox_of(s->lua)->folder) pg_raise(s->lua, "%s: %s", s->file, message);
  const char *position = position_of(&at);
  if (position) pg_raise(s->lua, "%s: %s", pg_line_at(s->lua, position), message);
  pg_raise(s->lua, "%s", message); /* The sandbox adds the last line that ran. */
}

pg_schema pg_open_schema(lua_State *lua, pg_arena *arena, const char *file, const char *text,
                         const char *kind) {
  if (text) {
    pg_run_users_file(lua, file, text);
  } else {
    pg_run_built_in(lua, file);
  }
  const pg_schema s = {lua, arena, file, .origin = pg_origin_of(lua)};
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
  if (sandbox->folder && sandbox->kept_bytes > PG_MAX_TEXT_BYTES)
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
  if (!pg_push_field(s, key, LUA_TSTRING, required)) return NULL;
  const char *string = pop_string(s, key);
  if (required && !*string) pg_mistake(s, key, "must not be empty");
  return *string ? string : NULL;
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
static lua_Integer check_list(const pg_schema *list, int type) {
  lua_State *lua = list->lua;
  lua_Integer length = 0;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), length++) {
    if (!lua_isinteger(lua, -2))
      pg_mistake(list, NULL, "must be a list of %ss, without keys", lua_typename(lua, type));
  }
  for (lua_Integer i = 1; i <= length; lua_pop(lua, 1), i++) {
    if (lua_rawgeti(lua, -1, i) == type) continue;
    const pg_schema item = pg_enter_item(list, i);
    if (lua_isnil(lua, -1)) pg_mistake(&item, NULL, "is nil, which leaves a gap in the list");
    pg_mistake(&item, NULL, "must be a %s, not a %s", lua_typename(lua, type),
               luaL_typename(lua, -1));
  }
  return length;
}

pg_strings pg_read_strings(const pg_schema *s, const char *key) {
  pg_strings strings = {0};
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return strings;
  const pg_schema list = pg_enter(s, key);
  for (lua_Integer i = 1, length = check_list(&list, LUA_TSTRING); i <= length; i++) {
    lua_rawgeti(s->lua, -1, i);
    PG_PUSH(s->arena, strings, pop_string(s, key));
  }
  lua_pop(s->lua, 1);
  return strings;
}

void pg_read_table(const pg_schema *s, const char *key, pg_table_reader *read, void *context) {
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return;
  const pg_schema inner = pg_enter(s, key);
  read(&inner, context);
  lua_pop(s->lua, 1);
}

void pg_read_list(const pg_schema *s, const char *key, pg_table_reader *read, void *context) {
  if (!pg_push_field(s, key, LUA_TTABLE, false)) return;
  const pg_schema list = pg_enter(s, key);
  for (lua_Integer i = 1, length = check_list(&list, LUA_TTABLE); i <= length; i++) {
    pg_check_time(s->lua);
    lua_rawgeti(s->lua, -1, i);
    const pg_schema item = pg_enter_item(&list, i);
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
  pg_check_time(s->lua);
  pg_error error;
  pg_arena scratch = {0};
  const bool parses = pg_parse_expr(&scratch, text, scope, &error) != NULL;
  pg_arena_free(&scratch);
  if (!parses) pg_mistake(s, key, "%s", error.message);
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
  pg_strings keys;
  pg_rules rules;
} rule_list;

static void read_rule(const pg_schema *s, void *context) {
  rule_list *list = context;
  pg_check_keys(s, list->keys);
  pg_rule rule = {.id = pg_read_string(s, "id", true)};
  rule.when = read_in(list->scope, s, "when", false);
  rule.need = read_in(list->scope, s, "need", true);
  rule.why = pg_read_string(s, "why", true);
  PG_PUSH(s->arena, list->rules, rule);
}

pg_rules pg_read_rules(const pg_schema *s, bool per_vector) {
  static const char *const keys[] = {"id", "when", "need", "why", NULL};
  static const char *const cited_keys[] = {"id", "when", "need", "why", "source", NULL};
  static const pg_target any_target = {0};
  static const pg_vector any_vector = {0};
  const pg_geometry *geometry = any_geometry(s);
  rule_list list = {&geometry->scope, .keys = pg_strings_of(cited_keys)};
  if (per_vector) {
    list.scope = pg_vector_scope(s->arena, geometry, &any_target, &any_vector);
    list.keys = pg_strings_of(keys);
  }
  pg_read_list(s, "rules", read_rule, &list);
  return list.rules;
}
