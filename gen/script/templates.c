#include "script/templates.h"

#include <string.h>

#include "base/embedded.h"
#include "base/words.h"
#include "script/bindings.h"
#include "script/schema.h"

enum { GROWTH_BEFORE_COLLECTING_PERCENT = 50 };

struct pg_interpreter {
  pg_sandbox sandbox;
  pg_bound bound;
  /* The registry holds the table of this pool, and the variants of each recipe listed for it. */
  const pg_geometry *geometry;
  const pg_target *target;
};

typedef struct {
  const pg_library *library;
  const pg_recipe *recipe;
  size_t variant;
  pg_builder *builder;
  pg_variants variants;
} request;

/* Makes equal rules the same text in memory, by which they are folded only once for a pool. */
static void merge_rules(pg_arena *arena, pg_scripts scripts) {
  pg_strings texts = {0};
  pg_rules distinct = {0};
  PG_EACH(script, scripts) {
    PG_EACH(rule, script->rules) {
      const char *text = pg_format(arena, "%s\n%s\n%s\n%s", rule->id, rule->when ? rule->when : "",
                                   rule->need, rule->why);
      const int earlier = distinct.count ? pg_find(texts, text) : -1;
      if (earlier >= 0) {
        *rule = distinct.items[earlier];
      } else {
        PG_PUSH(arena, texts, text);
        PG_PUSH(arena, distinct, *rule);
      }
    }
  }
}

static pg_scripts load_scripts(lua_State *lua, const char *folder, const char *kind,
                               const char *main_function, const char *const *keys) {
  pg_arena *arena = pg_bound_of(lua)->arena;
  pg_scripts scripts = {0};
  const pg_strings names = pg_embedded_names(arena, folder);
  PG_EACH(name, names) {
    const char *path = pg_format(arena, "%s/%s.lua", folder, *name);
    const pg_schema s = pg_open_schema(lua, arena, path, NULL, kind);
    pg_check_keys(&s, pg_strings_of(keys));
    pg_push_field(&s, main_function, LUA_TFUNCTION, true);
    lua_pop(lua, 1);
    const pg_rules rules = pg_read_rules(&s, true);
    PG_PUSH(arena, scripts, ((pg_script){*name, rules, luaL_ref(lua, LUA_REGISTRYINDEX)}));
  }
  merge_rules(arena, scripts);
  return scripts;
}

static int load_library(lua_State *lua) {
  pg_library *library = lua_touserdata(lua, 1);
  pg_open_indices(lua);
  pg_open_builders(lua);
  pg_open_vectors(lua);
  library->templates = load_scripts(lua, "templates", "template", "emit",
                                    (const char *const[]){"rules", "variants", "emit", NULL});
  library->reducers = load_scripts(lua, "templates/reducers", "reducer", "bind",
                                   (const char *const[]){"rules", "bind", NULL});
  /* Little that a template makes outlives its run. */
  lua_gc(lua, LUA_GCGEN, GROWTH_BEFORE_COLLECTING_PERCENT, 0);
  return 0;
}

bool pg_open_library(pg_arena *arena, pg_library *library, pg_error *error) {
  struct pg_interpreter *interpreter = PG_NEW(arena, struct pg_interpreter);
  *library = (pg_library){.interpreter = interpreter};
  interpreter->bound.arena = arena;
  return pg_sandbox_open(&interpreter->sandbox, &interpreter->bound, error) &&
         pg_sandbox_call(&interpreter->sandbox, load_library, library, error);
}

void pg_close_library(pg_library *library) { pg_sandbox_close(&library->interpreter->sandbox); }

const pg_script *pg_reducer_for(const pg_library *library, pg_op op) {
  const pg_script *reducer = library->reducers.items;
  while (strcmp(reducer->name, pg_op_names[op]) != 0) reducer++;
  return reducer;
}

/* Positions on the stack once the variants are listed. */
enum { POOL = 2, VECTOR, VARIANTS };

static void push_member(lua_State *lua, const pg_script *script, const char *key) {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, script->reference);
  lua_getfield(lua, -1, key);
  lua_remove(lua, -2);
}

