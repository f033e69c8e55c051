#include "script/vector_schema.h"

#include <string.h>

#include "base/c_text.h"
#include "base/limits.h"
#include "base/words.h"
#include "script/relatives.h"

typedef struct {
  const pg_target *target;
  pg_vector *vector;
} vector_reader;

enum { MOST_LIBRARY_COST = 100000 };

static void check_references(const pg_schema *s, const char *key, const pg_target *target,
                             const char *code) {
  for (const char *at = strchr(code, '@'); at; at = strchr(at + 1, '@')) {
    const size_t length = pg_identifier_length(at + 1);
    pg_check_time(s->lua);
    if (pg_find_helper(target, at + 1, length)) continue;
    pg_mistake(s, key, "there is no helper '%.*s'", (int)length, at + 1);
  }
}

static const char *read_code(const pg_schema *s, const char *key, bool required,
                             const pg_target *target) {
  const char *code = pg_read_string(s, key, required);
  if (code) check_references(s, key, target, code);
  return code;
}

static void read_helpers(const pg_schema *s, void *context) {
  pg_target *target = context;
  lua_State *lua = s->lua;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    if (lua_type(lua, -2) != LUA_TSTRING) pg_mistake(s, NULL, "must map names to strings of C");
    const char *name = pg_keep_string(s, NULL, -2);
    if (!pg_is_identifier(name)) pg_mistake(s, name, "not a C identifier");
    if (pg_find_helper(target, name, strlen(name)))
      pg_mistake(s, name, "the name is taken by a helper that every target has");
    if (lua_type(lua, -1) != LUA_TSTRING) pg_mistake(s, name, "must be a string of C");
    const pg_helper helper = {name, pg_keep_string(s, name, -1), strlen(name)};
    if (!strstr(helper.text, pg_format(s->arena, "@%s", name)))
      pg_mistake(s, name, "must call what it defines @%s", name);
    PG_PUSH(s->arena, target->helpers, helper);
  }
  PG_EACH(helper, target->helpers) check_references(s, helper->name, target, helper->text);
}

static void check_pattern(const pg_schema *s, const vector_reader *r, pg_operation operation,
                          const char *pattern) {
  const char *allowed = pg_operations[operation].placeholders;
  for (const char *at = strchr(pattern, '$'); at; at = strchr(at + 1, '$')) {
    const bool absent_way =
        at[1] > 'p' && at[1] < 'p' + PG_MAX_WAYS && at[1] - 'p' >= r->vector->ways;
    const bool is_known = at[1] == 'l' || (strchr(allowed, at[1]) && !absent_way);
    if (pg_identifier_length(at + 1) == 1 && is_known) continue;
    pg_mistake(s, NULL, "has no placeholder $%.*s", (int)pg_identifier_length(at + 1), at + 1);
  }
  check_references(s, NULL, r->target, pattern);
}

/* Reads "pattern" or { "pattern", cost = 2 } from the top of the stack. */
static void read_spelling(const pg_schema *s, const vector_reader *r, pg_operation operation,
                          int64_t immediate) {
  lua_State *lua = s->lua;
  pg_check_time(lua);
  const bool is_access = strchr(pg_operations[operation].placeholders, 'p') != NULL;
  pg_spelling spelling = {immediate, NULL, .cost = is_access ? 0 : 1};
  if (lua_istable(lua, -1)) {
    static const char *const keys[] = {"1", "cost", "library_cost", "exact", NULL};
    pg_check_keys(s, pg_strings_of(keys));
    spelling.exact = pg_read_string(s, "exact", false);
    spelling.cost = pg_read_number(s, "cost", 0, 1000, spelling.cost);
    spelling.library_cost = pg_read_number(s, "library_cost", 0, MOST_LIBRARY_COST, 0);
    lua_rawgeti(lua, -1, 1);
  } else {
    lua_pushvalue(lua, -1);
  }
  if (lua_type(lua, -1) != LUA_TSTRING || !lua_rawlen(lua, -1))
    pg_mistake(s, NULL, "must be a pattern of C");
  spelling.pattern = pg_keep_string(s, NULL, -1);
  lua_pop(lua, 1);

  check_pattern(s, r, operation, spelling.pattern);
  spelling.has_length = strstr(spelling.pattern, "$l") != NULL;
  spelling.has_value = strstr(spelling.pattern, "$v") != NULL;
  if (spelling.exact) {
    check_pattern(s, r, operation, spelling.exact);
    if (!r->vector->denormal_flag) pg_mistake(s, "exact", "the vector has no 'denormal_flag'");
    if (strstr(spelling.exact, "$l") && !spelling.has_length)
      pg_mistake(s, "exact", "may use $l only if the pattern does");
  }
  PG_PUSH(s->arena, r->vector->spellings[operation], spelling);
}

