#include "script/sandbox.h"

#include <stdlib.h>
#include <string.h>

#include <lualib.h>

#include "base/c_text.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/limits.h"

enum { STEPS_PER_HOOK = 50, GROWTH_BEFORE_COLLECTING_PERCENT = 800 };

/* Left out is whatever reaches the system, or can outlast the step hook: pcall, metatables,
 * coroutines, patterns, table.move. */
static const struct {
  const char *name;
  lua_CFunction open;
  const char *const *members;
} libraries[] = {
    {LUA_GNAME, luaopen_base,
     (const char *const[]){"assert", "error", "ipairs", "select", "tonumber", "tostring", "type",
                           NULL}},
    {LUA_STRLIBNAME, luaopen_string,
     (const char *const[]){"byte", "char", "format", "len", "lower", "sub", "upper", NULL}},
    {LUA_TABLIBNAME, luaopen_table,
     (const char *const[]){"concat", "insert", "pack", "remove", "sort", "unpack", NULL}},
    {LUA_MATHLIBNAME, luaopen_math,
     (const char *const[]){"abs", "ceil", "floor", "huge", "max", "maxinteger", "min", "mininteger",
                           "tointeger", "type", NULL}},
};

pg_sandbox *pg_sandbox_of(lua_State *lua) {
  void *sandbox;
  lua_getallocf(lua, &sandbox);
  return sandbox;
}

void pg_raise(lua_State *lua, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = pg_vformat(&pg_sandbox_of(lua)->arena, format, arguments);
  va_end(arguments);
  lua_pushstring(lua, message);
  lua_error(lua);
  abort();
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  pg_sandbox *sandbox = context;
  const size_t others = sandbox->bytes - (block ? old_size : 0);
  if (size > PG_MAX_LUA_BYTES - others) return NULL;
  void *moved = pg_resize(&sandbox->memory, block, old_size, size, PG_MAX_LUA_BYTES);
  if (size && !moved) return NULL;
  sandbox->bytes = others + size;
  return moved;
}

/* Time, not steps, as one step may copy a very long string. */
void pg_check_time(lua_State *lua) {
  const clock_t deadline = pg_sandbox_of(lua)->deadline;
  if (deadline && clock() > deadline)
    pg_raise(lua, "still running after %d ms", PG_MAX_LUA_MILLISECONDS);
}

static void watch(lua_State *lua, lua_Debug *event) {
  if (event->event == LUA_HOOKCOUNT) {
    pg_check_time(lua);
  } else {
    lua_getinfo(lua, "S", event);
    pg_sandbox_of(lua)->last = *event;
  }
}

/* Runs its upvalue, table.insert or table.remove. Those shift up to a table's length with no hook
 * to stop them, and a few dozen elements with gaps can make that length 2^62. */
static int shift_within_bounds(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_argcheck(lua, lua_rawlen(lua, 1) <= PG_MAX_LUA_BYTES / sizeof(lua_Number), 1, "too long");
  pg_check_time(lua);
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/* Its upvalue is the caller's order, or nil. */
static int compare_in_time(lua_State *lua) {
  pg_check_time(lua);
  if (lua_isnil(lua, lua_upvalueindex(1))) {
    lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
  } else {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
  }
  return 1;
}

/* Its upvalue is table.sort, which no hook stops either. */
static int sort_in_time(lua_State *lua) {
  lua_settop(lua, 2);
  lua_pushcclosure(lua, compare_in_time, 1);
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static void guard(lua_State *lua, const char *member, lua_CFunction function) {
  lua_getfield(lua, -1, member);
  lua_pushcclosure(lua, function, 1);
  lua_setfield(lua, -2, member);
}

/* A misspelt name would be nil, and so quietly leave out a key such as `when`. */
static int refuse_global(lua_State *lua) {
  return luaL_error(lua, "'%s' is not defined", luaL_tolstring(lua, 2, NULL));
}

static int key_precedes(lua_State *lua) {
  const int first = lua_type(lua, 1), second = lua_type(lua, 2);
  lua_pushboolean(lua, first == second ? lua_compare(lua, 1, 2, LUA_OPLT) : first < second);
  return 1;
}

static int next_sorted(lua_State *lua) {
  const lua_Integer position = lua_tointeger(lua, lua_upvalueindex(3)) + 1;
  lua_pushinteger(lua, position);
  lua_replace(lua, lua_upvalueindex(3));
  if (lua_rawgeti(lua, lua_upvalueindex(2), position) == LUA_TNIL) return 1;
  lua_pushvalue(lua, -1);
  lua_rawget(lua, lua_upvalueindex(1));
  return 2;
}

/* Lua's own order changes from run to run, and so would the output. Its upvalue is table.sort. */
static int sorted_pairs(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 1);
  lua_newtable(lua);
  lua_pushnil(lua);
  for (lua_Integer count = 1; lua_next(lua, 1); count++) {
    lua_copy(lua, -2, -1);
    lua_rawseti(lua, 2, count);
  }
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_pushvalue(lua, 2);
  lua_pushcfunction(lua, key_precedes);
  lua_call(lua, 2, 0);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, next_sorted, 3);
  return 1;
}

