/* Vectors for templates: their facts and their operations. */
#include <string.h>

#include "base/limits.h"
#include "kernel/access.h"
#include "kernel/constant.h"
#include "kernel/rescale.h"
#include "script/bindings.h"

/* Where a vector's table keeps its handle, and about how many fields it has. */
enum { HANDLE = 1, FIELDS = 8 };

const pg_vector *pg_check_vector(lua_State *lua, int at) {
  luaL_checktype(lua, at, LUA_TTABLE);
  lua_rawgeti(lua, at, HANDLE);
  const pg_vector *vector = pg_check_handle(lua, -1, PG_VECTOR_HANDLE);
  lua_pop(lua, 1);
  return vector;
}

static pg_value *check_value(lua_State *lua, int at, const pg_vector *vector) {
  pg_value *value = pg_check_handle(lua, at, PG_VALUE_HANDLE);
  luaL_argcheck(lua, value->vector == vector, at, "belongs to another kind of vector");
  return value;
}

static int push_value(lua_State *lua, const pg_value *value) {
  pg_push_handle(lua, value, PG_VALUE_HANDLE);
  return 1;
}

/* Reads a list of one integer, from `low` to `high`, for each lane. */
static void check_lanes(lua_State *lua, int at, const pg_vector *vector, int64_t low, int64_t high,
                        int64_t *numbers) {
  luaL_checktype(lua, at, LUA_TTABLE);
  for (int64_t i = 0; i < vector->lanes; i++) {
    lua_rawgeti(lua, at, i + 1);
    numbers[i] = luaL_checkinteger(lua, -1);
    luaL_argcheck(lua, numbers[i] >= low && numbers[i] <= high, at, "a lane is out of range");
    lua_pop(lua, 1);
  }
}

static pg_place check_place(lua_State *lua, const pg_vector *vector, int count_at) {
  const pg_expr *count = lua_isnoneornil(lua, count_at)
                             ? pg_constant(pg_bound_of(lua)->arena, vector->lanes)
                             : pg_check_index(lua, count_at);
  return (pg_place){pg_check_handle(lua, 2, PG_POINTER_HANDLE), pg_check_index(lua, 3), count};
}

static int load(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  return push_value(lua, pg_load(pg_builder_of(lua), vector, check_place(lua, vector, 4),
                                 pg_check_hint(lua, 5, "x")));
}

static int load_every(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  const pg_spacing spacing = {luaL_checkinteger(lua, 5), luaL_optinteger(lua, 6, -1)};
  luaL_argcheck(lua, spacing.stride > 0 && spacing.phase < spacing.stride, 5, "out of range");
  return push_value(lua, pg_load_every(pg_builder_of(lua), vector, check_place(lua, vector, 4),
                                       spacing, pg_check_hint(lua, 7, "x")));
}

static int store(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  const pg_place place = check_place(lua, vector, 5);
  luaL_argcheck(lua, place.pointer->writable, 2, "the input is read-only");
  pg_store(pg_builder_of(lua), place, check_value(lua, 4, vector), luaL_optinteger(lua, 6, 0));
  return 0;
}

static int store_indices(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  const pg_place place = check_place(lua, vector, 5);
  luaL_argcheck(lua, place.pointer->element == PG_I64, 2, "not among the indices");
  const pg_call call = {PG_STORE_INDICES,
                        vector,
                        .a = check_value(lua, 4, vector),
                        .n = place.count,
                        .step = pg_check_index(lua, 7),
                        .pointer = place.pointer,
                        .index = place.index,
                        .scalar = pg_check_index(lua, 6)};
  pg_emit(pg_builder_of(lua), call, NULL);
  return 0;
}

static int splat(lua_State *lua) {
  pg_builder *b = pg_builder_of(lua);
  const pg_vector *vector = pg_check_vector(lua, 1);
  const char *hint = pg_check_hint(lua, 3, NULL);
  if (lua_isnumber(lua, 2)) return push_value(lua, pg_splat(b, vector, lua_tonumber(lua, 2), hint));
  if (!lua_istable(lua, 2))
    return push_value(lua, pg_splat_index(b, vector, pg_check_index(lua, 2), hint));
  int64_t lanes[PG_MAX_LANES];
  double numbers[PG_MAX_LANES];
  check_lanes(lua, 2, vector, INT64_MIN, INT64_MAX, lanes);
  for (int64_t i = 0; i < vector->lanes; i++) numbers[i] = (double)lanes[i];
  pg_value *literal = pg_literal(b, vector, numbers, hint);
  const char *meaning = luaL_optstring(lua, 4, NULL);
  return push_value(lua, meaning ? pg_explained(b, literal, "%s", meaning) : literal);
}

/* The result may point to `lanes`. */
static pg_divisors check_divisors(lua_State *lua, int index, const pg_vector *vector,
                                  int64_t *lanes) {
  if (pg_is_handle(lua, index, PG_VALUE_HANDLE))
    return (pg_divisors){.value = check_value(lua, index, vector)};
  if (lua_istable(lua, index)) {
    check_lanes(lua, index, vector, 1, INT64_MAX, lanes);
    return (pg_divisors){.lanes = lanes};
  }
  const pg_expr *all = pg_check_index(lua, index);
  luaL_argcheck(lua, all->high > 0, index, "must be positive");
  for (int64_t i = 0; i < vector->lanes; i++) lanes[i] = all->value;
  return pg_is_known(all) ? (pg_divisors){.lanes = lanes} : (pg_divisors){.all = all};
}

