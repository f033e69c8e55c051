/* Running Lua files in a sandbox, and remembering where a user's tables were written. */
#ifndef PG_MODULES_H
#define PG_MODULES_H

#include "script/sandbox.h"

/* Defines `require`. */
void pg_open_modules(lua_State *lua);

/* Each pushes the file's result. `path` and `text` must outlast the sandbox. */
void pg_run_built_in(lua_State *lua, const char *path);
void pg_run_users_file(lua_State *lua, const char *path, const char *text);

/* Returns the brace, in one of the sandbox's `sources`, that made the value on top of the stack;
 * or NULL. */
const char *pg_origin_of(lua_State *lua);

/* Returns "file:line" for a position in one of those. */
const char *pg_line_at(lua_State *lua, const char *position);

#endif