void pg_run_file(lua_State *lua, const char *path, const char *text) {
  const char *chunk = pg_format(&pg_sandbox_of(lua)->arena, "@%s", path);
  if (luaL_loadbufferx(lua, text, strlen(text), chunk, "t") != LUA_OK) lua_error(lua);
  lua_call(lua, 0, 1);
}

/* "a.b" is the built-in a/b.lua, or else that file in the folder of the user's script. Its upvalue
 * holds the modules loaded so far. */
static int require(lua_State *lua) {
  pg_sandbox *sandbox = pg_sandbox_of(lua);
  const char *name = luaL_checkstring(lua, 1);
  const int loaded = lua_getfield(lua, lua_upvalueindex(1), name);
  if (loaded == LUA_TLIGHTUSERDATA) return luaL_error(lua, "the module '%s' requires itself", name);
  if (loaded != LUA_TNIL) return 1;
  lua_pushlightuserdata(lua, NULL);
  lua_setfield(lua, lua_upvalueindex(1), name);

  char *path = pg_format(&sandbox->arena, "%s.lua", name);
  luaL_argcheck(lua, *name != '.' && !strchr(name, '/'), 1, "a module name such as 'targets.avx2'");
  for (size_t i = 0; name[i]; i++) {
    if (name[i] == '.') path[i] = '/';
  }
  const char *text = pg_embedded_text(path);
  pg_error error = {PG_BAD_INPUT, "it is not built in"};
  if (!text && sandbox->folder) {
    path = pg_format(&sandbox->arena, "%s%s", sandbox->folder, path);
    text = pg_read_text(&sandbox->arena, path, &error);
    PG_PUSH(&sandbox->arena, sandbox->files, path);
    if (text) sandbox->kept_bytes += strlen(text);
    if (sandbox->kept_bytes > PG_MAX_TEXT_BYTES)
      return luaL_error(lua, "the modules hold more than %d MB", PG_MAX_TEXT_BYTES >> 20);
  }
  if (!text) return luaL_error(lua, "no module '%s': %s", name, error.message);
  pg_run_file(lua, path, text);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, lua_upvalueindex(1), name);
  return 1;
}

/* Scripts have no patterns, which could run for ever; this takes one pass over its text. */
static int fill(lua_State *lua) {
  const char *text = luaL_checkstring(lua, 1);
  luaL_checktype(lua, 2, LUA_TTABLE);
  if (!lua_isnoneornil(lua, 3)) luaL_checktype(lua, 3, LUA_TTABLE);
  lua_settop(lua, 3);
  luaL_Buffer filled;
  luaL_buffinit(lua, &filled);
  while (*text) {
    const size_t length = *text == '{' ? pg_identifier_length(text + 1) : 0;
    if (!length || text[length + 1] != '}') {
      luaL_addchar(&filled, *text++);
      continue;
    }
    lua_pushlstring(lua, text + 1, length);
    if (lua_isnil(lua, 3) || lua_rawget(lua, 3) == LUA_TNIL) {
      lua_pop(lua, 1);
      lua_pushlstring(lua, text + 1, length);
      lua_rawget(lua, 2);
    }
    if (!lua_isstring(lua, -1)) {
      return luaL_error(lua, "no text for %s", lua_pushlstring(lua, text, length + 2));
    }
    luaL_addvalue(&filled);
    text += length + 2;
  }
  luaL_pushresult(&filled);
  return 1;
}

