/* What templates see of C: indices, the builder and vectors. templates/lib/api.d.lua describes it.
 *
 * The sandbox's owner is a pg_bound. What Lua is given is only valid until that changes. */
#ifndef PG_BINDINGS_H
#define PG_BINDINGS_H

#include "kernel/builder.h"
#include "script/sandbox.h"

typedef struct {
  pg_arena *arena;
  pg_builder *builder; /* NULL while a template only lists its variants. */
} pg_bound;

static inline pg_bound *pg_bound_of(lua_State *lua) { return pg_sandbox_of(lua)->owner; }

/* Once the kernel is refused, this raises an error instead, to stop the template. */
pg_builder *pg_builder_of(lua_State *lua);

/* Handles: C pointers as Lua values of one of these types. They need no memory of their own. */
typedef enum {
  PG_INDEX_HANDLE,
  PG_POINTER_HANDLE,
  PG_VALUE_HANDLE,
  PG_VECTOR_HANDLE,
  PG_HANDLE_TYPES
} pg_handle_type;
void pg_push_handle(lua_State *lua, const void *pointer, pg_handle_type type);
bool pg_is_handle(lua_State *lua, int at, pg_handle_type type);
void *pg_check_handle(lua_State *lua, int at, pg_handle_type type);

/* A known index is a Lua integer, and any other a handle with arithmetic. */
void pg_open_indices(lua_State *lua);
void pg_push_index(lua_State *lua, const pg_expr *index);
const pg_expr *pg_check_index(lua_State *lua, int at);

/* Returns a copy of the C identifier at `at`, or `absent` if that is given and `at` is nil. */
const char *pg_check_hint(lua_State *lua, int at, const char *absent);

void pg_open_builders(lua_State *lua);
void pg_push_builder(lua_State *lua);

void pg_open_vectors(lua_State *lua);
void pg_push_vector(lua_State *lua, const pg_vector *vector);
const pg_vector *pg_check_vector(lua_State *lua, int at);

void pg_push_pool(lua_State *lua, const pg_geometry *geometry, const pg_target *target);

/* Sets a field of the table on top. */
void pg_set_integer(lua_State *lua, const char *key, int64_t value);

/* Registers `methods` as those of the tables that are given the metatable `type`. */
void pg_define_methods(lua_State *lua, const char *type, const luaL_Reg *methods);

#endif