typedef struct {
  const vector_reader *reader;
  pg_operation operation;
} choice;

static void read_spellings_by_count(const pg_schema *s, void *context) {
  const choice *c = context;
  lua_State *lua = s->lua;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    if (!lua_isinteger(lua, -2) || lua_tointeger(lua, -2) < 0)
      pg_mistake(s, NULL, "its keys must be whole numbers");
    const pg_schema item = pg_enter_item(s, lua_tointeger(lua, -2));
    read_spelling(&item, c->reader, c->operation, lua_tointeger(lua, -2));
  }
}

/* Reads a spelling, or { n = { [1] = spelling }, any = spelling }, from the top of the stack. */
static void read_operation(const pg_schema *s, const vector_reader *r, pg_operation operation) {
  lua_State *lua = s->lua;
  const pg_operation_facts *facts = &pg_operations[operation];
  if (r->vector->lanes_text && facts->needs_known_lanes)
    pg_mistake(s, NULL, "is only for vectors of a known length");
  if (!lua_istable(lua, -1) ||
      (pg_type_at(s, "n") == LUA_TNIL && pg_type_at(s, "any") == LUA_TNIL)) {
    read_spelling(s, r, operation, PG_ANY_IMMEDIATE);
    return;
  }
  if (!strchr(facts->placeholders, 'n')) pg_mistake(s, NULL, "has no $n to choose a spelling by");
  pg_check_keys(s, pg_strings_of((const char *const[]){"n", "any", NULL}));
  if (lua_getfield(lua, -1, "any") != LUA_TNIL) {
    const pg_schema any = pg_enter(s, "any");
    read_spelling(&any, r, operation, PG_ANY_IMMEDIATE);
  }
  lua_pop(lua, 1);
  pg_read_table(s, "n", read_spellings_by_count, &(choice){r, operation});
}

static void check_operation_names(const pg_schema *s) {
  const char *names[PG_OPERATION_COUNT];
  for (int i = 0; i < PG_OPERATION_COUNT; i++) names[i] = pg_operations[i].name;
  pg_check_keys(s, (pg_strings){names, PG_OPERATION_COUNT});
}

static void read_operations(const pg_schema *s, void *context) {
  check_operation_names(s);
  for (pg_operation operation = 0; operation < PG_OPERATION_COUNT; operation++) {
    if (lua_getfield(s->lua, -1, pg_operations[operation].name) != LUA_TNIL) {
      const pg_schema inner = pg_enter(s, pg_operations[operation].name);
      read_operation(&inner, context, operation);
    }
    lua_pop(s->lua, 1);
  }
}

static int64_t read_power_of_two(const pg_schema *s, const char *key, int64_t high,
                                 int64_t absent) {
  const int64_t value = pg_read_integer(s, key, 1, high, absent);
  if (value & (value - 1)) pg_mistake(s, key, "%d is not a power of two", (int)value);
  return value;
}

static void read_length(const pg_schema *s, pg_vector *vector) {
  static const char *const tails[] = {"overlap", "mask", NULL};
  enum { MOST_SCALE = 512 };
  vector->lanes = read_power_of_two(s, "lanes", PG_MAX_LANES, 0);
  vector->count = pg_constant(s->arena, vector->lanes);
  vector->lanes_text = pg_read_string(s, "scalable", false);
  vector->masks_tails = pg_type_at(s, "tail") == LUA_TNIL ? vector->lanes_text != NULL
                                                          : pg_read_choice(s, "tail", tails);
  if (!vector->lanes_text) return;
  if (strchr(vector->lanes_text, '@')) pg_mistake(s, "scalable", "cannot use a helper");
  if (!vector->masks_tails) pg_mistake(s, "tail", "a scalable vector masks its tails");
  vector->count = pg_unknown(s->arena, pg_format(s->arena, "(ptrdiff_t)%s", vector->lanes_text),
                             vector->lanes, vector->lanes * MOST_SCALE);
  vector->count->symbol->sample = vector->lanes; /* Estimates are for the shortest vectors. */
}

static pg_strings read_statements(const pg_schema *s, const char *key, const pg_target *target) {
  const pg_strings statements = pg_read_strings(s, key);
  PG_EACH(statement, statements) check_references(s, key, target, *statement);
  return statements;
}

static const pg_status_flag *read_flag(const pg_schema *s, const pg_target *target) {
  static const char *const keys[] = {"start", "test", "finish", "attribute", "cycles", NULL};
  pg_check_keys(s, pg_strings_of(keys));
  pg_status_flag *flag = PG_NEW(s->arena, pg_status_flag);
  flag->start = read_statements(s, "start", target);
  flag->test = read_code(s, "test", true, target);
  flag->finish = read_statements(s, "finish", target);
  flag->attribute = pg_read_string(s, "attribute", false);
  flag->cycles = pg_read_number(s, "cycles", 0, 1e6, 0);
  return flag;
}

