#include "script/vector_schema.h"

#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/words.h"

typedef struct {
  const pg_target *target;
  pg_vector *vector;
} vector_reader;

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
    if (lua_type(lua, -2) != LUA_TSTRING || lua_type(lua, -1) != LUA_TSTRING) {
      pg_mistake(s, NULL, "must map names to strings of C");
    }
    const pg_helper helper = {pg_keep_string(s, NULL, -2), pg_keep_string(s, NULL, -1)};
    if (!pg_is_identifier(helper.name)) pg_mistake(s, helper.name, "not a C identifier");
    PG_PUSH(s->arena, target->helpers, helper);
  }
  PG_EACH(helper, target->helpers) check_references(s, helper->name, target, helper->text);
}

/* Reads "pattern" or { "pattern", cost = 2 } from the top of the stack. */
static void read_spelling(const pg_schema *s, const vector_reader *r, pg_operation operation,
                          int64_t immediate) {
  lua_State *lua = s->lua;
  pg_spelling spelling = {immediate, NULL, operation > PG_SPILL};
  if (lua_istable(lua, -1)) {
    pg_check_keys(s, pg_strings_of((const char *const[]){"1", "cost", NULL}));
    spelling.cost = pg_read_number(s, "cost", 0, 1000, spelling.cost);
    lua_rawgeti(lua, -1, 1);
  } else {
    lua_pushvalue(lua, -1);
  }
  if (lua_type(lua, -1) != LUA_TSTRING || !lua_rawlen(lua, -1))
    pg_mistake(s, NULL, "must be a pattern of C");
  spelling.pattern = pg_keep_string(s, NULL, -1);
  lua_pop(lua, 1);

  const char *allowed = pg_operations[operation].placeholders;
  for (const char *at = strchr(spelling.pattern, '$'); at; at = strchr(at + 1, '$')) {
    const bool absent_way =
        at[1] > 'p' && at[1] < 'p' + PG_MAX_WAYS && at[1] - 'p' >= r->vector->ways;
    const bool is_known = at[1] == 'l' || (strchr(allowed, at[1]) && !absent_way);
    if (pg_identifier_length(at + 1) == 1 && is_known) continue;
    pg_mistake(s, NULL, "has no placeholder $%.*s", (int)pg_identifier_length(at + 1), at + 1);
  }
  check_references(s, NULL, r->target, spelling.pattern);
  PG_PUSH(s->arena, r->vector->spellings[operation], spelling);
}

/* Reads { n = { [1] = spelling, [2] = spelling }, any = spelling } from the top of the stack. */
static void read_choice_of_spellings(const pg_schema *s, const vector_reader *r,
                                     pg_operation operation) {
  lua_State *lua = s->lua;
  pg_check_keys(s, pg_strings_of((const char *const[]){"n", "any", NULL}));
  if (lua_getfield(lua, -1, "any") != LUA_TNIL) read_spelling(s, r, operation, PG_ANY_IMMEDIATE);
  lua_pop(lua, 1);
  pg_push_field(s, "n", LUA_TTABLE, true);
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    if (!lua_isinteger(lua, -2) || lua_tointeger(lua, -2) < 0) {
      pg_mistake(s, NULL, "the keys of 'n' must be whole numbers");
    }
    read_spelling(s, r, operation, lua_tointeger(lua, -2));
  }
  lua_pop(lua, 1);
}

static void read_operations(const pg_schema *s, void *context) {
  lua_State *lua = s->lua;
  const char *names[PG_OPERATION_COUNT];
  for (int i = 0; i < PG_OPERATION_COUNT; i++) names[i] = pg_operations[i].name;
  pg_check_keys(s, (pg_strings){names, PG_OPERATION_COUNT});
  for (pg_operation operation = 0; operation < PG_OPERATION_COUNT; operation++) {
    const int top = lua_gettop(lua);
    const int type = lua_getfield(lua, -1, names[operation]);
    const bool by_immediate = type == LUA_TTABLE && lua_getfield(lua, -1, "n") != LUA_TNIL;
    lua_settop(lua, top + 1);
    const pg_schema at = type == LUA_TNIL ? *s : pg_descend(s, names[operation]);
    if (by_immediate) {
      read_choice_of_spellings(&at, context, operation);
    } else if (type != LUA_TNIL) {
      read_spelling(&at, context, operation, PG_ANY_IMMEDIATE);
    }
    lua_settop(lua, top);
  }
}

