#include "cli/request.h"

#include "base/file.h"
#include "cli/messages.h"
#include "cli/model.h"
#include "cli/tuned.h"
#include "import/former_names.h"
#include "import/pool_flags.h"
#include "import/pool_list.h"
#include "spec/nan_default.h"

bool pg_needs_kernels(const pg_request *request, const pg_pool *pool) {
  return !request->wants_only_verdicts || pg_limits_kernels(pool);
}

bool pg_any_needs_kernels(const pg_request *request) {
  PG_EACH(pool, request->pools) {
    if (pg_needs_kernels(request, pool)) return true;
  }
  return false;
}

static bool read_targets(pg_arena *arena, const pg_flags *flags, pg_target_use use,
                         pg_request *request, pg_error *error) {
  const char *argument = flags->value[PG_FLAG_TARGET] ? flags->value[PG_FLAG_TARGET] : "native";
  request->target_files = (pg_strings){0};
  return pg_find_targets(arena, argument, use, &request->targets, &request->target_files, error);
}

static bool describes_a_pool(const pg_flags *flags) {
  for (int flag = 0; flag < PG_POOL_FLAG_COUNT; flag++) {
    const bool suits_general =
        flag == PG_FLAG_NAME || flag == PG_FLAG_PARTS || flag == PG_FLAG_MAX_CODE;
    if (flags->value[flag] && !suits_general) return true;
  }
  return false;
}

static bool read_pools(pg_arena *arena, const pg_flags *flags, pg_request *request,
                       pg_error *error) {
  const char *path = flags->value[PG_FLAG_POOLS], *model = flags->value[PG_FLAG_MODEL];
  /* These can have kernels of their own. */
  const bool may_be_none = flags->value[PG_FLAG_GENERAL] || flags->value[PG_FLAG_WRAPPER];
  pg_pools *pools = &request->pools;
  if (model) {
    if (path) return pg_bad_input(error, "give --model or --pools, not both");
    if (!pg_read_model(arena, flags, model, may_be_none, &request->model, error)) return false;
    PG_EACH(layer, request->model.layers) {
      if (!layer->refusal) PG_PUSH(arena, *pools, layer->pool);
    }
    return true;
  }
  if (flags->value[PG_FLAG_INPUT_SHAPE])
    return pg_bad_input(error, "--input-shape goes with --model; a pool has a --shape");
  if (path) {
    const char *text = pg_read_text(arena, path, error);
    if (!text || !pg_parse_pool_list(arena, flags, path, text, pools, error)) return false;
    return pools->count || may_be_none || pg_bad_input(error, "'%s' lists no pools", path);
  }
  if (may_be_none && !describes_a_pool(flags)) return true;
  pg_pool pool;
  if (!pg_pool_from_flags(arena, flags, &pool, error)) return false;
  PG_PUSH(arena, *pools, pool);
  return true;
}

/* A mistake at the end of a long list must not wait for the kernels before it. */
static bool check_shapes(pg_pools pools, pg_error *error) {
  PG_EACH(pool, pools) {
    pg_arena scratch = {0};
    const bool has_result = pg_geometry_of(&scratch, pool, error) != NULL;
    pg_arena_free(&scratch);
    if (!has_result) return pg_error_at(error, pool->origin);
  }
  return true;
}

bool pg_read_request(pg_arena *arena, const pg_flags *flags, pg_target_use use, pg_request *request,
                     pg_error *error) {
  *request = (pg_request){.snaps = flags->value[PG_FLAG_SNAP] != NULL,
                          .wants_only_verdicts = use == PG_FOR_RULES};
  if (!read_targets(arena, flags, use, request, error) ||
      !read_pools(arena, flags, request, error) || !check_shapes(request->pools, error)) {
    return false;
  }
  PG_EACH(pool, request->pools) {
    pg_fit_nan_default(pg_last_target(request->targets), pool);
    if (pool->warning)
      pg_say("warning: %s: %s", pool->origin ? pool->origin : pool->name, pool->warning);
  }
  if (!pg_read_tuning(arena, flags->value[PG_FLAG_TUNING], request, error)) return false;
  pg_inherit_names(arena, request->targets, request->pools);
  return use == PG_FOR_KERNELS || !pg_any_needs_kernels(request) ||
         read_targets(arena, flags, PG_FOR_KERNELS, request, error);
}
