/* poolgen tune POOLS -o FILE [--json]: times each pool's candidates, and records the fastest. */
#include <string.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/measuring.h"
#include "cli/messages.h"
#include "cli/outputs.h"
#include "emit/unit/add_outcome.h"
#include "import/tuning.h"
#include "plan/code_budget.h"
#include "plan/ranking.h"

/* A candidate estimated at this many times the chosen one's cycles is not worth compiling. */
static const double BEYOND_HOPE = 8;

/* The fastest of many may only have been lucky. It must win a rematch, by more than noise does. */
static const double LEAST_GAIN = 1.03;
enum { REMATCH_ROUNDS = 45 };

typedef struct {
  pg_measuring m;
  pg_arena *arena;
  pg_library library;
  pg_tuning tuning;
  pg_map timed; /* By target and flags. */
  pg_mean gain;
  size_t changed;
  double most_gain;
  const char *most_gaining;
} tuner;

/* One pool on one target. */
typedef struct {
  pg_arena *arena;
  pg_targets target;
  pg_unit unit;
  pg_contest contest;
  const char *estimated; /* The choice without tuning. */
} heat;

/* Enters exactly the code that preferring the candidate would emit, if there is any. */
static bool enter(tuner *t, heat *h, const char *name, pg_error *error) {
  pg_arena scratch = {0};
  pg_pool pool = *h->contest.geometry->pool;
  pool.name = pg_format(h->arena, "entrant%zu", h->contest.entrants.count);
  pool.preferred = (pg_strings){&name, 1};
  /* This spares building the others, which a search for less code needs to see. */
  if (!pool.max_code) pool.kernel_filter = name;
  pg_outcome outcome;
  bool going = pg_judge_within_budget(&scratch, &t->library, &pool, h->target, &outcome, error);
  const pg_table *table = going ? pg_entry_table(&outcome) : NULL;
  if (going && table->rows.count && strcmp(table->rows.items->kernel->name, name) == 0) {
    PG_PUSH(h->arena, h->contest.entrants, ((pg_entrant){.name = name, .function = pool.name}));
    going = pg_add_outcome(&h->unit, &scratch, &outcome, error);
  }
  pg_free_outcome(&outcome);
  pg_arena_free(&scratch);
  return going;
}

/* The estimated choice comes first. */
static bool enter_candidates(tuner *t, heat *h, const pg_plan *plan, pg_error *error) {
  const pg_ranking ranking = pg_rank_candidates(h->arena, plan);
  if (!enter(t, h, h->estimated, error)) return false;
  PG_EACH(ranked, ranking) {
    const bool has_hope = ranked->cost.cycles <= BEYOND_HOPE * plan->table.rows.items->cost.cycles;
    if (ranked->excluded_by || ranked->is_chosen || !has_hope) continue;
    if (!enter(t, h, ranked->candidate->name, error)) return false;
  }
  return pg_unit_finish(&h->unit, error);
}

/* A kernel must be good with warm tensors and with cold ones, so both count alike. */
static double gain_over(const pg_entrant *estimated, const pg_entrant *winner) {
  return estimated->nanoseconds[PG_WARM_AND_COLD] / winner->nanoseconds[PG_WARM_AND_COLD];
}

static void record(tuner *t, const heat *h, const pg_entrant *winner, cJSON *object) {
  const pg_pool *pool = h->contest.geometry->pool;
  const pg_entrant *estimated = h->contest.entrants.items;
  const double gain = gain_over(estimated, winner);
  const pg_tuning_entry entry = {pool->name, h->target.items[0]->name,
                                 pg_tuning_flags(t->arena, pool),
                                 pg_format(t->arena, "%s", winner->name)};
  PG_PUSH(t->arena, t->tuning.entries, entry);
  pg_add_to_mean(&t->gain, gain);
  t->changed += winner != estimated;
  if (gain > t->most_gain) {
    t->most_gain = gain;
    t->most_gaining = pool->name;
  }
  cJSON_AddStringToObject(object, "kernel", winner->name);
  pg_report_number(object, "kernel_ns", winner->nanoseconds[PG_WARM], 1);
  pg_report_number(object, "kernel_cold_ns", winner->nanoseconds[PG_COLD], 1);
  cJSON_AddStringToObject(object, "untuned_kernel", estimated->name);
  pg_report_number(object, "untuned_ns", estimated->nanoseconds[PG_WARM], 1);
  pg_report_number(object, "untuned_cold_ns", estimated->nanoseconds[PG_COLD], 1);
  pg_report_number(object, "gain", gain, 3);
  pg_appendf(&t->m.report.text, "%-*s %5zu %12.1f %12.1f %12.1f %12.1f %6.2fx  %s%s%s\n",
             t->m.name_width, pool->name, h->contest.entrants.count,
             estimated->nanoseconds[PG_WARM], estimated->nanoseconds[PG_COLD],
             winner->nanoseconds[PG_WARM], winner->nanoseconds[PG_COLD], gain, winner->name,
             winner != estimated ? ", not " : "", winner != estimated ? estimated->name : "");
}

static bool race(tuner *t, heat *h, pg_error *error) {
  pg_contest *c = &h->contest;
  if (!pg_hold_contest(h->arena, c, pg_unit_source(&h->unit), PG_ROUNDS, error)) return false;
  cJSON *object = pg_report_pool(t->m.report.pools, h->arena, c->geometry->pool);
  cJSON_AddStringToObject(object, "target", h->target.items[0]->name);
  cJSON *candidates = cJSON_AddArrayToObject(object, "candidates");
  PG_EACH(entrant, c->entrants) {
    cJSON *candidate = pg_json_add_object(candidates);
    cJSON_AddStringToObject(candidate, "name", entrant->name);
    pg_report_number(candidate, "ns", entrant->nanoseconds[PG_WARM], 1);
    pg_report_number(candidate, "cold_ns", entrant->nanoseconds[PG_COLD], 1);
  }
  const pg_entrant *estimated = c->entrants.items,
                   *winner = pg_fastest(c, PG_KERNEL_ENTRANT, PG_WARM_AND_COLD);
  if (winner != estimated &&
      !pg_hold_rematch(h->arena, c, 0, (size_t)(winner - estimated), REMATCH_ROUNDS, error)) {
    return false;
  }
  record(t, h, gain_over(estimated, winner) > LEAST_GAIN ? winner : estimated, object);
  return true;
}

