#include "emit/unit.h"

#include <inttypes.h>
#include <string.h>

#include "emit/banner.h"
#include "emit/entry.h"
#include "emit/general.h"
#include "emit/predicates.h"
#include "emit/printer.h"
#include "emit/stages_entry.h"
#include "kernel/number_text.h"
#include "spec/addressing.h"

static const char linkage_start[] = "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
static const char linkage_end[] = "\n#ifdef __cplusplus\n}\n#endif\n";

pg_unit pg_unit_new(pg_arena *arena, pg_targets targets, const pg_pool *first,
                    pg_unit_options options) {
  pg_unit unit = {.arena = arena,
                  .targets = targets,
                  .options = options,
                  .is_list = first->origin != NULL,
                  .name = first->name,
                  .names = {arena, NULL},
                  .sharers = {arena, NULL},
                  .commands = pg_text_new(arena),
                  .descriptions = pg_text_new(arena),
                  .code = pg_text_new(arena),
                  .declarations = pg_text_new(arena),
                  .wrapper_declarations = pg_text_new(arena),
                  .wrapper_definitions = pg_text_new(arena),
                  .general_rows = pg_text_new(arena),
                  .self_test = pg_self_test_new(arena, pg_targets_alignment(targets))};
  PG_EACH(target, targets) {
    const char *prefix =
        targets.count > 1 ? pg_format(arena, "%s_%s", unit.name, (*target)->identifier) : unit.name;
    PG_PUSH(arena, unit.helpers, ((pg_helpers){*target, prefix, pg_text_new(arena), {0}}));
  }
  return unit;
}

static bool claim_names(pg_unit *unit, pg_strings names, size_t first, pg_error *error) {
  for (size_t i = first; i < names.count; i++) {
    if (!(*pg_map_at(&unit->names, names.items[i]))++) continue;
    return pg_bad_input(error, "the name '%s' is used twice; give each pool its own --name",
                        names.items[i]);
  }
  return true;
}

/* The one pool of a file is described in the banner, and any other where its code starts. */
static void describe(pg_unit *unit, bool in_banner, const char *lines) {
  pg_appendf(in_banner ? &unit->descriptions : &unit->code, in_banner ? "%s" : "\n/*\n%s */\n",
             lines);
}

static bool print_kernels(pg_unit *unit, pg_text *code, const pg_table *table, pg_error *error) {
  pg_helpers *helpers = unit->helpers.items;
  PG_EACH(row, table->rows) {
    while (helpers->target != row->target) helpers++;
    const size_t earlier_helpers = helpers->names.count;
    pg_append(code, "\n");
    pg_print_kernel(code, helpers, table->geometry, row->kernel,
                    pg_kernel_function(code->arena, table->geometry->pool, row->kernel));
    if (!claim_names(unit, helpers->names, earlier_helpers, error)) return false;
  }
  return true;
}

static bool finish_table(pg_unit *unit, pg_arena *scratch, const pg_table *table, pg_error *error) {
  pg_strings names = pg_table_names(scratch, table);
  return (!unit->options.self_test ||
          pg_self_test_add(&unit->self_test, scratch, table, &names, error)) &&
         claim_names(unit, names, 0, error);
}

/* Returns the name of an earlier pool that has the same kernels, or NULL. */
static const char *original_of(pg_unit *unit, pg_arena *scratch, const pg_table *table) {
  const pg_pool *pool = table->geometry->pool;
  pg_text key = pg_text_new(scratch);
  pg_append(&key, pg_nameless_flags(scratch, pool));
  PG_EACH(row, table->rows) pg_appendf(&key, " %s", row->kernel->name);
  size_t *place = pg_map_at(&unit->sharers, key.data);
  if (*place) return unit->originals.items[*place - 1];
  if (!pg_can_have_twins(pool->name)) return NULL;
  PG_PUSH(unit->arena, unit->originals, pg_format(unit->arena, "%s", pool->name));
  *place = unit->originals.count;
  return NULL;
}

