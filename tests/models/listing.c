#include "models/listing.h"

#include <string.h>

const char *poolgen_allowing_notes(const char *arguments) {
  const outcome result = poolgen(arguments);
  cr_assert_eq(result.status, EXIT_DONE, "%s", describe(result));
  return result.out;
}

const cJSON *layers_json(const char *arguments) {
  const char *text = poolgen_allowing_notes(format("layers %s --json", arguments));
  const cJSON *document = cJSON_Parse(text);
  cr_assert_not_null(document, "not JSON: %s", text);
  return document;
}

const char *text_at(const cJSON *object, const char *key) {
  const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
  cr_assert_not_null(text, "no text \"%s\"", key);
  return text;
}

static const char *nameless(const cJSON *pool) {
  const char *flags = text_at(pool, "flags");
  return format("%.*s", (int)(strstr(flags, " --name ") - flags), flags);
}

const char *listed(const char *arguments) {
  const cJSON *document = layers_json(arguments), *item;
  const char *lines = "";
  cJSON_ArrayForEach(item, cJSON_GetObjectItem(document, "pools")) {
    lines = format("%s%s\n", lines, nameless(item));
  }
  cJSON_ArrayForEach(item, cJSON_GetObjectItem(document, "left_out")) {
    lines = format("%s%s: %s\n", lines, text_at(item, "place"), text_at(item, "why"));
  }
  return lines;
}

void adopt_model(batch *group, const char *arguments) {
  const char *named = format("%s --name m%zu_", arguments, group->count);
  const char *file = format("model%zu.c", group->count);
  poolgen_allowing_notes(format("--target %s -o %s --model %s", group->tools->target, file, named));
  const cJSON *pool;
  cJSON_ArrayForEach(pool, cJSON_GetObjectItem(layers_json(named), "pools")) {
    batch_adopt(group, file, text_at(pool, "name"), pool_case_parse(nameless(pool)));
  }
}
