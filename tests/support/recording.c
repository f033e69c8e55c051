#include "support/recording.h"

#include "support/files.h"
#include "support/json.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* JSON has no NaN or infinity, so they are strings. */
static double number(const cJSON *item) {
  return cJSON_IsString(item) ? strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
}

static const void *tensor(const cJSON *array, ref_dtype dtype, ref_shape shape) {
  cr_assert_eq((size_t)cJSON_GetArraySize(array), ref_element_count(shape));
  void *values = resized(NULL, ref_element_count(shape), ref_element_size(dtype));
  size_t count = 0;
  for (const cJSON *item = array->child; item; item = item->next) {
    ref_store(dtype, values, count++, number(item));
  }
  return values;
}

static const int64_t *indices(const cJSON *array, ref_shape shape) {
  cr_assert_eq((size_t)cJSON_GetArraySize(array), ref_element_count(shape));
  int64_t *values = resized(NULL, ref_element_count(shape), sizeof *values);
  size_t count = 0;
  for (const cJSON *item = array->child; item; item = item->next) values[count++] = item->valueint;
  return values;
}

static const char *flags_with_shape(const cJSON *object, const char *shape_key) {
  const char *flags = format("%s --shape ", string_of(object, "flags"));
  for (const cJSON *size = member(object, shape_key)->child; size; size = size->next) {
    flags = format("%s%d%s", flags, size->valueint, size->next ? "x" : "");
  }
  return flags;
}

static recording parse_recording(const char *line) {
  cJSON *object = cJSON_Parse(line);
  cr_assert_not_null(object, "not JSON: %.80s", line);
  recording result = {.name = format("%s", string_of(object, "name"))};
  result.spec = pool_case_parse(flags_with_shape(object, "shape"));
  const ref_pool *pool = &result.spec.pool;
  result.output_shape = pool_case_parse(flags_with_shape(object, "out_shape")).shape;
  result.input = tensor(member(object, "input"), pool->dtype, result.spec.shape);
  result.output = tensor(member(object, "output"), pool->dtype, result.output_shape);
  if (pool->indices) result.indices = indices(member(object, "indices"), result.output_shape);
  result.tolerance = number_of(object, "tolerance");
  cJSON_Delete(object);
  return result;
}

words recording_files(void) {
  const words paths = matching_paths("tests/vectors/*.jsonl");
  cr_assert_gt(paths.count, 0, "there are no recordings");
  return paths;
}

recordings load_recordings(const char *path) {
  const words lines = split(read_file(path), "\n");
  cr_assert_gt(lines.count, 0, "%s is empty", path);
  const recordings all = {resized(NULL, lines.count, sizeof(recording)), lines.count};
  for (size_t i = 0; i < lines.count; i++) all.items[i] = parse_recording(lines.items[i]);
  return all;
}