static bool add_table(pg_unit *unit, pg_arena *scratch, const pg_table *table, const char *remarks,
                      bool in_banner, pg_error *error) {
  const pg_pool *pool = table->geometry->pool;
  pg_text words = pg_text_new(scratch), exports = pg_text_new(scratch), code = pg_text_new(scratch);
  pg_describe_pool(&words, table->geometry);
  pg_append(&words, remarks);
  pg_print_exports(&exports, pool);
  pg_appendf(&unit->declarations, "\n/*\n%s */\n%s", words.data, exports.data);
  const char *original = original_of(unit, scratch, table);
  if (original) {
    pg_appendf(&words, " * It shares the kernels of %s.\n", original);
    pg_print_twin(&code, pool, original);
  } else {
    pg_describe_kernels(&words, table);
    if (!print_kernels(unit, &code, table, error)) return false;
    pg_print_predicates(&code, table);
    pg_print_table(&code, table);
    pg_print_entry(&code, table);
  }
  describe(unit, in_banner, words.data);
  pg_appendf(&unit->code, "\n%s%s", exports.data, code.data);
  return finish_table(unit, scratch, table, error);
}

static bool add_scratch_entry(pg_unit *unit, pg_arena *scratch, const pg_geometry *geometry,
                              const pg_scratch_entry *entry, const char *remarks, bool in_banner,
                              pg_error *error) {
  pg_text words = pg_text_new(scratch), exports = pg_text_new(scratch), code = pg_text_new(scratch);
  pg_describe_pool(&words, geometry);
  pg_append(&words, remarks);
  pg_print_scratch_exports(&exports, entry);
  pg_print_scratch_entry(&code, entry);
  pg_appendf(&unit->declarations, "\n/*\n%s */\n%s", words.data, exports.data);
  describe(unit, in_banner, words.data);
  pg_appendf(&unit->code, "\n%s%s", exports.data, code.data);
  pg_strings names = pg_scratch_entry_names(scratch, entry);
  return (!unit->options.self_test ||
          pg_self_test_add_entry(&unit->self_test, scratch, geometry, pg_stated_scratch(entry),
                                 &names, error)) &&
         claim_names(unit, names, 0, error);
}

/* The stages' own functions come first, and then the entry that calls them. */
static bool add_stages(pg_unit *unit, pg_arena *scratch, const pg_addition *addition,
                       const char *remarks, pg_error *error) {
  const pg_rewrite *rewrite = addition->rewrite;
  const int64_t alignment = pg_targets_alignment(unit->targets);
  const bool is_chain = rewrite->stages.count > 1;
  PG_EACH(table, addition->tables) {
    if (!add_table(unit, scratch, *table, "", false, error)) return false;
  }
  PG_EACH(stage, rewrite->stages) {
    if (!stage->split || !is_chain) continue;
    const pg_scratch_entry entry = pg_split_entry(scratch, stage->split, alignment);
    if (!add_scratch_entry(unit, scratch, stage->geometry, &entry, "", false, error)) return false;
  }
  const pg_scratch_entry entry =
      is_chain ? pg_stages_entry(scratch, rewrite, alignment)
               : pg_split_entry(scratch, rewrite->stages.items->split, alignment);
  return add_scratch_entry(unit, scratch, addition->geometry, &entry, remarks, !unit->is_list,
                           error);
}

static bool add_wrapping(pg_unit *unit, const pg_wrapping *wrapping, pg_error *error) {
  pg_append(&unit->wrapper_declarations, wrapping->declarations.data);
  pg_append(&unit->wrapper_definitions, wrapping->definitions.data);
  return claim_names(unit, wrapping->names, 0, error);
}

static bool add_wrapper(pg_unit *unit, pg_arena *scratch, const pg_wrapped *pool, pg_error *error) {
  const pg_wrapper *wrapper = unit->options.wrapper;
  if (!pg_check_wrapped(scratch, wrapper, pool, error)) return false;
  const pg_pool listed = {.name = pg_format(unit->arena, "%s", pool->whole->name),
                          .op = pool->whole->op,
                          .dtype = pool->whole->dtype};
  PG_PUSH(unit->arena, unit->listed, listed);
  pg_wrapping wrapping = {pg_text_new(scratch), pg_text_new(scratch), {0}};
  wrapper->print(pool, &wrapping);
  return add_wrapping(unit, &wrapping, error);
}

/* Most targets are compiled for pointers of either width. */
static void require_wide_pointers(pg_unit *unit, pg_arena *scratch, const pg_geometry *geometry) {
  const pg_refusal *refusal = pg_outgrows_32_bits(scratch, geometry);
  if (!refusal) return;
  pg_appendf(&unit->code, "\n#if PTRDIFF_MAX <= INT32_MAX\n#error \"%s: %s\"\n#endif\n",
             geometry->pool->name, refusal->why);
}