/* `target`, `template` and `reducer` only mark a table; it is checked once its file returns. */
static int mark_table(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 1);
  return 1;
}

static void set_function(lua_State *lua, const char *name, lua_CFunction function, int upvalues) {
  lua_pushcclosure(lua, function, upvalues);
  lua_setglobal(lua, name);
}

static int furnish(lua_State *lua) {
  for (size_t i = 0; i < PG_COUNT(libraries); i++) {
    lua_pushcfunction(lua, libraries[i].open);
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    for (const char *const *member = libraries[i].members; *member; member++) {
      lua_getfield(lua, -2, *member);
      lua_setfield(lua, -2, *member);
    }
    if (libraries[i].open == luaopen_base) {
      lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    } else {
      lua_setglobal(lua, libraries[i].name);
    }
  }
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_getglobal(lua, LUA_STRLIBNAME);
  lua_setfield(lua, -2, "__index");

  lua_getglobal(lua, LUA_TABLIBNAME);
  guard(lua, "insert", shift_within_bounds);
  guard(lua, "remove", shift_within_bounds);
  guard(lua, "sort", sort_in_time);
  lua_getfield(lua, -1, "sort");
  set_function(lua, "pairs", sorted_pairs, 1);
  lua_newtable(lua);
  set_function(lua, "require", require, 1);
  set_function(lua, "fill", fill, 0);
  set_function(lua, "target", mark_table, 0);
  set_function(lua, "template", mark_table, 0);
  set_function(lua, "reducer", mark_table, 0);

  lua_pushglobaltable(lua);
  lua_newtable(lua);
  lua_pushcfunction(lua, refuse_global);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  return 0;
}

/* Whether there is a ":12:" in it. */
static bool names_a_line(const char *message) {
  for (const char *at = strchr(message, ':'); at; at = strchr(at + 1, ':')) {
    const size_t digits = strspn(at + 1, "0123456789");
    if (digits && at[digits + 1] == ':') return true;
  }
  return false;
}

bool pg_sandbox_call(pg_sandbox *sandbox, lua_CFunction function, void *argument, pg_error *error) {
  lua_State *lua = sandbox->lua;

  lua_settop(lua, 0);
  lua_pushcfunction(lua, function);
  lua_pushlightuserdata(lua, argument);
  const int status = lua_pcall(lua, 1, 0, 0);
  if (status == LUA_OK) return true;
  const bool is_text = lua_type(lua, -1) == LUA_TSTRING;
  pg_bad_input(error, "%s", is_text ? lua_tostring(lua, -1) : "an error without a message");
  if (status == LUA_ERRMEM)
    pg_bad_input(error, "needs more than %d MB of memory", PG_MAX_LUA_BYTES >> 20);
  const lua_Debug *last = &sandbox->last;
  if (last->currentline <= 0 || names_a_line(error->message)) return false;
  return pg_error_at(error,
                     pg_format(&sandbox->arena, "%s:%d", last->short_src, last->currentline));
}

bool pg_sandbox_open(pg_sandbox *sandbox, void *owner, pg_error *error) {
  *sandbox = (pg_sandbox){.owner = owner};
  sandbox->lua = lua_newstate(allocate, sandbox);
  if (!sandbox->lua) return pg_bad_input(error, "out of memory");
  lua_gc(sandbox->lua, LUA_GCINC, GROWTH_BEFORE_COLLECTING_PERCENT, 0, 0);
  return pg_sandbox_call(sandbox, furnish, NULL, error);
}

void pg_limit_time(pg_sandbox *sandbox) {
  sandbox->deadline = clock() + CLOCKS_PER_SEC / 1000 * PG_MAX_LUA_MILLISECONDS;
  lua_sethook(sandbox->lua, watch, LUA_MASKCOUNT | LUA_MASKLINE, STEPS_PER_HOOK);
}

void pg_sandbox_close(pg_sandbox *sandbox) {
  if (sandbox->lua) lua_close(sandbox->lua);
  pg_arena_free(&sandbox->memory.arena);
  pg_arena_free(&sandbox->arena);
}