typedef pg_value *division(pg_builder *b, pg_value *sum, pg_divisors divisors);

static int divide_with(lua_State *lua, division *method) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  int64_t lanes[PG_MAX_LANES];
  const pg_divisors divisors = check_divisors(lua, 3, vector, lanes);
  return push_value(lua, method(pg_builder_of(lua), check_value(lua, 2, vector), divisors));
}

static int scale_by_axes(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  int64_t lanes[PG_AXES][PG_MAX_LANES];
  pg_divisors factors[PG_AXES];
  for (int i = 0; i < PG_AXES; i++) factors[i] = check_divisors(lua, 3 + i, vector, lanes[i]);
  return push_value(lua,
                    pg_scale_by_axes(pg_builder_of(lua), check_value(lua, 2, vector), factors));
}

static int divide(lua_State *lua) { return divide_with(lua, pg_divide); }
static int scale_mean(lua_State *lua) { return divide_with(lua, pg_scale_mean); }
static int fixed_point_mean(lua_State *lua) { return divide_with(lua, pg_fixed_point_mean); }

static int requantise(lua_State *lua) {
  const pg_value *result =
      pg_requantise(pg_builder_of(lua), check_value(lua, 2, pg_check_vector(lua, 1)));
  return result ? push_value(lua, result) : 0;
}

static int sum_in_blocks(lua_State *lua) {
  pg_builder_of(lua)->sums_in_blocks = true;
  return 0;
}

static int is_value(lua_State *lua) {
  lua_pushboolean(lua, pg_is_handle(lua, 1, PG_VALUE_HANDLE));
  return 1;
}

static int permute(lua_State *lua) {
  pg_builder *b = pg_builder_of(lua);
  const pg_vector *vector = pg_check_vector(lua, 1);
  int64_t sources[PG_MAX_LANES];
  check_lanes(lua, 3, vector, 0, vector->lanes - 1, sources);
  const pg_call call = {PG_PERMUTE, vector, .a = check_value(lua, 2, vector),
                        .b = pg_order(b, vector, sources)};
  return push_value(lua, pg_emit(b, call, "picked"));
}

static int permute_two(lua_State *lua) {
  pg_builder *b = pg_builder_of(lua);
  const pg_vector *vector = pg_check_vector(lua, 1);
  int64_t sources[PG_MAX_LANES];
  check_lanes(lua, 4, vector, 0, 2 * vector->lanes - 1, sources);
  const pg_call call = {PG_PERMUTE_TWO, vector, .a = check_value(lua, 2, vector),
                        .b = check_value(lua, 3, vector), .c = pg_order(b, vector, sources)};
  return push_value(lua, pg_emit(b, call, "picked"));
}

static int add_groups(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  const pg_call call = {PG_ADD_GROUPS, vector, .a = check_value(lua, 2, vector->narrow)};
  return push_value(lua, pg_emit(pg_builder_of(lua), call, "groups"));
}

static int has(lua_State *lua) {
  const pg_vector *vector = pg_check_vector(lua, 1);
  const char *name = luaL_checkstring(lua, 2);
  bool found = false;
  for (int i = 0; i < PG_OPERATION_COUNT && !found; i++) {
    const char *own = pg_operations[i].name;
    found = *own == *name && vector->spellings[i].count && strcmp(own, name) == 0;
  }
  lua_pushboolean(lua, found);
  return 1;
}

static int slides_dearly(lua_State *lua) {
  const pg_spelling *slide = pg_find_spelling(pg_check_vector(lua, 1), PG_SLIDE, 1);
  lua_pushboolean(lua, slide && slide->cost >= 2);
  return 1;
}

static int need(lua_State *lua) {
  has(lua);
  if (!lua_toboolean(lua, -1))
    pg_refuse_operation(pg_builder_of(lua), pg_check_vector(lua, 1), lua_tostring(lua, 2));
  (void)pg_builder_of(lua); /* Stops the template at once if that refused the kernel. */
  return 0;
}

/* Takes those of a, b and n that the operation has, and a hint. Its upvalue is the operation. */
static int operate(lua_State *lua) {
  const pg_operation operation = (pg_operation)lua_tointeger(lua, lua_upvalueindex(1));
  const pg_vector *vector = pg_check_vector(lua, 1);
  const bool counted = strchr(pg_operations[operation].placeholders, 'n') != NULL;
  const bool binary = strchr(pg_operations[operation].placeholders, 'b') != NULL;
  const pg_vector *operand = pg_operand_vector(vector, operation);
  const pg_call call = {operation, vector, .a = check_value(lua, 2, operand),
                        .b = binary ? check_value(lua, 3, operand) : NULL,
                        .n = counted ? pg_check_index(lua, 3 + binary) : NULL};
  const char *hint = pg_check_hint(lua, 3 + binary + counted, pg_operations[operation].name);
  return push_value(lua, pg_emit(pg_builder_of(lua), call, hint));
}