bool pg_unit_add(pg_unit *unit, pg_arena *scratch, const pg_addition *addition, pg_error *error) {
  const pg_pool *pool = addition->geometry->pool;
  const pg_rewrite *rewrite = addition->rewrite;
  const char *flags =
      pg_pool_flags(scratch, addition->snapped_from ? addition->snapped_from : pool);
  pg_appendf(&unit->commands, unit->is_list ? " *   %s\n" : "%s\n",
             pg_comment_safe(scratch, flags));
  require_wide_pointers(unit, scratch, addition->geometry);
  pg_text remarks = pg_text_new(scratch);
  if (addition->snapped_from) pg_describe_snapping(&remarks, pool);
  if (rewrite) pg_describe_rewrite(&remarks, rewrite);
  const bool added = rewrite && !pg_is_direct(rewrite)
                         ? add_stages(unit, scratch, addition, remarks.data, error)
                         : add_table(unit, scratch, addition->tables.items[0], remarks.data,
                                     !unit->is_list, error);
  if (!added || !unit->options.wrapper) return added;
  pg_wrapped wrapped = {.target = pg_last_target(unit->targets),
                        .whole = pool,
                        .split = rewrite ? rewrite->stages.items->split : NULL,
                        .has_stages = rewrite && rewrite->stages.count > 1};
  PG_EACH(table, addition->tables) PG_PUSH(scratch, wrapped.pieces, (*table)->geometry);
  return add_wrapper(unit, scratch, &wrapped, error);
}

static void declare_general_table(pg_unit *unit, const char *name) {
  pg_declare_table(&unit->declarations, name);
  pg_append(&unit->code, "\n");
  pg_declare_table(&unit->code, name);
}

bool pg_unit_add_general(pg_unit *unit, pg_arena *scratch, const pg_table *table, const char *why,
                         pg_error *error) {
  const pg_pool *pool = table->geometry->pool;
  if (unit->generality != pool->generality) {
    unit->generality = pool->generality;
    pg_print_general_preamble(&unit->code, pool->generality);
    if (pool->generality == PG_ANY_PROBLEM)
      pg_append(&unit->declarations, "\n/* The general kernels, for the runtime: by op, type and "
                                     "layout, and all together. */\n");
  }
  if (!table->rows.count) {
    pg_append_wrapped(
        &unit->descriptions, " * ", " *   ",
        pg_comment_safe(scratch, pg_format(scratch, "Left out, %s: %s.", pool->name, why)));
    return true;
  }
  pg_text words = pg_text_new(scratch), code = pg_text_new(scratch);
  pg_describe_general(&words, pool);
  pg_describe_kernels(&words, table);
  describe(unit, false, words.data);
  if (!print_kernels(unit, &code, table, error)) return false;
  if (pool->generality == PG_ANY_PROBLEM) {
    declare_general_table(unit, pool->name);
    pg_print_predicates(&code, table);
    pg_print_table(&code, table);
    pg_append(&unit->general_rows, pg_rows_text(scratch, table));
  } else if (!pg_print_window_entry(&code, table, error)) {
    return false;
  }
  pg_append(&unit->code, code.data);
  return finish_table(unit, scratch, table, error);
}

/* Adds NAME_`label`_table. */
static bool add_general_table(pg_unit *unit, const char *label, const char *rows, pg_error *error) {
  const char *name = pg_format(unit->arena, "%s_%s", unit->options.prefix, label);
  declare_general_table(unit, name);
  pg_define_table(&unit->code, &(pg_pool){.name = name}, rows);
  const char *names[] = {pg_format(unit->arena, "%s_table", name),
                         pg_format(unit->arena, "%s_kernels", name)};
  return claim_names(unit, (pg_strings){names, PG_COUNT(names)}, 0, error);
}

static bool add_plain_kernel(pg_unit *unit, pg_error *error) {
  if (pg_last_target(unit->targets)->rules.count) {
    pg_append(&unit->descriptions, " * Left out, the plain kernel for all other problems: it "
                                   "cannot check the target's rules.\n");
    return true;
  }
  pg_print_plain_kernel(&unit->code);
  pg_append(&unit->general_rows, pg_plain_row);
  return add_general_table(unit, "general_plain", pg_plain_row, error);
}