static void push_pool(lua_State *lua, struct pg_interpreter *interpreter, const pg_recipe *recipe) {
  if (interpreter->geometry != recipe->geometry || interpreter->target != recipe->target) {
    interpreter->geometry = NULL;
    pg_push_pool(lua, recipe->geometry->view, recipe->target);
    lua_setfield(lua, LUA_REGISTRYINDEX, "pool");
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, "variants");
    interpreter->geometry = recipe->geometry;
    interpreter->target = recipe->target;
  }
  lua_getfield(lua, LUA_REGISTRYINDEX, "pool");
}

/* Pushes the pool, the vector and the variants, which are nil if the template has just one. */
static void push_variants(lua_State *lua, const request *r) {
  const pg_recipe *recipe = r->recipe;
  push_pool(lua, r->library->interpreter, recipe);
  pg_push_vector(lua, recipe->vector);
  const pg_scripts templates = r->library->templates;
  const lua_Integer key =
      (recipe->vector - recipe->target->vectors.items) * (lua_Integer)templates.count +
      (recipe->template - templates.items);
  lua_getfield(lua, LUA_REGISTRYINDEX, "variants");
  if (lua_rawgeti(lua, -1, key) == LUA_TNIL) {
    lua_pop(lua, 1);
    push_member(lua, recipe->template, "variants");
  }
  if (lua_isfunction(lua, -1)) {
    lua_pushvalue(lua, POOL);
    lua_pushvalue(lua, VECTOR);
    lua_call(lua, 2, 1);
    luaL_checktype(lua, -1, LUA_TTABLE);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, -3, key);
  }
  lua_remove(lua, -2);
}

static int list_variants(lua_State *lua) {
  request *r = lua_touserdata(lua, 1);
  pg_arena *arena = pg_bound_of(lua)->arena;
  push_variants(lua, r);
  if (lua_isnil(lua, VARIANTS)) {
    PG_PUSH(arena, r->variants, ((pg_variant){.name = ""}));
    return 0;
  }
  for (lua_Integer i = 1; lua_rawgeti(lua, VARIANTS, i) == LUA_TTABLE; i++) {
    lua_getfield(lua, -1, "name");
    const char *name = pg_format(arena, "%s", luaL_checkstring(lua, -1));
    lua_getfield(lua, -2, "is_last_resort");
    PG_PUSH(arena, r->variants, ((pg_variant){name, lua_toboolean(lua, -1)}));
    lua_settop(lua, VARIANTS);
  }
  return 0;
}

void pg_forget_variants(const pg_library *library) { library->interpreter->geometry = NULL; }

bool pg_list_variants(const pg_library *library, pg_arena *arena, const pg_recipe *recipe,
                      pg_variants *variants, pg_error *error) {
  request r = {.library = library, .recipe = recipe};
  library->interpreter->bound = (pg_bound){arena, NULL};
  const bool listed = pg_sandbox_call(&library->interpreter->sandbox, list_variants, &r, error);
  *variants = r.variants;
  return listed;
}

static int run_template(lua_State *lua) {
  const request *r = lua_touserdata(lua, 1);
  push_variants(lua, r);
  *pg_bound_of(lua) = (pg_bound){r->builder->arena, r->builder};
  push_member(lua, r->recipe->template, "emit");
  pg_push_builder(lua);
  lua_pushvalue(lua, POOL);
  lua_pushvalue(lua, VECTOR);
  push_member(lua, pg_reducer_for(r->library, r->recipe->geometry->pool->op), "bind");
  for (int i = 0; i < 3; i++) lua_pushvalue(lua, -4); /* The same builder, pool and vector. */
  lua_call(lua, 3, 1);
  if (lua_isnil(lua, VARIANTS)) {
    lua_pushnil(lua);
  } else {
    lua_rawgeti(lua, VARIANTS, (lua_Integer)r->variant + 1);
  }
  lua_call(lua, 5, 1);

  pg_builder *b = pg_builder_of(lua);
  b->kernel->description = pg_format(b->arena, "%s", luaL_checkstring(lua, -1));
  pg_finish_kernel(b);
  return 0;
}

bool pg_run_template(const pg_library *library, pg_arena *arena, const pg_recipe *recipe,
                     size_t variant, pg_builder *builder, pg_error *error) {
  request r = {library, recipe, variant, builder, {0}};
  library->interpreter->bound = (pg_bound){arena, NULL};
  return pg_sandbox_call(&library->interpreter->sandbox, run_template, &r, error) ||
         pg_is_refused(builder);
}