/* Its upvalue is the operation. */
static int choose(lua_State *lua) {
  const pg_operation operation = (pg_operation)lua_tointeger(lua, lua_upvalueindex(1));
  const pg_vector *vector = pg_check_vector(lua, 1);
  const pg_value *taken = pg_check_handle(lua, 4, PG_VALUE_HANDLE);
  const pg_vector *chosen = taken->vector == vector->offsets ? vector->offsets : vector;
  const pg_call call = {operation,
                        vector,
                        .a = check_value(lua, 2, vector),
                        .b = check_value(lua, 3, vector),
                        .c = check_value(lua, 4, chosen),
                        .d = check_value(lua, 5, chosen)};
  return push_value(lua, pg_emit(pg_builder_of(lua), call, pg_check_hint(lua, 6, NULL)));
}

static void define_operation(lua_State *lua, pg_operation operation, lua_CFunction function) {
  lua_pushinteger(lua, operation);
  lua_pushcclosure(lua, function, 1);
  lua_setfield(lua, -2, pg_operations[operation].name);
}

void pg_open_vectors(lua_State *lua) {
  static const luaL_Reg methods[] = {{"load", load},
                                     {"load_every", load_every},
                                     {"has", has},
                                     {"store", store},
                                     {"store_indices", store_indices},
                                     {"splat", splat},
                                     {"divide", divide},
                                     {"permute", permute},
                                     {"permute_two", permute_two},
                                     {"add_groups", add_groups},
                                     {"need", need},
                                     {"slides_dearly", slides_dearly},
                                     {"scale_mean", scale_mean},
                                     {"fixed_point_mean", fixed_point_mean},
                                     {"requantise", requantise},
                                     {"sum_in_blocks", sum_in_blocks},
                                     {"scale_by_axes", scale_by_axes},
                                     {NULL, NULL}};
  static const pg_operation plain[] = {
      PG_LANE_MAX,      PG_LANE_MIN,     PG_ADD,         PG_MUL,           PG_FIRST,
      PG_SLIDE,         PG_EVEN,         PG_ODD,         PG_FOLD_LOW,      PG_FOLD_HIGH,
      PG_SHIFT_IN,      PG_TOTAL_MAX,    PG_TOTAL_ADD,   PG_MAX_PROPAGATE, PG_MAX_SKIP,
      PG_KEEP_AT_LEAST, PG_KEEP_AT_MOST, PG_MUL_UNFUSED, PG_SQRT,          PG_TO_FLOAT,
      PG_TO_INTEGER,    PG_WIDE_EVEN,    PG_WIDE_ODD,    PG_INTERLEAVE,    PG_DIV,
      PG_ADD_WEIGHTED,  PG_EXTEND,       PG_EVEN_GROUPS, PG_ODD_GROUPS,    PG_ZIP_BLOCKS,
      PG_BLEND,         PG_ADD_NUMBERS,  PG_SPREAD,      PG_ADD_STRICT};
  lua_register(lua, "is_value", is_value);
  pg_define_methods(lua, "Vector", methods);
  for (size_t i = 0; i < PG_COUNT(plain); i++) define_operation(lua, plain[i], operate);
  define_operation(lua, PG_IF_GREATER, choose);
  define_operation(lua, PG_IF_GREATER_OR_NAN, choose);
}

/* With the wider vectors that it names. */
static void push_upwards(lua_State *lua, const pg_vector *vector);

static void set_relative(lua_State *lua, const char *key, const pg_vector *relative) {
  if (!relative) return;
  push_upwards(lua, relative);
  lua_setfield(lua, -2, key);
}

static void push_upwards(lua_State *lua, const pg_vector *vector) {
  lua_createtable(lua, HANDLE, FIELDS);
  luaL_setmetatable(lua, "Vector");
  pg_push_handle(lua, vector, PG_VECTOR_HANDLE);
  lua_rawseti(lua, -2, HANDLE);
  pg_set_integer(lua, "lanes", vector->lanes);
  pg_set_integer(lua, "ways", vector->ways);
  pg_set_integer(lua, "registers", vector->registers);
  pg_set_integer(lua, "align", vector->align);
  pg_set_integer(lua, "store_align", vector->store_align);
  pg_set_integer(lua, "lane_bytes", pg_types[vector->compute].bytes);
  lua_pushboolean(lua, vector->lanes_text != NULL);
  lua_setfield(lua, -2, "is_scalable");
  lua_pushboolean(lua, vector->has_wider);
  lua_setfield(lua, -2, "has_wider");
  lua_pushboolean(lua, vector->masks_tails);
  lua_setfield(lua, -2, "masks");
  set_relative(lua, "wide", vector->wide);
  set_relative(lua, "floats", vector->floats);
}

void pg_push_vector(lua_State *lua, const pg_vector *vector) {
  push_upwards(lua, vector);
  set_relative(lua, "narrow", vector->narrow);
  set_relative(lua, "subtotals", vector->subtotals);
  set_relative(lua, "offsets", vector->offsets);
}
