#include "emit/scratch_entry.h"

#include <inttypes.h>

#include "emit/printer.h"

pg_scratch_entry pg_scratch_entry_new(pg_arena *arena, const pg_pool *pool) {
  return (pg_scratch_entry){.pool = pool,
                            .sizing = pg_text_new(arena),
                            .helpers = pg_text_new(arena),
                            .body = pg_text_new(arena)};
}

const pg_expr *pg_aligned_elements(pg_arena *arena, const pg_pool *pool, const pg_expr *count,
                                   int64_t alignment) {
  const int64_t element = pg_types[pool->dtype].bytes;
  const int64_t unit = (alignment + element - 1) / element;
  return pg_affine(arena,
                   pg_with_constant(arena, PG_DIVIDE, pg_affine(arena, count, 1, unit - 1), unit),
                   unit, 0);
}

int64_t pg_stated_scratch(const pg_scratch_entry *entry) {
  return entry->scratch_bytes ? entry->scratch_bytes : 1;
}

static const char *scratch_macro(pg_arena *arena, const pg_pool *pool) {
  return pg_format(arena, "%s_SCRATCH_BYTES", pg_upper_case(arena, pool->name));
}

/* Returns "(n, c)" for the open dimensions, each after `before`. */
static const char *dimensions(pg_arena *arena, const pg_pool *pool, const char *before) {
  const char *list = pg_open_dimensions(arena, pool, before);
  return pg_format(arena, "(%s)", *list ? list + 2 : "void");
}

static void print_signature(pg_text *out, const pg_pool *pool, const char *before,
                            const char *end) {
  const char *element = pg_types[pool->dtype].c_name;
  pg_append_code(out, 0, "%s %s(const %s *in, %s *out%s, void *scratch%s)%s",
                 pg_pool_is_fixed(pool) ? "void" : "int", pool->name, element, element,
                 pg_indices_text(out->arena, pool, "int64_t *"),
                 pg_open_dimensions(out->arena, pool, before), end);
}

void pg_print_scratch_exports(pg_text *out, const pg_scratch_entry *entry) {
  const pg_pool *pool = entry->pool;
  const char *macro = scratch_macro(out->arena, pool);
  const char *parameters = dimensions(out->arena, pool, "size_t ");
  if (pg_pool_is_fixed(pool)) {
    pg_appendf(out, "#define %s %" PRId64 " /* %s */\n", macro, pg_stated_scratch(entry),
               entry->scratch_bytes ? "Aligned like the tensors."
                                    : "Unused, as every slice is contiguous.");
  } else {
    const char *names = dimensions(out->arena, pool, "");
    pg_append(out, "/* 0 if the shape is not supported. Align the scratch like the tensors. */\n");
    pg_append_code(out, 0, "size_t %s_scratch_bytes%s;", pool->name, parameters);
    pg_appendf(out, "#define %s%s %s_scratch_bytes%s\n", macro, names, pool->name, names);
  }
  print_signature(out, pool, "size_t ", ";");
  pg_append_code(out, 0, "int %s_is_supported%s;", pool->name, parameters);
}

static void print_open_entry(pg_text *out, const pg_scratch_entry *entry) {
  pg_arena *arena = out->arena;
  const pg_pool *pool = entry->pool;
  const char *name = pool->name;
  pg_append_code(out, 0, "size_t %s_scratch_bytes%s {", name,
                 dimensions(arena, pool, "size_t size_"));
  pg_appendf(out, "%s}\n\n", entry->sizing.data);
  pg_append_code(out, 0, "int %s_is_supported%s {", name, dimensions(arena, pool, "size_t "));
  pg_append_code(out, 1, "return %s_scratch_bytes%s != 0;", name, dimensions(arena, pool, ""));
  pg_append(out, "}\n\n");
  print_signature(out, pool, "size_t size_", " {");
  pg_append_code(out, 1, "if (!%s_is_supported%s) return 1;", name,
                 dimensions(arena, pool, "size_"));
  pg_appendf(out, "%s  return 0;\n}\n", entry->body.data);
}

void pg_print_scratch_entry(pg_text *out, const pg_scratch_entry *entry) {
  pg_appendf(out, "%s\n", entry->helpers.data);
  if (!pg_pool_is_fixed(entry->pool)) {
    print_open_entry(out, entry);
    return;
  }
  pg_appendf(out, "int %s_is_supported(void) { return 1; }\n\n", entry->pool->name);
  print_signature(out, entry->pool, "", " {");
  pg_appendf(out, "%s%s}\n", entry->scratch_bytes ? "" : "  (void)scratch;\n", entry->body.data);
}

pg_strings pg_scratch_entry_names(pg_arena *arena, const pg_scratch_entry *entry) {
  const pg_pool *pool = entry->pool;
  pg_strings names = {0};
  PG_EACH(name, entry->names) PG_PUSH(arena, names, *name);
  PG_PUSH(arena, names, pool->name);
  PG_PUSH(arena, names, pg_format(arena, "%s_is_supported", pool->name));
  PG_PUSH(arena, names, scratch_macro(arena, pool));
  if (!pg_pool_is_fixed(pool))
    PG_PUSH(arena, names, pg_format(arena, "%s_scratch_bytes", pool->name));
  return names;
}
