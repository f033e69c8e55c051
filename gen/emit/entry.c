#include "emit/entry.h"

#include "emit/predicates.h"
#include "emit/printer.h"

static const char *without_comma(const char *list) { return *list ? list + 2 : "void"; }

static void print_entry_signature(pg_text *out, const pg_pool *pool, const char *end) {
  const char *element = pg_types[pool->dtype].c_name;
  pg_append_code(out, 0, "%s %s(const %s *in, %s *out%s)%s",
                 pg_pool_is_fixed(pool) ? "void" : "int", pool->name, element, element,
                 pg_open_dimensions(out->arena, pool, "size_t "), end);
}

static void print_query_signature(pg_text *out, const pg_pool *pool, const char *end) {
  pg_append_code(out, 0, "int %s_is_supported(%s)%s", pool->name,
                 without_comma(pg_open_dimensions(out->arena, pool, "size_t ")), end);
}

void pg_print_exports(pg_text *out, const pg_pool *pool) {
  print_entry_signature(out, pool, ";");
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

static void print_open_entry(pg_text *out, const pg_pool *pool) {
  const char *choice = pg_format(out->arena, "%s_choose(&problem%s)", pool->name,
                                 pg_open_dimensions(out->arena, pool, ""));
  pg_append(out, "\n");
  print_query_signature(out, pool, " {");
  pg_appendf(out, "  poolgen_problem problem;\n  return %s != NULL;\n}\n\n", choice);
  print_entry_signature(out, pool, " {");
  pg_appendf(out, "  poolgen_problem problem;\n  const poolgen_kernel *kernel = %s;\n", choice);
  pg_append(out, "  if (!kernel) return 1;\n  kernel->run(&problem, in, out);\n  return 0;\n}\n");
}

static void print_fixed_entry(pg_text *out, const pg_table *table) {
  const pg_pool *pool = table->geometry->pool;
  pg_append(out, "\n");
  print_query_signature(out, pool, " { return 1; }\n");
  print_entry_signature(out, pool, " {");
  const bool picks = table->rows.count > 1;
  PG_EACH(row, table->rows) {
    if (row->tests_cpu) {
      pg_appendf(out, "  %sif (%s()) {\n", row == table->rows.items ? "" : "} else ",
                 pg_cpu_function(out->arena, pool, row->target));
    } else if (picks) {
      pg_append(out, "  } else {\n");
    }
    pg_append_code(out, 1 + picks, "%s(in, out);",
                   pg_kernel_function(out->arena, pool, row->kernel));
  }
  pg_append(out, picks ? "  }\n}\n" : "}\n");
}

void pg_print_entry(pg_text *out, const pg_table *table) {
  const pg_pool *pool = table->geometry->pool;
  if (pg_pool_is_fixed(pool)) {
    print_fixed_entry(out, table);
  } else {
    print_chooser(out, table, pg_settings_of(out->arena, table->geometry));
    print_open_entry(out, pool);
  }
}
