/* An open shape gets the best kernels for a few sample shapes, and a general one behind them. */
#include <math.h>

#include "plan/chooser.h"

/* Open dimensions are tried at these sizes, or at one window if that is more: from roomy to
 * cramped, as a table's rows should go. The one axis of a 1-D pool tends to be much longer, and has
 * a length of its own. A sample's weight says how common such layers are. */
static const struct {
  int64_t shape[PG_DIMENSIONS], length;
  double weight;
} samples[] = {
    {{1, 64, 128, 128, 8}, 4096, 3}, {{1, 64, 64, 64, 8}, 256, 3}, {{1, 192, 32, 32, 8}, 120, 3},
    {{1, 96, 40, 40, 8}, 60, 2},     {{1, 256, 20, 20, 4}, 30, 2}, {{1, 512, 14, 14, 4}, 14, 3},
    {{1, 32, 28, 28, 8}, 28, 1},     {{1, 24, 24, 24, 8}, 64, 1},  {{1, 1024, 7, 7, 4}, 7, 2},
    {{1, 16, 8, 8, 4}, 8, 1},        {{1, 32, 1, 500, 1}, 500, 1}, {{1, 256, 3, 3, 2}, 3, 1},
    {{1, 256, 1, 1, 1}, 1, 0.3},     {{1, 96, 1, 1, 1}, 1, 0.3},   {{1, 16, 1, 1, 1}, 1, 0.1},
    {{1, 4, 1, 1, 1}, 1, 0.1},       {{1, 7, 36, 36, 4}, 36, 0.5}, {{1, 3, 30, 30, 4}, 7, 2},
    {{1, 1, 200, 200, 8}, 4096, 0.5}};

enum { SAMPLES = PG_COUNT(samples), LARGE_WINDOW = 64, WIDE_EXTENT = 16 };

/* What a row must save in the weighted sum of the logarithms of the samples' cycles: this, and
 * more in proportion to its share of the code that a kernel may have. */
static const double ROW_PRICE = 0.1, CODE_PRICE = 0.5;

/* Rows for speed alone stop when the table is as large as so many kernels may be. */
static const double MOST_KERNELS_OF_CODE = 2.5;

static void use_sample(const pg_geometry *geometry, size_t sample) {
  pg_sample_shape(geometry, samples[sample].shape);
  if (geometry->pool->rank == 1) pg_sample_axis(&geometry->axis[PG_X], samples[sample].length);
  /* A wide window is used on planes that hold several, or else just one. */
  for (int i = 0; i < PG_AXES && samples[sample].length > 1; i++) {
    const pg_axis *axis = &geometry->axis[i];
    if (pg_is_known(axis->extent) && axis->extent->value > WIDE_EXTENT)
      pg_sample_axis(axis, pg_evaluate(axis->input) + 2 * axis->extent->value);
  }
}

