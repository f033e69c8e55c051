/* Shorthands for building JSON. */
#ifndef PG_JSON_H
#define PG_JSON_H

#include <cjson/cJSON.h>

#include "base/text.h"

/* Starts a document, with the version of its format. */
cJSON *pg_json_document(void);

/* Returns the document's text, and deletes the document. */
const char *pg_json_finish(pg_arena *arena, cJSON *document);

cJSON *pg_json_add_object(cJSON *array);
void pg_json_add_strings(cJSON *object, const char *key, pg_strings strings);

#endif
