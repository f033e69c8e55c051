/* The globals of every script: the harmless part of Lua's library, and a few functions of ours. */
#ifndef PG_GLOBALS_H
#define PG_GLOBALS_H

#include <lua.h>

/* A lua_CFunction, for a new sandbox. */
int pg_open_globals(lua_State *lua);

#endif