static bool accepts_sample(const pg_kernel *kernel) {
  return !pg_first_unmet(kernel->verdict.conditions);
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

static bool has_row(const pg_chooser *c, kernel_test *qualifies) {
  PG_EACH(row, c->plan->table.rows) {
    if (qualifies(row->kernel)) return true;
  }
  return false;
}

static void ensure_row(const pg_chooser *c, kernel_test *qualifies) {
  if (has_row(c, qualifies)) return;
  pg_row row = best_row(c, qualifies);
  if (!row.kernel) return;
  PG_EACH(earlier, c->plan->table.rows) {
    if (!c->target->machine.lower_bound) pg_keep_behind(&row, earlier);
  }
  PG_PUSH(c->arena, c->plan->table.rows, row);
}

/* A kernel's estimate for each sample; without a kernel where it refuses that. */
typedef struct {
  const pg_kernel *kernel;
  pg_row at[SAMPLES];
  double bytes, price;
} profile;

typedef PG_LIST(const profile *) profiles;

static profiles profiles_of(const pg_chooser *c) {
  profiles all = {0};
  PG_EACH(candidate, c->plan->candidates) {
    if (!candidate->kernel) continue;
    profile *p = PG_NEW(c->arena, profile);
    p->kernel = candidate->kernel;
    for (size_t s = 0; s < SAMPLES; s++) {
      use_sample(c->plan->table.geometry, s);
      if (!accepts_sample(p->kernel)) continue;
      p->at[s] = pg_row_for(c, p->kernel);
      const int forms = pg_watched_flag(p->kernel) ? 2 : 1;
      p->bytes = forms * p->at[s].cost.code_bytes;
    }
    p->price = ROW_PRICE + CODE_PRICE * p->bytes / (double)c->target->limits.code_bytes;
    PG_PUSH(c->arena, all, p);
  }
  return all;
}

/* Returns the number of rows if none takes the sample. */
static size_t taker_of(profiles rows, size_t sample) {
  size_t i = 0;
  while (i < rows.count && !rows.items[i]->at[sample].kernel) i++;
  return i;
}

/* What the samples lose by the rows, up to a constant. */
static double loss_of(profiles rows) {
  static const double FOR_NO_ROW = 1e6;
  double loss = 0;
  for (size_t s = 0; s < SAMPLES; s++) {
    const size_t i = taker_of(rows, s);
    loss += i == rows.count ? FOR_NO_ROW
                            : samples[s].weight * log(1 + rows.items[i]->at[s].cost.cycles);
  }
  PG_EACH(row, rows) loss += (*row)->price;
  return loss;
}

/* Returns the rows with `added` put before the row `at`, and without those that it leaves idle. A
 * last row that takes every shape stays, unless the new one does so too. */
static profiles with_row(pg_arena *arena, profiles rows, size_t at, const profile *added) {
  profiles longer = {0}, kept = {0};
  for (size_t i = 0; i <= rows.count; i++) {
    const profile *row = i == at ? added : rows.items[i - (i > at)];
    PG_PUSH(arena, longer, row);
    if (accepts_everything(row->kernel)) break;
  }
  for (size_t i = 0; i < longer.count; i++) {
    bool is_used = accepts_everything(longer.items[i]->kernel);
    for (size_t s = 0; s < SAMPLES; s++) is_used |= taker_of(longer, s) == i;
    if (is_used) PG_PUSH(arena, kept, longer.items[i]);
  }
  return kept;
}

static double bytes_of(profiles rows) {
  double bytes = 0;
  PG_EACH(row, rows) bytes += (*row)->bytes;
  return bytes;
}

static bool slows_a_common_sample(profiles tried, profiles before) {
  static const double COMMON = 2, TOLERANCE = 1.02;
  for (size_t s = 0; s < SAMPLES; s++) {
    const size_t now = taker_of(tried, s), then = taker_of(before, s);
    if (samples[s].weight >= COMMON && then < before.count &&
        tried.items[now]->at[s].cost.cycles > TOLERANCE * before.items[then]->at[s].cost.cycles) {
      return true;
    }
  }
  return false;
}

/* Adds the row that saves most, until none saves anything. Without a cache, estimates are close
 * enough to insist that common layers do not lose by that. */
static profiles improved(const pg_chooser *c, profiles all, profiles first) {
  const bool is_strict = !c->target->limits.cache_bytes;
  profiles rows = first;
  const double budget = MOST_KERNELS_OF_CODE * (double)c->target->limits.code_bytes;
  for (bool has_changed = true; has_changed;) {
    pg_arena scratch = {0};
    const profile *best = NULL;
    size_t best_place = 0;
    double least = loss_of(rows);
    PG_EACH(added, all) {
      for (size_t at = 0; at < rows.count; at++) {
        const profiles tried = with_row(&scratch, rows, at, *added);
        const double loss = loss_of(tried);
        if (loss >= least || bytes_of(tried) > fmax(budget, bytes_of(rows)) ||
            (is_strict && slows_a_common_sample(tried, first)))
          continue;
        best = *added;
        best_place = at;
        least = loss;
      }
    }
    pg_arena_free(&scratch);
    has_changed = best != NULL;
    if (best) rows = with_row(c->arena, rows, best_place, best);
  }
  return rows;
}

/* Gives each sample that no row takes its best kernel. */
static profiles covering(const pg_chooser *c, profiles all) {
  profiles rows = {0};
  for (size_t s = 0; s < SAMPLES; s++) {
    if (taker_of(rows, s) < rows.count) continue;
    const profile *best = NULL;
    PG_EACH(p, all) {
      if ((*p)->at[s].kernel && (!best || pg_is_better(c, &(*p)->at[s], &best->at[s]))) best = *p;
    }
    if (best) PG_PUSH(c->arena, rows, best);
  }
  return rows;
}

/* Returns the first sample that the row takes, or their number. */
static size_t sample_of(profiles rows, size_t row) {
  size_t s = 0;
  while (s < SAMPLES && taker_of(rows, s) != row) s++;
  return s;
}

/* A table's estimates grow in proportion to the work. The runtime takes the first of the lowest, so
 * none may be below that of an earlier row whose shapes it would take. */
static void add_rows(const pg_chooser *c, profiles rows) {
  pg_table *table = &c->plan->table;
  PG_LIST(size_t) chosen_for = {0};
  for (size_t i = 0; i < rows.count; i++) {
    const size_t s = sample_of(rows, i);
    if (s == SAMPLES) continue;
    pg_row row = rows.items[i]->at[s];
    for (size_t j = 0; j < chosen_for.count && !c->target->machine.lower_bound; j++) {
      if (rows.items[i]->at[chosen_for.items[j]].kernel)
        pg_keep_behind(&row, &table->rows.items[j]);
    }
    PG_PUSH(c->arena, chosen_for, s);
    PG_PUSH(c->arena, table->rows, row);
  }
}

static void add_rows_for_samples(const pg_chooser *c) {
  const profiles all = profiles_of(c), rows = covering(c, all);
  const bool wants_speed = c->plan->table.geometry->pool->unroll != PG_UNROLL_WINDOW;
  add_rows(c, wants_speed ? improved(c, all, rows) : rows);
}

/* Between the narrow sums of small windows and the scalar ones of any, there may be vectors. */
static void cover_large_windows(const pg_chooser *c) {
  const pg_geometry *geometry = c->plan->table.geometry;
  use_sample(geometry, 0);
  const int64_t usual = pg_evaluate(geometry->axis[0].size);
  for (int i = PG_Y; i <= PG_X; i++) geometry->axis[i].size->symbol->sample = LARGE_WINDOW;
  ensure_row(c, accepts_sample);
  for (int i = PG_Y; i <= PG_X; i++) geometry->axis[i].size->symbol->sample = usual;
}

/* For what no sample stands for. If that is scalar code, the smaller one for a single channel. */
static void ensure_last_row(const pg_chooser *c) {
  if (has_row(c, accepts_everything)) return;
  use_sample(c->plan->table.geometry, 0);
  const pg_kernel *best = best_row(c, accepts_everything).kernel;
  if (best && best->vector->lanes == 1) use_sample(c->plan->table.geometry, SAMPLES - 1);
  ensure_row(c, accepts_everything);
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

static bool has_kernel_for(const pg_chooser *c, const pg_vector *vector) {
  use_sample(c->plan->table.geometry, 0);
  PG_EACH(candidate, c->plan->candidates) {
    const pg_kernel *kernel = candidate->is_last_resort ? NULL : candidate->kernel;
    if (kernel && kernel->vector == vector && accepts_sample(kernel)) return true;
  }
  return false;
}

/* A last resort is built only if its vector would else have no kernel for a roomy shape. */
static bool build_candidates(const pg_chooser *c) {
  static const pg_refusal needless = {.id = "last-resort",
                                      .why = "another kernel of its vector takes the pool"};
  PG_EACH(candidate, c->plan->candidates) {
    if (!candidate->is_last_resort && !pg_build_within_budget(c, candidate)) return false;
  }
  PG_EACH(candidate, c->plan->candidates) {
    if (!candidate->is_last_resort) continue;
    if (has_kernel_for(c, candidate->recipe.vector))
      PG_PUSH(c->arena, candidate->verdict.broken, needless);
    if (!pg_build_within_budget(c, candidate)) return false;
  }
  return true;
}

bool pg_choose_open(const pg_chooser *c) {
  if (!build_candidates(c)) return false;
  add_rows_for_samples(c);
  if (c->plan->table.geometry->pool->generality == PG_ANY_PROBLEM) cover_large_windows(c);
  ensure_last_row(c);
  /* --kernel may have left only kernels that suit no sample. */
  ensure_row(c, exists);
  fit_program_memory(c);
  return true;
}
