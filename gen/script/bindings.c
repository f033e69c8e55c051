#include "script/bindings.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_text.h"

pg_builder *pg_builder_of(lua_State *lua) {
  pg_builder *builder = pg_bound_of(lua)->builder;
  if (!builder || pg_is_refused(builder)) luaL_error(lua, "no kernel is being built");
  return builder;
}

/* A handle is light userdata, with its type in the bits that alignment leaves free. */
_Static_assert(_Alignof(void *) % PG_HANDLE_TYPES == 0, "every type of handle holds a pointer");

void pg_push_handle(lua_State *lua, const void *pointer, pg_handle_type type) {
  lua_pushlightuserdata(lua, (char *)pointer + type);
}

static bool has_type(const char *handle, pg_handle_type type) {
  return handle && (uintptr_t)handle % PG_HANDLE_TYPES == type;
}

bool pg_is_handle(lua_State *lua, int at, pg_handle_type type) {
  return has_type(lua_touserdata(lua, at), type);
}

void *pg_check_handle(lua_State *lua, int at, pg_handle_type type) {
  static const char *const names[PG_HANDLE_TYPES] = {"Index", "Pointer", "Value", "Vector"};
  char *handle = lua_touserdata(lua, at);
  if (has_type(handle, type)) return handle - type;
  const char *found = handle ? names[(uintptr_t)handle % PG_HANDLE_TYPES] : luaL_typename(lua, at);
  luaL_argerror(lua, at, lua_pushfstring(lua, "%s expected, got %s", names[type], found));
  abort();
}

const char *pg_check_hint(lua_State *lua, int at, const char *absent) {
  if (absent && lua_isnoneornil(lua, at)) return absent;
  const char *hint = luaL_checkstring(lua, at);
  luaL_argcheck(lua, pg_is_identifier(hint), at, "not a C identifier");
  return pg_copy(pg_bound_of(lua)->arena, hint, strlen(hint));
}

void pg_set_integer(lua_State *lua, const char *key, int64_t value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, key);
}

void pg_define_methods(lua_State *lua, const char *type, const luaL_Reg *methods) {
  luaL_newmetatable(lua, type);
  luaL_setfuncs(lua, methods, 0);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, "__index");
}