static bool tune_outcome(tuner *t, heat *h, const pg_outcome *outcome, pg_error *error) {
  const pg_table *table = pg_entry_table(outcome);
  const pg_geometry *geometry = outcome->whole.table.geometry;
  const pg_pool *pool = geometry->pool;
  h->unit = pg_unit_new(h->arena, h->target, "entrants", true, (pg_unit_options){.split = true});
  if (!table->rows.count) {
    /* As in emitting, only the last target of a list must run the pool. */
    const bool is_last = h->target.items[0] == pg_last_target(t->m.report.request.targets);
    if (is_last && !pg_add_outcome(&h->unit, h->arena, outcome, error)) return false;
    pg_say("warning: %s is not tuned for %s, where no single kernel runs it", pool->name,
           h->target.items[0]->name);
    return true;
  }
  h->contest = (pg_contest){.build = &t->m.build, .geometry = geometry, .targets = h->target};
  h->estimated = table->rows.items->kernel->name;
  const pg_plan *plan = outcome->rewrite ? outcome->pieces.items : &outcome->whole;
  return enter_candidates(t, h, plan, error) && race(t, h, error);
}

static bool tune_pool(tuner *t, const pg_pool *pool, pg_targets target, pg_error *error) {
  pg_show_progress(++t->m.steps_begun, t->m.pools.count * t->m.targets.count, pool->name);
  const char *key =
      pg_format(t->arena, "%s %s", target.items[0]->name, pg_tuning_flags(t->arena, pool));
  if ((*pg_map_at(&t->timed, key))++) return true;
  pg_arena scratch = {0};
  heat h = {.arena = &scratch, .target = target};
  pg_outcome outcome;
  const bool tuned = pg_judge_within_budget(&scratch, &t->library, pool, target, &outcome, error) &&
                     tune_outcome(t, &h, &outcome, error);
  pg_free_outcome(&outcome);
  pg_arena_free(&scratch);
  return tuned || pg_error_at(error, pool->origin);
}

static void add_summary(tuner *t) {
  pg_report *report = &t->m.report;
  if (!t->gain.count) return;
  pg_report_number(report->document, "mean_gain", pg_value_of(t->gain), 3);
  pg_appendf(&report->text,
             "\nTuning changes %zu of %zu choices. The cost model's choice takes %.1f%% longer "
             "than the tuned one\nin the geometric mean",
             t->changed, t->gain.count, (pg_value_of(t->gain) - 1) * 100);
  if (t->changed) {
    pg_appendf(&report->text, ", and at most %.1f%%, on %s", (t->most_gain - 1) * 100,
               t->most_gaining);
  }
  pg_append(&report->text, ".\n");
}

static bool tune_all(tuner *t, pg_error *error) {
  pg_measuring *m = &t->m;
  t->tuning = (pg_tuning){.generator = PG_VERSION, .compiler = pg_kernel_command(t->arena, m)};
  pg_appendf(&m->report.text,
             "Built by %s. Each candidate is verified; times are medians.\n"
             "The gain is the geometric mean of those with warm tensors and with cold ones.\n\n"
             "%-*s %5s %12s %12s %12s %12s %7s  %s\n",
             t->tuning.compiler, m->name_width, "pool", "timed", "untuned ns", "cold", "tuned ns",
             "cold", "gain", "kernel");
  bool going = pg_open_library(t->arena, &t->library, error);
  t->library.ranks_losers = true;
  PG_EACH(target, m->targets) {
    PG_EACH(pool, m->pools) going = going && tune_pool(t, pool, (pg_targets){target, 1}, error);
  }
  pg_close_library(&t->library);
  add_summary(t);
  return going;
}

static bool check_output(pg_arena *arena, const pg_flags *flags, const pg_request *request,
                         pg_error *error) {
  if (!pg_path_of(flags, PG_FLAG_OUTPUT))
    return pg_bad_input(error, "'poolgen tune' needs -o FILE, for the tuning file");
  return pg_find_paths(arena, flags, request, &(pg_paths){0}, error);
}

static bool check_preferences(pg_pools pools, pg_error *error) {
  PG_EACH(pool, pools) {
    if (!pool->preferred.count) continue;
    pg_bad_input(error, "--prefer does not go with 'poolgen tune'");
    return pg_error_at(error, pool->origin);
  }
  return true;
}

bool pg_tune_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  tuner t = {.arena = arena, .timed = {arena, NULL}};
  if (!pg_begin_report(arena, flags, PG_FOR_KERNELS, &t.m.report, error)) return false;
  const bool tuned = check_output(arena, flags, &t.m.report.request, error) &&
                     check_preferences(t.m.report.request.pools, error) &&
                     pg_begin_measuring(arena, &t.m, error) && tune_all(&t, error);
  pg_end_measuring(&t.m);
  const char *report = pg_end_report(&t.m.report);
  if (!tuned) return false;
  const pg_output outputs[] = {{flags->value[PG_FLAG_OUTPUT], pg_tuning_text(arena, &t.tuning)},
                               {NULL, report}};
  return pg_write_outputs(arena, outputs, PG_COUNT(outputs), error);
}
