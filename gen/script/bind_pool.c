/* The pool, and the target's budgets, as a table for templates. */
#include "script/bindings.h"

/* Room for the fields of these tables, so that they need not grow. */
enum { AXIS_FIELDS = 16, POOL_FIELDS = 64 };

static void set_index(lua_State *lua, const char *key, const pg_expr *value) {
  pg_push_index(lua, value);
  lua_setfield(lua, -2, key);
}

static void set_string(lua_State *lua, const char *key, const char *value) {
  lua_pushstring(lua, value);
  lua_setfield(lua, -2, key);
}

/* True unless the condition is known to be false. */
static void set_possible(lua_State *lua, const char *key, const pg_expr *condition) {
  lua_pushboolean(lua, !pg_is(condition, 0));
  lua_setfield(lua, -2, key);
}

static void set_range(lua_State *lua, const char *key, double low, double high) {
  lua_newtable(lua);
  lua_pushnumber(lua, low);
  lua_setfield(lua, -2, "low");
  lua_pushnumber(lua, high);
  lua_setfield(lua, -2, "high");
  lua_setfield(lua, -2, key);
}

static void set_quantisation(lua_State *lua, const char *key, pg_quantisation quantisation) {
  lua_newtable(lua);
  lua_pushnumber(lua, quantisation.scale);
  lua_setfield(lua, -2, "scale");
  pg_set_integer(lua, "zero_point", quantisation.zero_point);
  lua_setfield(lua, -2, key);
}

static void set_open_clamp(lua_State *lua, const pg_geometry *geometry) {
  lua_newtable(lua);
  set_index(lua, "low", geometry->clamp_low);
  set_index(lua, "high", geometry->clamp_high);
  lua_setfield(lua, -2, "clamp");
}

static void set_axis(lua_State *lua, const char *name, const pg_axis *axis) {
  lua_createtable(lua, 0, AXIS_FIELDS);
  set_string(lua, "name", name);
  set_index(lua, "input", axis->input);
  set_index(lua, "output", axis->output);
  set_index(lua, "size", axis->size);
  set_index(lua, "stride", axis->stride);
  set_index(lua, "dilation", axis->dilation);
  set_index(lua, "extent", axis->extent);
  set_index(lua, "pad_before", axis->pad_before);
  set_index(lua, "pad_after", axis->pad_after);
  set_possible(lua, "clips_before", axis->clips_before);
  set_possible(lua, "clips_after", axis->clips_after);
  lua_pushboolean(lua, axis->is_binned);
  lua_setfield(lua, -2, "is_binned");
  lua_setfield(lua, -2, name);
}

void pg_push_pool(lua_State *lua, const pg_geometry *geometry, const pg_target *target) {
  static const char *const fields[] = {
      "planes",        "in_pixel", "out_pixel", "taps",      "divisor_number", "divisor",
      "element_bytes", "in_row",   "in_layer",  "out_layer", "out_row",        "counts_pads",
      "counts_all",    "rank",     "op",        "dtype",     "layout",         "l2_form",
      "nan",           "rounding", "indices"};
  const pg_pool *pool = geometry->pool;
  pg_arena *arena = pg_bound_of(lua)->arena;
  lua_createtable(lua, 0, POOL_FIELDS);
  for (size_t i = 0; i < PG_COUNT(fields); i++) {
    const pg_field *field = pg_scope_find(&geometry->scope, fields[i]);
    if (field->shown) {
      set_string(lua, field->name, field->shown);
    } else {
      set_index(lua, field->name, field->value);
    }
  }
  if (!pg_is_known(pg_field_of(geometry, "divisor"))) set_string(lua, "divisor", "open");
  set_possible(lua, "has_gaps", pg_not(arena, pg_field_of(geometry, "dense")));
  set_index(lua, "channels", pg_field_of(geometry, "inner"));
  lua_pushboolean(lua, pg_is(pg_field_of(geometry, "whole"), 1) &&
                           pg_is(pg_field_of(geometry, "dense"), 1));
  lua_setfield(lua, -2, "has_runs");
  lua_pushboolean(lua, pool->unroll != PG_UNROLL_WINDOW);
  lua_setfield(lua, -2, "may_tile");
  set_index(lua, "part", geometry->part);
  set_index(lua, "parts", geometry->parts);
  set_axis(lua, "z", &geometry->axis[PG_Z]);
  set_axis(lua, "y", &geometry->axis[PG_Y]);
  set_axis(lua, "x", &geometry->axis[PG_X]);
  set_possible(lua, "is_deep", pg_field_of(geometry, "deep"));
  set_possible(lua, "ceil", pg_field_of(geometry, "ceil"));
  set_possible(lua, "adaptive", pg_field_of(geometry, "adaptive"));
  set_possible(lua, "ordered", pg_field_of(geometry, "ordered"));
  set_possible(lua, "requantises", pg_field_of(geometry, "requantises"));
  set_quantisation(lua, "quant_in", pool->quant_in);
  set_quantisation(lua, "quant_out", pool->quant_out);
  const pg_type_facts *type = &pg_types[pool->dtype];
  if (!type->is_float) set_range(lua, "codes", (double)type->lowest, (double)type->highest);
  if (pool->generality) {
    set_open_clamp(lua, geometry);
  } else if (pool->clamped) {
    set_range(lua, "clamp", pool->clamp_low, pool->clamp_high);
  }
  pg_set_integer(lua, "stack_bytes", target->limits.stack_bytes);
  pg_set_integer(lua, "registers", target->limits.registers);
  pg_set_integer(lua, "code_instructions",
                 (int64_t)((double)target->limits.code_bytes / target->machine.instruction_bytes));
}
