#include "cli/request.h"

#include <stdio.h>
#include <string.h>

#include "cli/model.h"
#include "cli/tuned.h"
#include "plan/find_target.h"

static bool needs_kernels(const pg_request *request, const pg_pool *pool) {
  return !request->wants_only_verdicts || pg_limits_kernels(pool);
}

static bool any_needs_kernels(const pg_request *request) {
  PG_EACH(pool, request->pools) {
    if (needs_kernels(request, pool)) return true;
  }
  return false;
}

static bool read_targets(pg_arena *arena, const pg_flags *flags, pg_target_use use,
                         pg_request *request, pg_error *error) {
  const char *argument = flags->value[PG_FLAG_TARGET] ? flags->value[PG_FLAG_TARGET] : "native";
  request->target_files = (pg_strings){0};
  return pg_find_targets(arena, argument, use, &request->targets, &request->target_files, error);
}

bool pg_read_request(pg_arena *arena, const pg_flags *flags, bool wants_only_verdicts,
                     pg_request *request, pg_error *error) {
  *request = (pg_request){.snaps = flags->value[PG_FLAG_SNAP] != NULL,
                          .wants_only_verdicts = wants_only_verdicts};
  const pg_target_use use = wants_only_verdicts ? PG_FOR_RULES : PG_FOR_KERNELS;
  return read_targets(arena, flags, use, request, error) &&
         (flags->value[PG_FLAG_MODEL]
              ? pg_read_model_pools(arena, flags, &request->model, &request->pools, error)
              : pg_read_pools(arena, flags, &request->pools, error)) &&
         pg_read_tuning(arena, flags->value[PG_FLAG_TUNING], request, error) &&
         (use == PG_FOR_KERNELS || !any_needs_kernels(request) ||
          read_targets(arena, flags, PG_FOR_KERNELS, request, error));
}

static bool judge(pg_arena *arena, const pg_request *request, const pg_library *library,
                  const pg_pool *pool, pg_outcome *outcome, pg_error *error) {
  if (!needs_kernels(request, pool)) library = NULL;
  if (!pg_judge_as_tuned(arena, library, pool, request->targets, outcome, error)) return false;
  if (!request->snaps || !outcome->nearest) return true;
  const pg_pool *nearest = outcome->nearest->pool;
  (void)fprintf(stderr, "poolgen: warning: %s is snapped (%s): %s\n", pool->name,
                outcome->why_nearest, pg_snapping_note(arena, outcome));
  pg_free_outcome(outcome);
  const bool judged = pg_judge_as_tuned(arena, library, nearest, request->targets, outcome, error);
  outcome->snapped_from = pool;
  return judged;
}

bool pg_judge_each(pg_arena *arena, const pg_request *request, pg_outcome_handler *handle,
                   void *context, pg_error *error) {
  pg_library library;
  const bool has_library = any_needs_kernels(request);
  bool going = !has_library || pg_open_library(arena, &library, error);
  for (size_t i = 0; going && i < request->pools.count; i++) {
    const pg_pool *pool = &request->pools.items[i];
    pg_arena scratch = {0};
    pg_outcome outcome;
    going = (judge(&scratch, request, &library, pool, &outcome, error) &&
             handle(context, &scratch, &outcome, error)) ||
            pg_error_at(error, pool->origin);
    pg_free_outcome(&outcome);
    pg_arena_free(&scratch);
  }
  if (has_library) pg_close_library(&library);
  return going;
}

bool pg_refuse_operand(const char *word, pg_error *error) {
  const bool is_model = strstr(word, ".onnx") || strstr(word, ".tflite");
  return pg_bad_input(error, "unexpected '%s'; %s", word,
                      is_model ? "give a model with --model, or to 'poolgen layers'"
                               : "see 'poolgen --help'");
}

bool pg_refuse_flags(const pg_flags *flags, const char *command, const pg_flag *refused,
                     pg_error *error) {
  for (; *refused != PG_FLAG_COUNT; refused++) {
    if (!flags->value[*refused]) continue;
    return pg_bad_input(error, "--%s does not go with %s", pg_flag_table[*refused].name, command);
  }
  return true;
}
