/* poolgen layers MODEL [--json] [-o FILE]: a model's pooling layers, as a pool list. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/model.h"
#include "cli/request.h"

static void print_list(pg_text *out, const pg_model *model) {
  PG_EACH(note, model->notes) pg_appendf(out, "# Note: %s\n", pg_printable(out->arena, *note));
  PG_EACH(layer, model->layers) {
    pg_arena scratch = {0};
    const char *source = pg_layer_text(&scratch, layer);
    if (layer->refusal) {
      pg_appendf(out, "# Left out: %s: %s\n", source, pg_printable(&scratch, layer->refusal));
    } else {
      pg_appendf(out, "# %s\n", source);
      PG_EACH(note, layer->notes) pg_appendf(out, "# Note: %s\n", pg_printable(&scratch, *note));
      pg_appendf(out, "%s\n", pg_pool_flags(&scratch, &layer->pool));
    }
    pg_arena_free(&scratch);
  }
}

static void add_notes(pg_arena *arena, cJSON *object, pg_strings notes) {
  cJSON *list = cJSON_AddArrayToObject(object, "notes");
  PG_EACH(note, notes) cJSON_AddItemToArray(list, cJSON_CreateString(pg_valid_utf8(arena, *note)));
}

static void print_json(pg_text *out, const pg_model *model) {
  cJSON *document = pg_json_document();
  cJSON *pools = cJSON_AddArrayToObject(document, "pools");
  pg_add_left_out(document, model);
  add_notes(out->arena, document, model->notes);
  PG_EACH(layer, model->layers) {
    if (layer->refusal) continue;
    pg_arena scratch = {0};
    cJSON *object = pg_add_layer_json(pools, layer);
    cJSON_AddStringToObject(object, "name", layer->pool.name);
    cJSON_AddStringToObject(object, "flags", pg_pool_flags(&scratch, &layer->pool));
    add_notes(&scratch, object, layer->notes);
    pg_arena_free(&scratch);
  }
  pg_json_finish(out, document);
}

static bool refuse_other_flags(const pg_flags *flags, pg_error *error) {
  for (pg_flag flag = PG_POOL_FLAG_COUNT; flag < PG_FLAG_COUNT; flag++) {
    const bool suits = flag == PG_FLAG_MODEL || flag == PG_FLAG_INPUT_SHAPE ||
                       flag == PG_FLAG_OUTPUT || flag == PG_FLAG_JSON;
    const pg_flag refused[] = {flag, PG_FLAG_COUNT};
    if (!suits && !pg_refuse_flags(flags, "'poolgen layers'", refused, error)) return false;
  }
  return true;
}

bool pg_layers_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  const char *path = flags->value[PG_FLAG_MODEL], *output = flags->value[PG_FLAG_OUTPUT];
  const size_t operands = path ? 1 : 2;
  if (flags->operands.count > operands)
    return pg_bad_input(error, "unexpected '%s'", flags->operands.items[operands]);
  if (flags->operands.count < operands)
    return pg_bad_input(error, "'poolgen layers' needs a model: an ONNX or TFLite file");
  if (!path) path = flags->operands.items[1];
  if (output && strcmp(output, "-") == 0) output = NULL;
  if (pg_same_file(arena, output, path))
    return pg_bad_input(error, "--output names the model itself, '%s'", path);
  pg_model model;
  if (!refuse_other_flags(flags, error) || !pg_load_model(arena, flags, path, &model, error))
    return false;
  pg_warn_about_model(path, &model);
  const char *lack = pg_lack_of_pools(&model);
  if (lack) (void)fprintf(stderr, "poolgen: warning: %s: %s\n", path, lack);
  pg_text text = pg_text_new(arena);
  (flags->value[PG_FLAG_JSON] ? print_json : print_list)(&text, &model);
  return pg_write_outputs(arena, &(pg_output){output, text.data}, 1, error);
}