static const pg_vector *find_vector(const pg_target *target, const char *name) {
  PG_EACH(vector, target->vectors) {
    if (strcmp(vector->name, name) == 0) return vector;
  }
  return NULL;
}

static int64_t read_power_of_two(const pg_schema *s, const char *key, int64_t high,
                                 int64_t absent) {
  const int64_t value = pg_read_integer(s, key, 1, high, absent);
  if (value & (value - 1)) pg_mistake(s, key, "%d is not a power of two", (int)value);
  return value;
}

static void read_narrow(const pg_schema *s, const pg_target *target, pg_vector *vector) {
  const char *name = pg_read_string(s, "narrow",
                                    vector->spellings[PG_ADD_GROUPS].count ||
                                        vector->spellings[PG_ADD_WEIGHTED].count);
  if (!name) return;
  vector->narrow = find_vector(target, name);
  if (!vector->narrow || vector->narrow->ways != vector->ways ||
      vector->narrow->storage != vector->storage || vector->narrow->lanes <= vector->lanes) {
    pg_mistake(s, "narrow", "'%s' must be an earlier vector with more lanes of the same storage",
               name);
  }
}

/* Whether `vector` has `times` the lanes of `other`. */
static bool is_as_long(const pg_vector *other, const pg_vector *vector, int64_t times) {
  return other->ways == vector->ways && other->lanes * times == vector->lanes &&
         !other->lanes_text == !vector->lanes_text;
}

static pg_vector *counted_copy(pg_arena *arena, const pg_vector *vector, const pg_expr *count) {
  pg_vector *copy = PG_NEW(arena, pg_vector);
  *copy = *vector;
  copy->count = count;
  return copy;
}

static void read_bytes(const pg_schema *s, const pg_target *target, pg_vector *vector) {
  const bool is_needed = vector->spellings[PG_WIDEN].count ||
                         vector->spellings[PG_ADD_WIDE].count ||
                         vector->spellings[PG_WIDEN_SUM].count;
  const char *name = pg_read_string(s, "bytes", is_needed);
  if (!name) return;
  const pg_vector *bytes = vector->bytes = find_vector(target, name);
  if (!bytes || bytes->compute != vector->storage || !is_as_long(bytes, vector, 1)) {
    pg_mistake(s, "bytes", "'%s' must be an earlier vector with as many lanes of the storage type",
               name);
  }
  vector->count = bytes->count;
}

static void read_subtotals(const pg_schema *s, const pg_target *target, pg_vector *vector) {
  const char *name = pg_read_string(s, "subtotals", vector->spellings[PG_EXTEND].count);
  if (!name) return;
  const pg_vector *shorter = vector->subtotals = find_vector(target, name);
  if (!shorter || shorter->storage != vector->storage || vector->lanes_text ||
      pg_types[shorter->compute].is_float || !is_as_long(shorter, vector, 1) ||
      2 * pg_types[shorter->compute].bytes != pg_types[vector->compute].bytes) {
    pg_mistake(s, "subtotals",
               "'%s' must be an earlier vector of the same storage and fixed length, in integer "
               "lanes half as wide",
               name);
  }
}

/* A copy, so that it counts its lanes by the same name. */
static void read_floats(const pg_schema *s, const pg_target *target, pg_vector *vector) {
  const char *name = pg_read_string(
      s, "floats", vector->spellings[PG_TO_FLOAT].count || vector->spellings[PG_TO_INTEGER].count);
  if (!name) return;
  const pg_vector *floats = find_vector(target, name);
  if (!floats || floats->storage != PG_F32 || !is_as_long(floats, vector, 1)) {
    pg_mistake(s, "floats", "'%s' must be an earlier vector with as many lanes of f32", name);
  }
  vector->floats = counted_copy(s->arena, floats, vector->count);
}

