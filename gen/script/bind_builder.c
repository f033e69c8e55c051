/* The builder for templates: control flow, pointers and accumulators. */
#include "kernel/position.h"
#include "kernel/strip.h"
#include "script/bindings.h"
#include "spec/order.h"

/* A Lua function on the stack of the binding that was called. */
typedef struct {
  lua_State *lua;
  int at;
} callback;

static void call_body(void *context, const pg_expr *index) {
  const callback *c = context;
  lua_pushvalue(c->lua, c->at);
  if (index) pg_push_index(c->lua, index);
  lua_call(c->lua, index != NULL, 0);
}

static pg_body check_body(callback *c) {
  luaL_checktype(c->lua, c->at, LUA_TFUNCTION);
  return (pg_body){call_body, c};
}

static int64_t check_positive(lua_State *lua, int at) {
  const int64_t value = luaL_checkinteger(lua, at);
  luaL_argcheck(lua, value > 0, at, "must be positive");
  return value;
}

static const char *check_text(lua_State *lua, int at) {
  return pg_format(pg_bound_of(lua)->arena, "%s", luaL_checkstring(lua, at));
}

static int loop(lua_State *lua) {
  pg_loop(pg_builder_of(lua), pg_check_hint(lua, 2, NULL), pg_check_index(lua, 3),
          pg_check_index(lua, 4), pg_constant(pg_bound_of(lua)->arena, check_positive(lua, 5)),
          check_body(&(callback){lua, 6}));
  return 0;
}

static int when(lua_State *lua) {
  callback otherwise = {lua, 4};
  pg_branch(pg_builder_of(lua), pg_check_index(lua, 2), check_body(&(callback){lua, 3}),
            lua_isnoneornil(lua, 4) ? (pg_body){0} : check_body(&otherwise));
  return 0;
}

static int section(lua_State *lua) {
  pg_section(pg_builder_of(lua), lua_isnil(lua, 2) ? NULL : check_text(lua, 2),
             check_body(&(callback){lua, 3}), NULL);
  return 0;
}

static int region(lua_State *lua) {
  pg_region(pg_builder_of(lua), lua_isnil(lua, 2) ? NULL : check_text(lua, 2),
            check_body(&(callback){lua, 3}));
  return 0;
}

static int foresee(lua_State *lua) {
  pg_foresee(pg_builder_of(lua), luaL_checknumber(lua, 2), check_body(&(callback){lua, 3}));
  return 0;
}

static int label(lua_State *lua) {
  static const char *const keys[PG_AT_VECTOR] = {"run", "z", "y", "x"};
  luaL_checktype(lua, 3, LUA_TTABLE);
  pg_position *position = PG_NEW(pg_builder_of(lua)->arena, pg_position);
  position->step = luaL_checkinteger(lua, 5);
  for (int i = 0; i < PG_COORDINATES; i++) {
    if (i == PG_AT_VECTOR) {
      lua_pushvalue(lua, 4);
    } else {
      lua_getfield(lua, 3, keys[i]);
    }
    position->along[i].is_known = lua_isinteger(lua, -1);
    position->along[i].first = position->along[i].last = lua_tointeger(lua, -1);
  }
  pg_label(pg_check_handle(lua, 2, PG_VALUE_HANDLE), position);
  lua_settop(lua, 2);
  return 1;
}

static int meets(lua_State *lua) {
  const pg_builder *b = pg_builder_of(lua);
  const pg_scope *scope =
      pg_vector_scope(b->arena, b->geometry->view, b->target, b->kernel->vector);
  lua_pushboolean(lua, pg_fold(b->arena, luaL_checkstring(lua, 2), scope)->low > 0);
  return 1;
}

static void call_with_parts(void *context, const pg_part *parts, size_t count) {
  const callback *c = context;
  lua_pushvalue(c->lua, c->at);
  lua_newtable(c->lua);
  for (size_t i = 0; i < count; i++) {
    lua_newtable(c->lua);
    pg_push_index(c->lua, parts[i].at);
    lua_setfield(c->lua, -2, "at");
    pg_push_index(c->lua, parts[i].count);
    lua_setfield(c->lua, -2, "count");
    pg_push_index(c->lua, parts[i].slot);
    lua_setfield(c->lua, -2, "slot");
    lua_pushboolean(c->lua, parts[i].is_whole);
    lua_setfield(c->lua, -2, "is_whole");
    if (count > 1) pg_set_integer(c->lua, "number", (int64_t)i);
    lua_rawseti(c->lua, -2, (lua_Integer)i + 1);
  }
  lua_call(c->lua, 1, 0);
}

