#include "cli/model.h"

#include <stdio.h>

#include "base/map.h"
#include "base/printable.h"
#include "emit/wrapper.h"

void pg_warn_about_model(const char *path, const pg_model *model) {
  pg_arena arena = {0};
  PG_EACH(note, model->notes)
    (void)fprintf(stderr, "poolgen: note: %s: %s\n", path, pg_printable(&arena, *note));
  pg_map told = {&arena, NULL}; /* One symbolic input gives every layer the same note. */
  PG_EACH(layer, model->layers) {
    if (layer->refusal) {
      (void)fprintf(stderr, "poolgen: warning: %s: left out %s: %s\n", path,
                    pg_layer_text(&arena, layer), pg_printable(&arena, layer->refusal));
      continue;
    }
    PG_EACH(note, layer->notes) {
      if ((*pg_map_at(&told, *note))++) continue;
      (void)fprintf(stderr, "poolgen: note: %s: %s\n", layer->pool.origin,
                    pg_printable(&arena, *note));
    }
  }
  pg_arena_free(&arena);
}

static void add_text(cJSON *object, const char *key, const char *text) {
  pg_arena scratch = {0};
  cJSON_AddStringToObject(object, key, pg_valid_utf8(&scratch, text));
  pg_arena_free(&scratch);
}

cJSON *pg_add_layer_json(cJSON *list, const pg_layer *layer) {
  cJSON *object = pg_json_add_object(list);
  add_text(object, "source", layer->source_name);
  add_text(object, "operator", layer->kind);
  add_text(object, "place", layer->place);
  return object;
}

void pg_add_left_out(cJSON *document, const pg_model *model) {
  cJSON *list = cJSON_AddArrayToObject(document, "left_out");
  PG_EACH(layer, model->layers) {
    if (layer->refusal) add_text(pg_add_layer_json(list, layer), "why", layer->refusal);
  }
}

const char *pg_lack_of_pools(const pg_model *model) {
  PG_EACH(layer, model->layers) {
    if (!layer->refusal) return NULL;
  }
  return model->layers.count ? "all the model's pooling layers are left out"
                             : "the model has no pooling layers";
}

/* An engine does not call a library for what that cannot do, so its stand-in need not either. */
static bool leave_out_unserved(pg_arena *arena, const char *name, pg_model *model,
                               pg_error *error) {
  if (!name) return true;
  const pg_wrapper *wrapper = pg_find_wrapper(arena, name, error);
  if (!wrapper) return false;
  PG_EACH(layer, model->layers) {
    if (layer->refusal || !wrapper->stand_in) continue;
    pg_arena scratch = {0};
    pg_verdict verdict = {0};
    const pg_geometry *geometry = pg_geometry_of(&scratch, &layer->pool, error);
    if (geometry) pg_apply_rules(&scratch, wrapper->stand_in->rules, &geometry->scope, &verdict);
    if (verdict.broken.count) {
      layer->refusal =
          pg_format(arena, "--wrapper %s cannot serve it: %s", name, verdict.broken.items->why);
    }
    pg_arena_free(&scratch);
  }
  return true;
}

bool pg_read_model_pools(pg_arena *arena, const pg_flags *flags, bool may_be_none, pg_model *model,
                         pg_pools *pools, pg_error *error) {
  const char *path = flags->value[PG_FLAG_MODEL];
  if (!pg_load_model(arena, flags, path, model, error) ||
      !leave_out_unserved(arena, flags->value[PG_FLAG_WRAPPER], model, error)) {
    return false;
  }
  pg_warn_about_model(path, model);
  PG_EACH(layer, model->layers) {
    if (!layer->refusal) PG_PUSH(arena, *pools, layer->pool);
  }
  const char *lack = pg_lack_of_pools(model);
  if (lack && !may_be_none) return pg_bad_input(error, "%s: %s", path, lack);
  if (lack) (void)fprintf(stderr, "poolgen: warning: %s: %s\n", path, lack);
  return true;
}
