/* The sandbox: a Lua state that cannot reach the system, nor run or grow without bound. */
#ifndef PG_SANDBOX_H
#define PG_SANDBOX_H

#include <time.h>

#include <lauxlib.h>

#include "base/error.h"
#include "base/recycler.h"

typedef struct {
  lua_State *lua;
  pg_arena arena;     /* Holds the text of the files that were read. */
  const char *folder; /* Where `require` also looks, with its slash; or NULL. */
  pg_strings files;   /* The paths of what it found there. */
  void *owner;
  const struct pg_geometry *any_geometry; /* Made once, for checking rules against. */
  pg_recycler memory;                     /* Lua's own. */
  size_t bytes;
  size_t kept_bytes; /* Of text that was copied out of Lua. */
  clock_t deadline;  /* 0 unless it runs a user's file. */
  lua_Debug last;    /* The line that such a file is at, for errors that name none; or line 0. */
} pg_sandbox;

/* The sandbox must not move until it is closed. */
bool pg_sandbox_open(pg_sandbox *sandbox, void *owner, pg_error *error);
void pg_sandbox_close(pg_sandbox *sandbox);

/* For users' files. Watching the time slows Lua down, so built-in files go without. */
void pg_limit_time(pg_sandbox *sandbox);

/* Raises an error if that time is up. For loops in C whose length a user's file decides. */
void pg_check_time(lua_State *lua);

pg_sandbox *pg_sandbox_of(lua_State *lua);

/* Calls `function` with `argument` as light userdata. Lua may only be
 * used inside such a call, as its errors unwind the C stack. */
bool pg_sandbox_call(pg_sandbox *sandbox, lua_CFunction function, void *argument, pg_error *error);

/* Runs a file's text and pushes its result. */
void pg_run_file(lua_State *lua, const char *path, const char *text);

/* Raises an error with exactly this message. */
PG_PRINTF(2) _Noreturn void pg_raise(lua_State *lua, const char *format, ...);

#endif
