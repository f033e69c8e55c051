#include "support/json.h"

#include <criterion/criterion.h>

const cJSON *parse_report(const char *text) {
  const cJSON *document = cJSON_ParseWithOpts(text, NULL, true);
  cr_assert_not_null(document, "not JSON:\n%.1500s", text);
  cr_expect_eq(number_of(document, "version"), 1);
  return document;
}

const cJSON *member(const cJSON *object, const char *key) {
  const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
  cr_assert_not_null(value, "no \"%s\" in %.1500s", key, cJSON_Print(object));
  return value;
}

const cJSON *first_of(const cJSON *object, const char *key) {
  const cJSON *first = cJSON_GetArrayItem(member(object, key), 0);
  cr_assert_not_null(first, "\"%s\" is empty", key);
  return first;
}

double number_of(const cJSON *object, const char *key) {
  cr_assert(cJSON_IsNumber(member(object, key)), "\"%s\" is not a number", key);
  return member(object, key)->valuedouble;
}

const char *string_of(const cJSON *object, const char *key) {
  cr_assert(cJSON_IsString(member(object, key)), "\"%s\" is not a string", key);
  return member(object, key)->valuestring;
}
