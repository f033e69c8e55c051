#include "script/globals.h"

#include <lualib.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "script/modules.h"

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
  if (pg_sandbox_of(lua)->deadline) lua_pushcclosure(lua, compare_in_time, 1);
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
  bool are_names = true;
  for (lua_Integer count = 1; lua_next(lua, 1); count++) {
    are_names &= lua_type(lua, -2) == LUA_TSTRING;
    lua_copy(lua, -2, -1);
    lua_rawseti(lua, 2, count);
  }
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_pushvalue(lua, 2);
  if (!are_names) lua_pushcfunction(lua, key_precedes);
  lua_call(lua, 1 + !are_names, 0);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, next_sorted, 3);
  return 1;
}

/* Scripts have no patterns, which could run for ever; this takes one pass over its text. */
static int fill(lua_State *lua) {
  const char *text = luaL_checkstring(lua, 1);
  luaL_checktype(lua, 2, LUA_TTABLE);
  if (!lua_isnoneornil(lua, 3)) luaL_checktype(lua, 3, LUA_TTABLE);
  lua_settop(lua, 3);
  pg_check_time(lua);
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

int pg_open_globals(lua_State *lua) {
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
  lua_pushcclosure(lua, sorted_pairs, 1);
  lua_setglobal(lua, "pairs");
  pg_open_modules(lua);
  lua_register(lua, "fill", fill);
  lua_register(lua, "target", mark_table);
  lua_register(lua, "template", mark_table);
  lua_register(lua, "reducer", mark_table);

  lua_pushglobaltable(lua);
  lua_newtable(lua);
  lua_pushcfunction(lua, refuse_global);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  return 0;
}
