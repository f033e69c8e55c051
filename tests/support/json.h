/* Reading JSON. Each fails the test if what it reads is missing. */
#ifndef JSON_H
#define JSON_H

#include <cjson/cJSON.h>

/* One of the generator's documents, which must have version 1. */
const cJSON *parse_report(const char *text);

const cJSON *member(const cJSON *object, const char *key);
const cJSON *first_of(const cJSON *object, const char *key);
double number_of(const cJSON *object, const char *key);
const char *string_of(const cJSON *object, const char *key);

#endif
