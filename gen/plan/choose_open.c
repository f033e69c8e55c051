/* An open shape gets the best kernels for a few sample shapes, and a general one behind them. */
#include <string.h>

#include "plan/chooser.h"

/* Open dimensions are tried at these sizes: from roomy to cramped, as a table's rows should go. */
static const int64_t sample_shapes[][PG_DIMENSIONS] = {
    {1, 64, 64, 64, 8}, {1, 32, 32, 32, 8}, {1, 16, 24, 24, 8}, {1, 256, 14, 14, 4},
    {1, 16, 8, 8, 4},   {1, 256, 1, 1, 1},  {1, 16, 1, 1, 1},   {1, 4, 1, 1, 1},
    {1, 3, 7, 7, 4},    {1, 1, 200, 200, 8}};

/* The one axis of a 1-D pool tends to be much longer. */
static const int64_t sample_lengths[PG_COUNT(sample_shapes)] = {4096, 256, 64, 24, 8,
                                                                1,    1,   1,  7,  4096};

static void use_sample(const pg_geometry *geometry, size_t sample) {
  for (int i = 0; i < PG_DIMENSIONS; i++) {
    pg_symbol *open = geometry->dimension[i]->symbol;
    if (i == PG_W && geometry->pool->rank == 1) {
      pg_sample_axis(&geometry->axis[PG_X], sample_lengths[sample]);
    } else if (i >= PG_H) {
      pg_sample_axis(&geometry->axis[i - PG_H], sample_shapes[sample][i]);
    } else if (open) {
      open->sample = sample_shapes[sample][i];
    }
  }
}

static bool accepts_sample(const pg_kernel *kernel) {
  PG_EACH(condition, kernel->verdict.conditions) {
    if (!pg_evaluate(condition->need)) return false;
  }
  return true;
}

typedef bool kernel_test(const pg_kernel *kernel);

static bool accepts_everything(const pg_kernel *kernel) {
  return !kernel->verdict.conditions.count;
}

static bool exists(const pg_kernel *kernel) { return kernel != NULL; }

static pg_row best_row(const pg_chooser *c, kernel_test *qualifies) {
  pg_row best = {0};
  PG_EACH(candidate, c->plan->candidates) {
    if (!candidate->kernel || !qualifies(candidate->kernel)) continue;
    const pg_row row = pg_row_for(c, candidate->kernel);
    if (pg_is_better(c, &row, &best)) best = row;
  }
  return best;
}

/* Returns the number of rows if none qualifies. */
static size_t first_row(const pg_chooser *c, kernel_test *qualifies) {
  const pg_table *table = &c->plan->table;
  size_t i = 0;
  while (i < table->rows.count && !qualifies(table->rows.items[i].kernel)) i++;
  return i;
}

static void insert_row(const pg_chooser *c, size_t at, pg_row row) {
  pg_table *table = &c->plan->table;
  PG_PUSH(c->arena, table->rows, row);
  memmove(table->rows.items + at + 1, table->rows.items + at,
          (table->rows.count - 1 - at) * sizeof row);
  table->rows.items[at] = row;
}

static void ensure_row(const pg_chooser *c, kernel_test *qualifies) {
  const size_t end = c->plan->table.rows.count;
  const pg_row row = first_row(c, qualifies) == end ? best_row(c, qualifies) : (pg_row){0};
  if (row.kernel) insert_row(c, end, row);
}

/* Puts the sample's best kernel ahead of the row that would run, if it is much faster and takes
 * no earlier sample away from that row. */
static void improve_sample(const pg_chooser *c, size_t sample) {
  static const double WORTH_A_ROW = 1.4;
  const pg_table *table = &c->plan->table;
  const size_t at = first_row(c, accepts_sample);
  const pg_row best = best_row(c, accepts_sample);
  if (at == table->rows.count || table->geometry->pool->unroll == PG_UNROLL_WINDOW ||
      pg_row_for(c, table->rows.items[at].kernel).cost.cycles < WORTH_A_ROW * best.cost.cycles) {
    return;
  }
  for (size_t earlier = 0; earlier < sample; earlier++) {
    use_sample(table->geometry, earlier);
    if (first_row(c, accepts_sample) >= at && accepts_sample(best.kernel)) return;
  }
  insert_row(c, at, best);
}

/* Between the narrow sums of small windows and the scalar ones of any, there may be vectors. */
static void cover_large_windows(const pg_chooser *c) {
  const pg_geometry *geometry = c->plan->table.geometry;
  use_sample(geometry, 0);
  const int64_t usual = pg_evaluate(geometry->axis[0].size);
  for (int i = PG_Y; i <= PG_X; i++)
    geometry->axis[i].size->symbol->sample = sample_shapes[0][PG_H];
  ensure_row(c, accepts_sample);
  for (int i = PG_Y; i <= PG_X; i++) geometry->axis[i].size->symbol->sample = usual;
}

/* The last row is the most general, so those before it go, from the back, until the rest fit. */
static void fit_program_memory(const pg_chooser *c) {
  pg_table *table = &c->plan->table;
  double bytes = 0;
  PG_EACH(row, table->rows) bytes += row->cost.code_bytes;
  while (table->rows.count > 1 && bytes > (double)c->target->limits.program_bytes) {
    pg_row *last = &table->rows.items[--table->rows.count];
    bytes -= last[-1].cost.code_bytes;
    last[-1] = *last;
  }
}

bool pg_choose_open(const pg_chooser *c) {
  PG_EACH(candidate, c->plan->candidates) {
    if (!pg_build_within_budget(c, candidate)) return false;
  }
  for (size_t sample = 0; sample < PG_COUNT(sample_shapes); sample++) {
    use_sample(c->plan->table.geometry, sample);
    ensure_row(c, accepts_sample);
    improve_sample(c, sample);
  }
  if (c->plan->table.geometry->pool->generality == PG_ANY_PROBLEM) cover_large_windows(c);
  ensure_row(c, accepts_everything);
  /* --kernel may have left only kernels that suit no sample. */
  ensure_row(c, exists);
  fit_program_memory(c);
  return true;
}