static void read_length(const pg_schema *s, pg_vector *vector) {
  static const char *const tails[] = {"overlap", "mask", NULL};
  enum { MOST_SCALE = 512 };
  vector->lanes = read_power_of_two(s, "lanes", PG_MAX_LANES, 0);
  vector->count = pg_constant(s->arena, vector->lanes);
  vector->lanes_text = pg_read_string(s, "scalable", false);
  vector->masks_tails =
      vector->lanes_text || (pg_read_string(s, "tail", false) && pg_read_choice(s, "tail", tails));
  if (!vector->lanes_text) return;
  const pg_expr *asked =
      pg_unknown(s->arena, pg_format(s->arena, "(ptrdiff_t)%s", vector->lanes_text), vector->lanes,
                 vector->lanes * MOST_SCALE);
  asked->symbol->sample = vector->lanes; /* Estimates are for the shortest vectors. */
  const char *name = vector->compute == vector->storage ? "lanes" : "sum_lanes";
  vector->count = pg_unknown(s->arena, name, asked->low, asked->high);
  vector->count->symbol->definition = asked;
}

static pg_strings read_statements(const pg_schema *s, const char *key, const pg_target *target) {
  const pg_strings statements = pg_read_strings(s, key);
  PG_EACH(statement, statements) check_references(s, key, target, *statement);
  return statements;
}

static void read_nan_flag(const pg_schema *s, void *context) {
  static const char *const keys[] = {"start", "test", "finish", "attribute", "cycles", NULL};
  const vector_reader *r = context;
  pg_check_keys(s, pg_strings_of(keys));
  if (!pg_find_spelling(r->vector, PG_LANE_MAX, PG_ANY_IMMEDIATE))
    pg_mistake(s, NULL, "the vector has no 'max' to raise it");
  pg_nan_flag *flag = PG_NEW(s->arena, pg_nan_flag);
  flag->start = read_statements(s, "start", r->target);
  flag->test = read_code(s, "test", true, r->target);
  flag->finish = read_statements(s, "finish", r->target);
  flag->attribute = pg_read_string(s, "attribute", false);
  flag->cycles = pg_read_number(s, "cycles", 0, 1e6, 0);
  r->vector->nan_flag = flag;
}

static void read_vector(const pg_schema *item, void *context) {
  static const char *const keys[] = {"name",     "storage",     "compute",    "lanes",     "ways",
                                     "align",    "c_type",      "order_type", "narrow",    "rules",
                                     "ops",      "store_align", "prologue",   "epilogue",  "tail",
                                     "scalable", "bytes",       "registers",  "wide",      "floats",
                                     "offsets",  "nan_flag",    "subtotals",  "saturates", NULL};
  pg_target *target = context;
  pg_check_keys(item, pg_strings_of(keys));
  pg_vector vector = {.name = pg_read_identifier(item, "name")};
  const pg_schema s = pg_near(item, vector.name);
  if (find_vector(target, vector.name)) pg_mistake(&s, NULL, "the name '%s' is taken", vector.name);
  vector.storage = (pg_type)pg_read_choice(&s, "storage", pg_dtype_names);
  vector.compute = (pg_type)pg_read_choice(&s, "compute", pg_type_names);
  const pg_type_facts *stored = &pg_types[vector.storage], *lane = &pg_types[vector.compute];
  const bool widens = lane->is_float == stored->is_float && lane->bytes > stored->bytes;
  if (vector.compute != vector.storage && !widens) {
    pg_mistake(&s, "compute", "%s cannot hold %s", pg_type_names[vector.compute],
               pg_type_names[vector.storage]);
  }
  read_length(&s, &vector);
  vector.registers = pg_read_integer(&s, "registers", 1, PG_MAX_LANES, 1);
  vector.ways = read_power_of_two(&s, "ways", PG_MAX_WAYS, 1);
  vector.align = read_power_of_two(&s, "align", vector.lanes, 1);
  vector.store_align = read_power_of_two(&s, "store_align", vector.align, vector.align);
  vector.saturates = pg_read_boolean(&s, "saturates");
  vector.c_type = read_code(&s, "c_type", true, target);
  vector.prologue = read_code(&s, "prologue", false, target);
  vector.epilogue = read_code(&s, "epilogue", false, target);
  vector.rules = pg_read_rules(&s, true);
  pg_read_table(&s, "ops", read_operations, &(vector_reader){target, &vector});
  pg_read_table(&s, "nan_flag", read_nan_flag, &(vector_reader){target, &vector});
  vector.order_type = read_code(&s, "order_type", vector.spellings[PG_ORDER].count, target);
  read_narrow(&s, target, &vector);
  read_bytes(&s, target, &vector);
  read_subtotals(&s, target, &vector);
  read_floats(&s, target, &vector);
  PG_PUSH(s.arena, target->vectors, vector);
}

