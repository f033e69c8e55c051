/* Reading Lua tables into C. A mistake raises an error that names its file, line and key.
 *
 * Every function reads from the table on top of the stack, and leaves the stack as it was. */
#ifndef PG_SCHEMA_H
#define PG_SCHEMA_H

#include "script/sandbox.h"
#include "spec/rule.h"

/* The way to a value from the top of a file. */
typedef struct pg_schema {
  lua_State *lua;
  pg_arena *arena; /* For what is read. */
  const char *file;
  const struct pg_schema *outer; /* NULL at the top. */
  const char *key;               /* Of the value in `outer`; digits for an item of a list. */
  const char *origin;            /* Where a user wrote it, if it is a table; or NULL. */
} pg_schema;

/* Runs a file, and leaves the table that it returns on the stack. `text` is NULL for a built-in
 * one, whose mistakes name no line. `kind` is "target" or so. */
pg_schema pg_open_schema(lua_State *lua, pg_arena *arena, const char *file, const char *text,
                         const char *kind);

/* For the value on top of the stack, which `s` holds at `key`. The result refers to `s`. */
pg_schema pg_enter(const pg_schema *s, const char *key);
pg_schema pg_enter_item(const pg_schema *s, lua_Integer index);

/* `key` may be NULL to blame the table itself. */
PG_PRINTF(3)
_Noreturn void pg_mistake(const pg_schema *s, const char *key, const char *format, ...);

void pg_check_keys(const pg_schema *s, pg_strings allowed);

/* Returns the Lua type of the value of `key`. */
int pg_type_at(const pg_schema *s, const char *key);

/* Pushes the value of `key` if it has `type`. Pushes nothing, and returns false, if it is nil. */
bool pg_push_field(const pg_schema *s, const char *key, int type, bool required);

/* Returns a copy of the string at `index` on the stack. A mistake in it is blamed on `key`. */
const char *pg_keep_string(const pg_schema *s, const char *key, int index);

/* An empty string counts as absent. */
const char *pg_read_string(const pg_schema *s, const char *key, bool required);
bool pg_read_boolean(const pg_schema *s, const char *key);
const char *pg_read_identifier(const pg_schema *s, const char *key);
int pg_read_choice(const pg_schema *s, const char *key, const char *const *choices);

/* A key is required if `absent` is below `low`. */
double pg_read_number(const pg_schema *s, const char *key, double low, double high, double absent);
int64_t pg_read_integer(const pg_schema *s, const char *key, int64_t low, int64_t high,
                        int64_t absent);
pg_strings pg_read_strings(const pg_schema *s, const char *key);

typedef void pg_table_reader(const pg_schema *s, void *context);

/* Calls `read` with the table at `key` on top, if there is one. */
void pg_read_table(const pg_schema *s, const char *key, pg_table_reader *read, void *context);

/* Calls `read` with each table of the list at `key` on top. */
void pg_read_list(const pg_schema *s, const char *key, pg_table_reader *read, void *context);

/* Reads an expression in a pool's fields, or a whole number, as text that is known to parse. */
const char *pg_read_expression(const pg_schema *s, const char *key, bool required);
void pg_check_expression(const pg_schema *s, const char *key, const char *text);

/* Reads `rules`, and checks that they parse. If they are `per_vector`, they may use a vector's
 * fields; if not, they may have a `source`, which is left to the caller. */
pg_rules pg_read_rules(const pg_schema *s, bool per_vector);

#endif
