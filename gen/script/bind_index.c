/* Index arithmetic for templates. */
#include "script/bindings.h"

void pg_push_index(lua_State *lua, const pg_expr *index) {
  if (pg_is_known(index)) {
    lua_pushinteger(lua, index->value);
  } else {
    pg_push_handle(lua, index, PG_INDEX_HANDLE);
  }
}

const pg_expr *pg_check_index(lua_State *lua, int at) {
  if (lua_isuserdata(lua, at)) return pg_check_handle(lua, at, PG_INDEX_HANDLE);
  const int64_t value =
      lua_isboolean(lua, at) ? lua_toboolean(lua, at) : luaL_checkinteger(lua, at);
  return pg_constant(pg_bound_of(lua)->arena, value);
}

/* Its upvalue is the kind of expression. A decided condition is a boolean. */
static int binary(lua_State *lua) {
  const pg_expr_kind kind = (pg_expr_kind)lua_tointeger(lua, lua_upvalueindex(1));
  if ((kind == PG_MINIMUM || kind == PG_MAXIMUM) && lua_isinteger(lua, 1) &&
      lua_isinteger(lua, 2)) {
    lua_pushvalue(lua,
                  (lua_tointeger(lua, 1) < lua_tointeger(lua, 2)) == (kind == PG_MINIMUM) ? 1 : 2);
    return 1;
  }
  const pg_expr *result =
      pg_binary(pg_bound_of(lua)->arena, kind, pg_check_index(lua, 1), pg_check_index(lua, 2));
  if (kind >= PG_LESS && pg_is_known(result)) {
    lua_pushboolean(lua, result->value != 0);
  } else {
    pg_push_index(lua, result);
  }
  return 1;
}

static int add(lua_State *lua) {
  pg_push_index(lua,
                pg_add(pg_bound_of(lua)->arena, pg_check_index(lua, 1), pg_check_index(lua, 2)));
  return 1;
}

static int subtract(lua_State *lua) {
  pg_push_index(
      lua, pg_subtract(pg_bound_of(lua)->arena, pg_check_index(lua, 1), pg_check_index(lua, 2)));
  return 1;
}

static int negate(lua_State *lua) {
  pg_push_index(lua, pg_affine(pg_bound_of(lua)->arena, pg_check_index(lua, 1), -1, 0));
  return 1;
}

static int known(lua_State *lua) {
  if (lua_isinteger(lua, 1)) {
    lua_settop(lua, 1);
  } else {
    lua_pushnil(lua);
  }
  return 1;
}

void pg_open_indices(lua_State *lua) {
  static const luaL_Reg methods[] = {
      {"__add", add}, {"__sub", subtract}, {"__unm", negate}, {NULL, NULL}};
  static const struct {
    const char *name;
    pg_expr_kind kind;
  } binaries[] = {{"__mul", PG_MULTIPLY},  {"__idiv", PG_DIVIDE},
                  {"__mod", PG_REMAINDER}, {"min", PG_MINIMUM},
                  {"max", PG_MAXIMUM},     {"less", PG_LESS},
                  {"at_most", PG_AT_MOST}, {"equal", PG_EQUAL},
                  {"both", PG_AND},        {"wide_quotient", PG_WIDE_DIVIDE}};
  lua_pushlightuserdata(lua, NULL);
  lua_newtable(lua);
  luaL_setfuncs(lua, methods, 0);
  for (size_t i = 0; i < PG_COUNT(binaries); i++) {
    lua_pushinteger(lua, binaries[i].kind);
    lua_pushcclosure(lua, binary, 1);
    if (binaries[i].name[0] == '_') {
      lua_setfield(lua, -2, binaries[i].name);
    } else {
      lua_setglobal(lua, binaries[i].name);
    }
  }
  lua_setmetatable(lua, -2); /* Of every handle, but only indices pass its checks. */
  lua_register(lua, "known", known);
}
