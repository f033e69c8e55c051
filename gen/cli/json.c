#include "cli/json.h"

#include "base/printable.h"

cJSON *pg_json_document(void) {
  cJSON *document = cJSON_CreateObject();
  cJSON_AddNumberToObject(document, "version", 1);
  return document;
}

/* JSON is UTF-8, but a model's names and a description's words may be any bytes. */
static void mend_strings(cJSON *item) {
  if (cJSON_IsString(item)) {
    pg_arena scratch = {0};
    cJSON_SetValuestring(item, pg_valid_utf8(&scratch, item->valuestring));
    pg_arena_free(&scratch);
  }
  for (cJSON *child = item->child; child; child = child->next) mend_strings(child);
}

const char *pg_json_finish(pg_arena *arena, cJSON *document) {
  mend_strings(document);
  char *printed = cJSON_Print(document);
  const char *text = pg_format(arena, "%s\n", printed);
  cJSON_free(printed);
  cJSON_Delete(document);
  return text;
}

cJSON *pg_json_add_object(cJSON *array) {
  cJSON *object = cJSON_CreateObject();
  cJSON_AddItemToArray(array, object);
  return object;
}

void pg_json_add_strings(cJSON *object, const char *key, pg_strings strings) {
  cJSON *array = cJSON_AddArrayToObject(object, key);
  PG_EACH(string, strings) cJSON_AddItemToArray(array, cJSON_CreateString(*string));
}