/* Wider lanes come later in the list, as they may name narrower ones. */
static void read_wide(const pg_schema *item, void *context) {
  const pg_target *target = context;
  pg_vector *vector = (pg_vector *)find_vector(target, pg_read_identifier(item, "name"));
  const pg_schema s = pg_near(item, vector->name);
  const bool is_needed = vector->spellings[PG_WIDE_EVEN].count ||
                         vector->spellings[PG_WIDE_ODD].count ||
                         vector->spellings[PG_INTERLEAVE].count;
  const char *name = pg_read_string(&s, "wide", is_needed);
  if (!name) return;
  const pg_vector *wide = vector->wide = find_vector(target, name);
  if (!wide || wide->storage != vector->storage || pg_types[wide->compute].is_float ||
      pg_types[wide->compute].bytes != 2 * pg_types[vector->compute].bytes ||
      !is_as_long(wide, vector, 2)) {
    pg_mistake(&s, "wide", "'%s' must have the same storage, in half as many lanes twice as wide",
               name);
  }
}

static void read_offsets(const pg_schema *item, void *context) {
  const pg_target *target = context;
  pg_vector *vector = (pg_vector *)find_vector(target, pg_read_identifier(item, "name"));
  const pg_schema s = pg_near(item, vector->name);
  const char *name = pg_read_string(&s, "offsets", false);
  if (!name) return;
  vector->offsets = find_vector(target, name);
  if (!vector->offsets || vector->lanes_text || !is_as_long(vector->offsets, vector, 1))
    pg_mistake(&s, "offsets", "'%s' must be a vector of the same fixed length", name);
}

/* Each scalable vector in a kernel needs a name of its own for its count. */
static void rename_wide_counts(pg_arena *arena, pg_vector *vector) {
  if (!vector->wide || !vector->lanes_text) return;
  const pg_expr *shared = vector->wide->count;
  const char *name = pg_format(arena, "%s_lanes", pg_type_names[vector->wide->compute]);
  const pg_expr *count = pg_unknown(arena, name, shared->low, shared->high);
  count->symbol->definition = shared->symbol->definition;
  pg_vector *wide = counted_copy(arena, vector->wide, count);
  if (wide->floats) wide->floats = counted_copy(arena, wide->floats, count);
  rename_wide_counts(arena, wide);
  vector->wide = wide;
}

void pg_read_vectors(const pg_schema *s, pg_target *target) {
  pg_read_table(s, "helpers", read_helpers, target);
  pg_read_list(s, "vectors", read_vector, target);
  /* The list has moved as it grew. */
  PG_EACH(vector, target->vectors) {
    if (vector->narrow) vector->narrow = find_vector(target, vector->narrow->name);
  }
  pg_read_list(s, "vectors", read_wide, target);
  pg_read_list(s, "vectors", read_offsets, target);
  PG_EACH(vector, target->vectors) rename_wide_counts(s->arena, vector);
}
