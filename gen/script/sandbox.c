#include "script/sandbox.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "script/globals.h"

enum { STEPS_PER_HOOK = 50, GROWTH_BEFORE_COLLECTING_PERCENT = 800 };

const char pg_built_in_mark[] = "built-in ";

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
    const bool is_users = *event->source == '@';
    if (is_users) pg_sandbox_of(lua)->last = *event;
  }
}

/* Whether there is a ":12:" in it, for a file that is not built in. */
static bool names_users_line(const char *message) {
  if (strncmp(message, pg_built_in_mark, strlen(pg_built_in_mark)) == 0) return false;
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
  if (last->currentline <= 0 || names_users_line(error->message)) return false;
  return pg_error_at(error,
                     pg_format(&sandbox->arena, "%s:%d", last->short_src, last->currentline));
}

bool pg_sandbox_open(pg_sandbox *sandbox, void *owner, pg_error *error) {
  *sandbox = (pg_sandbox){.owner = owner};
  sandbox->lua = lua_newstate(allocate, sandbox);
  if (!sandbox->lua) return pg_bad_input(error, "out of memory");
  lua_gc(sandbox->lua, LUA_GCINC, GROWTH_BEFORE_COLLECTING_PERCENT, 0, 0);
  return pg_sandbox_call(sandbox, pg_open_globals, NULL, error);
}

void pg_admit_users_files(pg_sandbox *sandbox, const char *folder) {
  sandbox->folder = folder;
  sandbox->deadline = clock() + CLOCKS_PER_SEC / 1000 * PG_MAX_LUA_MILLISECONDS;
  lua_sethook(sandbox->lua, watch, LUA_MASKCOUNT | LUA_MASKLINE, STEPS_PER_HOOK);
}

void pg_sandbox_close(pg_sandbox *sandbox) {
  if (sandbox->lua) lua_close(sandbox->lua);
  pg_arena_free(&sandbox->memory.arena);
  pg_arena_free(&sandbox->arena);
}