bool pg_unit_finish(pg_unit *unit, pg_error *error) {
  const pg_wrapper *wrapper = unit->options.wrapper;
  if (unit->options.self_test) pg_describe_self_test(&unit->descriptions, &unit->self_test);
  if (unit->options.kinds.has_rest && !add_plain_kernel(unit, error)) return false;
  if (unit->options.general && !add_general_table(unit, "general", unit->general_rows.data, error))
    return false;
  if (!wrapper || !wrapper->stand_in) return true;
  pg_append_wrapped(&unit->descriptions, " * ", " *   ", wrapper->stand_in->summary);
  pg_wrapping wrapping = {pg_text_new(unit->arena), pg_text_new(unit->arena), {0}};
  wrapper->stand_in->finish(unit->options.prefix, unit->listed, &wrapping);
  return add_wrapping(unit, &wrapping, error);
}

static const char *run_flags(const pg_unit *unit) {
  pg_text list = pg_text_new(unit->arena), text = pg_text_new(unit->arena);
  PG_EACH(target, unit->targets) pg_append_item(&list, ",", (*target)->argument);
  pg_appendf(&text, "--target %s", pg_shell_word(unit->arena, list.data));
  if (unit->options.split) pg_append(&text, " --split");
  if (unit->options.snap) pg_append(&text, " --snap");
  if (unit->options.self_test) pg_append(&text, " --self-test");
  if (unit->options.general_for) {
    pg_appendf(&text, " --general-for %s", unit->options.general_for);
  } else if (unit->options.general) {
    pg_append(&text, " --general");
  }
  if (unit->options.general_parts && (unit->is_list || !unit->commands.length))
    pg_append(&text, " --parts");
  if (unit->options.wrapper) pg_appendf(&text, " --wrapper %s", unit->options.wrapper->name);
  if (unit->options.prefix && (unit->is_list || !unit->commands.length)) {
    const int64_t max_code = unit->options.general_max_code;
    if (max_code) pg_appendf(&text, " --max-code %" PRId64, max_code);
    pg_appendf(&text, " --name %s", unit->options.prefix);
  }
  return pg_comment_safe(unit->arena, text.data);
}

static void print_banner(pg_text *out, const pg_unit *unit, const char *descriptions) {
  pg_appendf(out, "/* Generated by poolgen %s. Do not edit.\n * poolgen %s%s%s *\n%s", PG_VERSION,
             run_flags(unit),
             unit->is_list           ? " --pools FILE\n * where FILE holds:\n"
             : unit->commands.length ? " "
                                     : "\n",
             unit->commands.data, descriptions);
  pg_describe_targets(out, unit->targets);
  pg_append(out, " */\n");
}

static void print_preludes(pg_text *out, pg_targets targets) {
  pg_strings preludes = {0};
  PG_EACH(target, targets) {
    PG_PUSH(out->arena, preludes, (*target)->prelude);
    if (*target != pg_last_target(targets)) PG_PUSH(out->arena, preludes, (*target)->cpu.prelude);
  }
  pg_map printed = {out->arena, NULL};
  PG_EACH(prelude, preludes) {
    if (*prelude && !(*pg_map_at(&printed, *prelude))++) pg_appendf(out, "%s\n", *prelude);
  }
}

const char *pg_unit_source(const pg_unit *unit) {
  pg_text out = pg_text_new(unit->arena);
  print_banner(&out, unit, unit->descriptions.data);
  pg_append(&out, "\n");
  if (strstr(unit->code.data, "POOLGEN_INFINITY")) pg_append(&out, pg_infinity_definition);
  print_preludes(&out, unit->targets);
  pg_appendf(&out, "\n%s\n%s", pg_table_types(unit->arena), pg_common_functions);
  PG_EACH(helpers, unit->helpers) pg_append(&out, helpers->definitions.data);
  pg_append(&out, linkage_start);
  pg_append(&out, unit->code.data);
  pg_append(&out, linkage_end);
  pg_append(&out, unit->wrapper_declarations.data);
  pg_append(&out, unit->wrapper_definitions.data);
  if (unit->options.self_test) pg_print_self_test(&out, &unit->self_test);
  return out.data;
}

const char *pg_unit_header(const pg_unit *unit) {
  pg_text out = pg_text_new(unit->arena);
  print_banner(&out, unit, "");
  const char *guard = pg_format(unit->arena, "POOLGEN_HEADER_%s", unit->name);
  pg_appendf(&out, "#ifndef %s\n#define %s\n\n%s", guard, guard, pg_table_types(unit->arena));
  pg_appendf(&out, "%s%s%s%s\n#endif\n", linkage_start, unit->declarations.data, linkage_end,
             unit->wrapper_declarations.data);
  return out.data;
}