static void read_nan_flag(const pg_schema *s, void *context) {
  const vector_reader *r = context;
  r->vector->nan_flag = read_flag(s, r->target);
  if (!pg_find_spelling(r->vector, PG_LANE_MAX, PG_ANY_IMMEDIATE))
    pg_mistake(s, NULL, "the vector has no 'max' to raise it");
  if (r->vector->denormal_flag) pg_mistake(s, NULL, "the vector already has a 'denormal_flag'");
}

static void read_denormal_flag(const pg_schema *s, void *context) {
  const vector_reader *r = context;
  r->vector->denormal_flag = read_flag(s, r->target);
}

static void read_vector(const pg_schema *s, void *context) {
  static const char *const keys[] = {
      "name",          "storage",      "compute",  "lanes",   "scalable",    "tail",
      "registers",     "margin",       "ways",     "align",   "store_align", "c_type",
      "order_type",    "prologue",     "epilogue", "rules",   "ops",         "narrow",
      "loader",        "wide",         "floats",   "offsets", "subtotals",   "nan_flag",
      "denormal_flag", "offset_reach", NULL};
  pg_target *target = context;
  pg_check_keys(s, pg_strings_of(keys));
  pg_vector vector = {.name = pg_read_identifier(s, "name")};
  vector.storage = (pg_type)pg_read_choice(s, "storage", pg_dtype_names);
  vector.compute = (pg_type)pg_read_choice(s, "compute", pg_type_names);
  const pg_type_facts *stored = &pg_types[vector.storage], *lane = &pg_types[vector.compute];
  const bool widens = lane->is_float == stored->is_float && lane->bytes > stored->bytes;
  if (vector.compute != vector.storage && !widens) {
    pg_mistake(s, "compute", "%s cannot hold %s", pg_type_names[vector.compute],
               pg_type_names[vector.storage]);
  }
  read_length(s, &vector);
  vector.margin = pg_read_number(s, "margin", 0.1, 10, 1);
  vector.offset_reach =
      pg_read_integer(s, "offset_reach", 0, INT32_MAX, target->machine.offset_reach);
  vector.registers = pg_read_integer(s, "registers", 1, PG_MAX_LANES, 1);
  vector.ways = read_power_of_two(s, "ways", PG_MAX_WAYS, 1);
  vector.align = read_power_of_two(s, "align", vector.lanes, 1);
  vector.store_align = read_power_of_two(s, "store_align", vector.align, vector.align);
  vector.c_type = read_code(s, "c_type", true, target);
  vector.prologue = read_code(s, "prologue", false, target);
  vector.epilogue = read_code(s, "epilogue", false, target);
  vector.rules = pg_read_rules(s, true);
  pg_read_table(s, "denormal_flag", read_denormal_flag, &(vector_reader){target, &vector});
  pg_read_table(s, "ops", read_operations, &(vector_reader){target, &vector});
  pg_read_table(s, "nan_flag", read_nan_flag, &(vector_reader){target, &vector});
  vector.order_type = read_code(s, "order_type", vector.spellings[PG_ORDER].count, target);
  PG_PUSH(s->arena, target->vectors, vector);
}

static void read_library_costs(const pg_schema *s, void *context) {
  const pg_vector *scalar = context;
  check_operation_names(s);
  for (pg_operation operation = 0; operation < PG_OPERATION_COUNT; operation++) {
    const double cost = pg_read_number(s, pg_operations[operation].name, 0, MOST_LIBRARY_COST, 0);
    PG_EACH(spelling, scalar->spellings[operation]) spelling->library_cost += cost;
  }
}

static void read_library_calls(const pg_schema *s, void *context) {
  const pg_target *target = context;
  pg_check_keys(s, pg_strings_of(pg_type_names));
  PG_EACH(vector, target->vectors) {
    if (vector->lanes == 1 && !vector->lanes_text)
      pg_read_table(s, pg_type_names[vector->compute], read_library_costs, vector);
  }
}

static void read_both_lists(const pg_schema *s, const pg_schema *plain, pg_table_reader *read,
                            pg_target *target) {
  pg_read_list(s, "vectors", read, target);
  lua_pushvalue(s->lua, -2);
  pg_read_list(plain, "vectors", read, target);
  lua_pop(s->lua, 1);
}

void pg_read_helpers(const pg_schema *s, pg_target *target) {
  pg_read_table(s, "helpers", read_helpers, target);
}

void pg_read_vectors(const pg_schema *s, const pg_schema *plain, pg_target *target) {
  read_both_lists(s, plain, read_vector, target);
  /* Only a list that has stopped growing can be pointed into. */
  read_both_lists(s, plain, pg_read_relatives, target);
  pg_read_table(s, "library_calls", read_library_calls, target);
}
