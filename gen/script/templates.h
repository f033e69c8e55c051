/* The built-in templates and reducers, loaded once and run for each candidate. */
#ifndef PG_TEMPLATES_H
#define PG_TEMPLATES_H

#include "kernel/builder.h"

typedef struct {
  const char *name;
  pg_rules rules;
  int reference; /* To its Lua table. */
} pg_script;
typedef PG_LIST(pg_script) pg_scripts;

typedef struct {
  pg_scripts templates, reducers;
  struct pg_interpreter *interpreter;
  bool ranks_losers; /* Else a candidate is estimated only until it is sure to lose. */
} pg_library;

/* Close the library even if opening it failed. */
bool pg_open_library(pg_arena *arena, pg_library *library, pg_error *error);
void pg_close_library(pg_library *library);

const pg_script *pg_reducer_for(const pg_library *library, pg_op op);

/* A template applied to a pool, with one of a target's vectors. */
typedef struct {
  const pg_script *template;
  const pg_geometry *geometry;
  const pg_target *target;
  const pg_vector *vector;
} pg_recipe;

typedef struct {
  const char *name;    /* "" for a template that has just one. */
  bool is_last_resort; /* Its estimates on an open shape are too low to compare with others. */
} pg_variant;
typedef PG_LIST(pg_variant) pg_variants;

/* Call this before listing those of a pool, which may have the address of an earlier one. */
void pg_forget_variants(const pg_library *library);

bool pg_list_variants(const pg_library *library, pg_arena *arena, const pg_recipe *recipe,
                      pg_variants *variants, pg_error *error);

/* Builds variant number `variant` of that list. A refused kernel is not an error. `arena` must
 * last as long as the recipe's geometry. */
bool pg_run_template(const pg_library *library, pg_arena *arena, const pg_recipe *recipe,
                     size_t variant, pg_builder *builder, pg_error *error);

#endif