static int strip(lua_State *lua) {
  luaL_checktype(lua, 5, LUA_TTABLE);
  luaL_checktype(lua, 6, LUA_TFUNCTION);
  callback body = {lua, 6};
  pg_strip run = {.hint = pg_check_hint(lua, 2, NULL),
                  .vector = pg_check_vector(lua, 3),
                  .length = pg_check_index(lua, 4),
                  .emit = call_with_parts,
                  .context = &body};
  run.group = lua_getfield(lua, 5, "group") == LUA_TNIL ? 1 : check_positive(lua, -1);
  lua_getfield(lua, 5, "whole_only");
  run.whole_only = lua_toboolean(lua, -1);
  lua_getfield(lua, 5, "least_lanes");
  run.least_lanes = lua_toboolean(lua, -1);
  pg_run_strip(pg_builder_of(lua), &run);
  return 0;
}

static int let(lua_State *lua) {
  pg_push_index(lua,
                pg_let(pg_builder_of(lua), pg_check_hint(lua, 2, NULL), pg_check_index(lua, 3)));
  return 1;
}

static int assume(lua_State *lua) {
  pg_assume(pg_builder_of(lua), check_text(lua, 2), pg_check_index(lua, 3), check_text(lua, 4));
  (void)pg_builder_of(lua); /* Stops the template at once if that refused the kernel. */
  return 0;
}

static int at(lua_State *lua) {
  pg_push_handle(lua,
                 pg_pointer_at(pg_builder_of(lua), pg_check_handle(lua, 3, PG_POINTER_HANDLE),
                               pg_check_hint(lua, 2, NULL), pg_check_index(lua, 4)),
                 PG_POINTER_HANDLE);
  return 1;
}

static int slice(lua_State *lua) {
  pg_push_handle(lua,
                 pg_slice(pg_builder_of(lua), pg_check_handle(lua, 3, PG_POINTER_HANDLE),
                          pg_check_hint(lua, 2, NULL), pg_check_index(lua, 4),
                          pg_check_index(lua, 5), luaL_optinteger(lua, 6, 0)),
                 PG_POINTER_HANDLE);
  return 1;
}

static int is_window_ordered(lua_State *lua) {
  lua_pushboolean(lua, pg_is_window_ordered(pg_builder_of(lua)->geometry, check_positive(lua, 2)));
  return 1;
}

static int reaches_back(lua_State *lua) {
  const pg_pointer *pointer = pg_check_handle(lua, 2, PG_POINTER_HANDLE);
  const pg_expr *position =
      pg_add(pg_builder_of(lua)->arena, pointer->offset, pg_check_index(lua, 3));
  lua_pushboolean(lua, position->low >= 0);
  return 1;
}

static int beyond(lua_State *lua) {
  pg_push_handle(lua,
                 pg_beyond(pg_builder_of(lua), pg_check_handle(lua, 2, PG_POINTER_HANDLE),
                           pg_check_index(lua, 3)),
                 PG_POINTER_HANDLE);
  return 1;
}

static int buffer(lua_State *lua) {
  pg_push_handle(lua,
                 pg_buffer(pg_builder_of(lua), pg_check_vector(lua, 3), pg_check_hint(lua, 2, NULL),
                           check_positive(lua, 4)),
                 PG_POINTER_HANDLE);
  return 1;
}

static int accumulator(lua_State *lua) {
  pg_push_handle(lua,
                 pg_accumulator(pg_builder_of(lua), pg_check_hint(lua, 2, NULL),
                                pg_check_handle(lua, 3, PG_VALUE_HANDLE)),
                 PG_VALUE_HANDLE);
  return 1;
}

static int assign(lua_State *lua) {
  pg_value *target = pg_check_handle(lua, 2, PG_VALUE_HANDLE);
  luaL_argcheck(lua, target->is_accumulator, 2, "not an accumulator");
  pg_assign(pg_builder_of(lua), target, pg_check_handle(lua, 3, PG_VALUE_HANDLE));
  return 0;
}

void pg_open_builders(lua_State *lua) {
  static const luaL_Reg methods[] = {{"loop", loop},
                                     {"when", when},
                                     {"section", section},
                                     {"region", region},
                                     {"foresee", foresee},
                                     {"label", label},
                                     {"meets", meets},
                                     {"strip", strip},
                                     {"let", let},
                                     {"assume", assume},
                                     {"at", at},
                                     {"slice", slice},
                                     {"beyond", beyond},
                                     {"buffer", buffer},
                                     {"assign", assign},
                                     {"accumulator", accumulator},
                                     {"reaches_back", reaches_back},
                                     {"is_window_ordered", is_window_ordered},
                                     {NULL, NULL}};
  pg_define_methods(lua, "Builder", methods);
}

void pg_push_builder(lua_State *lua) {
  const pg_kernel *kernel = pg_builder_of(lua)->kernel;
  lua_newtable(lua);
  luaL_setmetatable(lua, "Builder");
  pg_push_handle(lua, kernel->input, PG_POINTER_HANDLE);
  lua_setfield(lua, -2, "input");
  pg_push_handle(lua, kernel->output, PG_POINTER_HANDLE);
  lua_setfield(lua, -2, "output");
  if (!kernel->indices) return;
  pg_push_handle(lua, kernel->indices, PG_POINTER_HANDLE);
  lua_setfield(lua, -2, "indices");
}
