#include "onnx/reading.h"

#include "import/onnx/onnx.h"
#include "support/skip.h"

#include <stdlib.h>

static const char *with_notes(const char *text, pg_strings notes) {
  PG_EACH(note, notes) text = format("%snote: %s\n", text, *note);
  return text;
}

const char *layers_with(message model, pg_model_options options) {
  static int saved;
  save_message(format("%d.onnx", ++saved), model);
  pg_arena arena = {0};
  pg_model found = {0};
  pg_error error;
  const bool was_read = pg_read_onnx(&arena, model.bytes, model.size, &options, &found, &error);
  const char *text = was_read ? "" : format("error: %s\n", error.message);
  PG_EACH(layer, found.layers) {
    layer->pool.name = layer->kind;
    text = format("%s%s%s %s\n", text, layer->source_name, layer->refusal ? " refused:" : ":",
                  layer->refusal ? layer->refusal : pg_pool_flags(&arena, &layer->pool));
    text = with_notes(text, layer->notes);
  }
  text = with_notes(text, found.notes);
  pg_arena_free(&arena);
  return text;
}

const char *layers_of(const char *notation) {
  return layers_with(onnx_model(notation), (pg_model_options){0});
}

void expect_examples(const example *examples, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *found = layers_of(examples[i].model);
    cr_expect(contains(found, examples[i].found), "%s\nshould give: %s\nbut gives: %s",
              examples[i].model, examples[i].found, found);
  }
}

words onnx_test_cases(const char *glob) {
  const char *folder = getenv("POOLGEN_ONNX_TESTDATA");
  if (!folder) folder = "/usr/share/libonnx-testdata/data";
  if (!file_exists(folder)) skip_test("it needs libonnx-testdata, or POOLGEN_ONNX_TESTDATA");
  return matching_paths(format("%s/%s", folder, glob));
}
