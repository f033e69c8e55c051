/* The sandbox: a Lua state that cannot reach the system, nor run or grow without bound. */
#ifndef PG_SANDBOX_H
#define PG_SANDBOX_H

#include <time.h>

#include <lauxlib.h>

#include "base/error.h"
#include "base/recycler.h"

typedef struct {
  const char *path, *text;
  size_t length;
} pg_source;

typedef struct {
  lua_State *lua;
  void *owner;
  pg_arena arena;                         /* For what must last as long as the state. */
  pg_recycler memory;                     /* Lua's own. */
  size_t bytes;                           /* In use there. */
  const struct pg_geometry *any_geometry; /* Made once, for checking rules against. */

  /* The rest is for a user's files, and is empty without them. */
  const char *folder;         /* Where `require` also looks, with its slash. */
  PG_LIST(pg_source) sources; /* Those that have run, the description first. */
  size_t module_bytes;        /* Of the files that were required. */
  size_t kept_bytes;          /* Of text that was copied out of Lua. */
  clock_t deadline;
  lua_Debug last; /* The last of their lines to run, for errors that name none. */
} pg_sandbox;

/* In messages, this goes before the name of one of our files. The build puts it in bytecode. */
extern const char pg_built_in_mark[];

/* The sandbox must not move until it is closed. */
bool pg_sandbox_open(pg_sandbox *sandbox, void *owner, pg_error *error);
void pg_sandbox_close(pg_sandbox *sandbox);

/* Also starts the clock. Watching it slows Lua down, so built-in files alone go without. */
void pg_admit_users_files(pg_sandbox *sandbox, const char *folder);

/* Raises an error if the time is up. For loops in C whose length a user's file decides. */
void pg_check_time(lua_State *lua);

pg_sandbox *pg_sandbox_of(lua_State *lua);

/* Calls `function` with `argument` as light userdata. Lua may only be used inside such a call, as
 * its errors unwind the C stack. */
bool pg_sandbox_call(pg_sandbox *sandbox, lua_CFunction function, void *argument, pg_error *error);

/* Raises an error with exactly this message. */
PG_PRINTF(2) _Noreturn void pg_raise(lua_State *lua, const char *format, ...);

#endif
