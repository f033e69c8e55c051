/* poolgen layers MODEL [--json] [-o FILE]: a model's pooling layers, as a pool list. */

#include "base/file.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/model.h"
#include "cli/outputs.h"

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

static void print_json(pg_text *out, const pg_model *model) {
  cJSON *document = pg_json_document();
  cJSON *pools = cJSON_AddArrayToObject(document, "pools");
  pg_add_left_out(document, model);
  pg_json_add_strings(document, "notes", model->notes);
  PG_EACH(layer, model->layers) {
    if (layer->refusal) continue;
    pg_arena scratch = {0};
    cJSON *object = pg_add_layer_json(pools, layer);
    cJSON_AddStringToObject(object, "name", layer->pool.name);
    cJSON_AddStringToObject(object, "flags", pg_pool_flags(&scratch, &layer->pool));
    pg_json_add_strings(object, "notes", layer->notes);
    pg_arena_free(&scratch);
  }
  pg_append(out, pg_json_finish(out->arena, document));
}

bool pg_layers_command(pg_arena *arena, const pg_flags *flags, pg_error *error) {
  const char *operand = flags->operands.count > 1 ? flags->operands.items[1] : NULL;
  const char *path = flags->value[PG_FLAG_MODEL], *output = pg_path_of(flags, PG_FLAG_OUTPUT);
  if (path && operand) return pg_bad_input(error, "unexpected '%s' beside --model", operand);
  if (!path) path = operand;
  if (!path) return pg_bad_input(error, "'poolgen layers' needs a model: an ONNX or TFLite file");
  if (pg_same_file(arena, output, path))
    return pg_bad_input(error, "--output names the model itself, '%s'", path);
  pg_model model;
  if (!pg_read_model(arena, flags, path, true, &model, error)) return false;
  pg_text text = pg_text_new(arena);
  (flags->value[PG_FLAG_JSON] ? print_json : print_list)(&text, &model);
  return pg_write_output(arena, output, text.data, error);
}
