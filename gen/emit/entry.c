#include "emit/entry.h"

#include "emit/printer.h"
#include "emit/settings.h"

static const char *without_comma(const char *list) { return *list ? list + 2 : "void"; }

/* A pool has one entry function for the whole layer, and may have another for a part. */
static void print_entry_signature(pg_text *out, const pg_pool *pool, bool of_part,
                                  const char *end) {
  const char *element = pg_types[pool->dtype].c_name;
  pg_append_code(out, 0, "%s %s%s(const %s *in, %s *out%s%s%s)%s",
                 pg_pool_is_fixed(pool) ? "void" : "int", pool->name, of_part ? "_part" : "",
                 element, element, pg_indices_text(out->arena, pool, "int64_t *"),
                 pg_open_dimensions(out->arena, pool, "size_t "),
                 of_part ? ", size_t part, size_t parts" : "", end);
}

static void print_query_signature(pg_text *out, const pg_pool *pool, const char *end) {
  pg_append_code(out, 0, "int %s_is_supported(%s)%s", pool->name,
                 without_comma(pg_open_dimensions(out->arena, pool, "size_t ")), end);
}

void pg_print_exports(pg_text *out, const pg_pool *pool) {
  print_entry_signature(out, pool, false, ";");
  if (pool->in_parts) print_entry_signature(out, pool, true, ";");
  print_query_signature(out, pool, ";");
  pg_declare_table(out, pool->name);
}

static void print_chooser(pg_text *out, const pg_table *table, pg_settings list) {
  const pg_pool *pool = table->geometry->pool;
  pg_append(out,
            "\n/* Describes a call in `p`, and returns the first kernel that supports it. */\n");
  pg_append_code(out, 0, "static const poolgen_kernel *%s_choose(poolgen_problem *p%s) {",
                 pool->name, pg_open_dimensions(out->arena, pool, "size_t size_"));
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    const char *name = pg_dimension_names[i];
    if (pool->shape[i] == PG_OPEN)
      pg_appendf(out, "  p->%s = poolgen_dimension(size_%s);\n", name, name);
  }
  pg_sizes sizes = {out, table->geometry, "p->", {0}};
  PG_EACH(s, list) {
    pg_each_symbol(s->value, pg_declare_size, &sizes);
    pg_append_code(out, 1, "p->%s = %s;", s->field, s->text);
  }
  pg_appendf(out, "  const char *why;\n  for (size_t i = 0; i < %zu; i++) {\n", table->rows.count);
  pg_append_code(out, 2, "if (%s_kernels[i].is_supported(p, &why)) return &%s_kernels[i];",
                 pool->name, pool->name);
  pg_append(out, "  }\n  return NULL;\n}\n");
}

static const char *choice_text(pg_arena *arena, const pg_pool *pool) {
  return pg_format(arena, "%s_choose(&problem%s)", pool->name, pg_open_dimensions(arena, pool, ""));
}

static void print_open_call(pg_text *out, const pg_pool *pool, bool of_part) {
  pg_appendf(out, "  poolgen_problem problem;\n  const poolgen_kernel *kernel = %s;\n",
             choice_text(out->arena, pool));
  pg_append(out, "  if (!kernel) return 1;\n");
  pg_appendf(out, "  kernel->run%s(&problem, in, out, %s%s);\n  return 0;\n",
             of_part ? "_part" : "", pool->indices ? "indices" : "NULL",
             of_part ? ", part, parts" : "");
}

static void print_fixed_call(pg_text *out, const pg_table *table, bool of_part) {
  const pg_pool *pool = table->geometry->pool;
  const char *call =
      of_part ? pg_format(out->arena, "_run_part(NULL, in, out, %s, part, parts)",
                          pool->indices ? "indices" : "NULL")
              : pg_format(out->arena, "(in, out%s%s)", pg_indices_text(out->arena, pool, ""),
                          pool->in_parts ? ", 0, 1" : "");
  const bool picks = table->rows.count > 1;
  PG_EACH(row, table->rows) {
    if (row->tests_cpu) {
      pg_appendf(out, "  %sif (%s()) {\n", row == table->rows.items ? "" : "} else ",
                 pg_cpu_function(out->arena, pool, row->target));
    } else if (picks) {
      pg_append(out, "  } else {\n");
    }
    pg_append_code(out, 1 + picks, "%s%s;", pg_kernel_function(out->arena, pool, row->kernel),
                   call);
  }
  if (picks) pg_append(out, "  }\n");
}

void pg_print_entry(pg_text *out, const pg_table *table) {
  const pg_pool *pool = table->geometry->pool;
  const bool is_fixed = pg_pool_is_fixed(pool);
  if (!is_fixed) print_chooser(out, table, pg_settings_of(out->arena, table->geometry));
  pg_append(out, "\n");
  print_query_signature(out, pool, is_fixed ? " { return 1; }" : " {");
  if (!is_fixed) {
    pg_appendf(out, "  poolgen_problem problem;\n  return %s != NULL;\n}\n",
               choice_text(out->arena, pool));
  }
  for (int of_part = 0; of_part <= pool->in_parts; of_part++) {
    pg_append(out, "\n");
    print_entry_signature(out, pool, of_part, " {");
    if (is_fixed) {
      print_fixed_call(out, table, of_part);
    } else {
      print_open_call(out, pool, of_part);
    }
    pg_append(out, "}\n");
  }
}
