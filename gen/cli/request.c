#include "cli/request.h"

#include "cli/model.h"
#include "cli/tuned.h"
#include "plan/find_target.h"

bool pg_read_request(pg_arena *arena, const pg_flags *flags, pg_request *request, pg_error *error) {
  const char *argument = flags->value[PG_FLAG_TARGET] ? flags->value[PG_FLAG_TARGET] : "native";
  *request = (pg_request){0};
  return pg_find_targets(arena, argument, &request->targets, &request->target_files, error) &&
         (flags->value[PG_FLAG_MODEL] ? pg_read_model_pools
                                      : pg_read_pools)(arena, flags, &request->pools, error) &&
         pg_read_tuning(arena, flags->value[PG_FLAG_TUNING], request, error);
}

bool pg_judge_each(pg_arena *arena, const pg_request *request, pg_outcome_handler *handle,
                   void *context, pg_error *error) {
  pg_library library;
  bool going = pg_open_library(arena, &library, error);
  for (size_t i = 0; going && i < request->pools.count; i++) {
    const pg_pool *pool = &request->pools.items[i];
    pg_arena scratch = {0};
    pg_outcome outcome;
    going = (pg_judge_as_tuned(&scratch, &library, pool, request->targets, &outcome, error) &&
             handle(context, &scratch, &outcome, error)) ||
            pg_error_at(error, pool->origin);
    pg_free_outcome(&outcome);
    pg_arena_free(&scratch);
  }
  pg_close_library(&library);
  return going;
}

bool pg_refuse_flags(const pg_flags *flags, const char *command, const pg_flag *refused,
                     pg_error *error) {
  for (; *refused != PG_FLAG_COUNT; refused++) {
    if (!flags->value[*refused]) continue;
    return pg_bad_input(error, "--%s does not go with %s", pg_flag_table[*refused].name, command);
  }
  return true;
}
