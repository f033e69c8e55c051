#include "script/modules.h"

#include <stdint.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/limits.h"
#include "script/lua_text.h"

/* In the registry: for each of a user's tables, its brace. */
static const char origins[] = "origins";

static void compile(lua_State *lua, const char *chunk_name, const char *text) {
  if (luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") != LUA_OK) lua_error(lua);
}

void pg_run_built_in(lua_State *lua, const char *path) {
  const pg_embedded_file *file = pg_find_embedded(path);
  const char *name = pg_format(&pg_sandbox_of(lua)->arena, "=%s%s", pg_built_in_mark, path);
  if (luaL_loadbuffer(lua, file->text, file->size, name) != LUA_OK) lua_error(lua);
  lua_call(lua, 0, 1);
}

/* Takes an offset and a table, which it returns. Its upvalues are the text and its length. */
static int note_origin(lua_State *lua) {
  char *text = lua_touserdata(lua, lua_upvalueindex(1));
  const lua_Integer offset = luaL_checkinteger(lua, 1);
  luaL_argcheck(lua, offset >= 0 && offset < lua_tointeger(lua, lua_upvalueindex(2)), 1, "outside");
  luaL_checktype(lua, 2, LUA_TTABLE);
  lua_getfield(lua, LUA_REGISTRYINDEX, origins);
  lua_pushvalue(lua, 2);
  lua_pushlightuserdata(lua, text + offset);
  lua_rawset(lua, -3);
  lua_settop(lua, 2);
  return 1;
}

/* Lua's tables do not know their lines, so each `{...}` becomes `(note(offset, {...}))`. That is
 * valid wherever a constructor is, and moves no line. */
static const char *push_with_notes(lua_State *lua, const char *text) {
  luaL_Buffer noted;
  luaL_buffinit(lua, &noted);
  luaL_addstring(&noted, "local poolgen_note_origin = ...; ");
  const char *rest = text;
  for (const char *brace; (brace = pg_find_brace(rest)); rest = brace + 1) {
    pg_check_time(lua);
    luaL_addlstring(&noted, rest, (size_t)(brace - rest));
    lua_pushfstring(lua, *brace == '{' ? "(poolgen_note_origin(%d, {" : "}))", (int)(brace - text));
    luaL_addvalue(&noted);
  }
  luaL_addstring(&noted, rest);
  luaL_pushresult(&noted);
  return lua_tostring(lua, -1);
}

void pg_run_users_file(lua_State *lua, const char *path, const char *text) {
  pg_sandbox *sandbox = pg_sandbox_of(lua);
  const char *chunk_name = pg_format(&sandbox->arena, "@%s", path);
  compile(lua, chunk_name, text); /* So that a syntax error quotes what the user wrote. */
  lua_pop(lua, 1);
  const pg_source source = {path, text, strlen(text)};
  PG_PUSH(&sandbox->arena, sandbox->sources, source);
  compile(lua, chunk_name, push_with_notes(lua, text));
  lua_remove(lua, -2);
  lua_pushlightuserdata(lua, (void *)text);
  lua_pushinteger(lua, (lua_Integer)source.length);
  lua_pushcclosure(lua, note_origin, 2);
  lua_call(lua, 1, 1);
}

const char *pg_origin_of(lua_State *lua) {
  lua_getfield(lua, LUA_REGISTRYINDEX, origins);
  lua_pushvalue(lua, -2);
  lua_rawget(lua, -2);
  const char *origin = lua_touserdata(lua, -1);
  lua_pop(lua, 2);
  return origin;
}

const char *pg_line_at(lua_State *lua, const char *position) {
  pg_sandbox *sandbox = pg_sandbox_of(lua);
  const pg_source *source = sandbox->sources.items;
  while ((uintptr_t)position - (uintptr_t)source->text >= source->length) source++;
  int line = 1;
  for (const char *c = source->text; c < position; c++)
    line += *c == '\n' || (*c == '\r' && c[1] != '\n');
  return pg_format(&sandbox->arena, "%s:%d", source->path, line);
}

static void run_users_module(lua_State *lua, const char *name, const char *path) {
  pg_sandbox *sandbox = pg_sandbox_of(lua);
  if (!sandbox->folder) luaL_error(lua, "no module '%s' is built in", name);
  pg_error error;
  path = pg_format(&sandbox->arena, "%s%s", sandbox->folder, path);
  const char *text = pg_read_text(&sandbox->arena, path, &error);
  if (!text) pg_raise(lua, "no module '%s': %s", name, error.message);
  sandbox->module_bytes += strlen(text);
  if (sandbox->module_bytes > PG_MAX_TEXT_BYTES)
    pg_raise(lua, "the modules hold more than %d MB", PG_MAX_TEXT_BYTES >> 20);
  pg_run_users_file(lua, path, text);
}

/* "a.b" is the built-in a/b.lua, or else that file in the folder of the user's script. Its upvalue
 * holds the modules loaded so far. */
static int require(lua_State *lua) {
  const char *name = luaL_checkstring(lua, 1);
  const int loaded = lua_getfield(lua, lua_upvalueindex(1), name);
  if (loaded == LUA_TLIGHTUSERDATA) return luaL_error(lua, "the module '%s' requires itself", name);
  if (loaded != LUA_TNIL) return 1;
  lua_pushlightuserdata(lua, NULL);
  lua_setfield(lua, lua_upvalueindex(1), name);

  luaL_argcheck(lua, *name && *name != '.' && !strchr(name, '/'), 1,
                "a module name such as 'targets.avx2'");
  char *path = pg_format(&pg_sandbox_of(lua)->arena, "%s.lua", name);
  for (size_t i = 0; name[i]; i++) {
    if (name[i] == '.') path[i] = '/';
  }
  if (pg_find_embedded(path)) {
    pg_run_built_in(lua, path);
  } else {
    run_users_module(lua, name, path);
  }
  lua_pushvalue(lua, -1);
  lua_setfield(lua, lua_upvalueindex(1), name);
  return 1;
}

void pg_open_modules(lua_State *lua) {
  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushliteral(lua, "k");
  lua_setfield(lua, -2, "__mode");
  lua_setmetatable(lua, -2);
  lua_setfield(lua, LUA_REGISTRYINDEX, origins);

  lua_newtable(lua);
  lua_pushcclosure(lua, require, 1);
  lua_setglobal(lua, "require");
}
