#include "plans/plan.h"

#include "support/files.h"
#include "support/process.h"

#include <criterion/criterion.h>
#include <string.h>

static void read_dimensions(const cJSON *stage, const char *key, size_t *numbers) {
  const cJSON *array = cJSON_GetObjectItem(stage, key);
  cr_assert_eq(cJSON_GetArraySize(array), RANK, "no list \"%s\"", key);
  for (int i = 0; i < RANK; i++) numbers[i] = (size_t)cJSON_GetArrayItem(array, i)->valuedouble;
}

plan check_pool(const char *target, const char *flags) {
  const outcome checked = poolgen(format("check --json --target %s %s", target, flags));
  const cJSON *pools = cJSON_GetObjectItem(cJSON_Parse(checked.out), "pools");
  cr_assert_eq(cJSON_GetArraySize(pools), 1, "%s", describe(checked));
  plan found = {.report = pools->child, .verdict = string_of(pools->child, "verdict")};
  const bool runs = strcmp(found.verdict, "unsupported") != 0;
  cr_assert_eq(checked.status, runs ? EXIT_DONE : EXIT_TARGET_CANNOT, "%s", describe(checked));

  const cJSON *stages = cJSON_GetObjectItem(found.report, "plan");
  found.slices = resized(NULL, (size_t)cJSON_GetArraySize(stages) + 1, sizeof(slice));
  const cJSON *stage = NULL;
  cJSON_ArrayForEach(stage, stages) {
    if (strcmp(string_of(stage, "kind"), "slice") != 0) continue;
    slice *piece = &found.slices[found.count++];
    piece->flags = string_of(stage, "flags");
    read_dimensions(stage, "input_offset", piece->input_offset);
    read_dimensions(stage, "input_shape", piece->input_shape);
    read_dimensions(stage, "output_offset", piece->output_offset);
    read_dimensions(stage, "output_shape", piece->output_shape);
  }
  return found;
}

const char *target_that_needs(const char *need) {
  const char *path = format("./unit%zu.lua", matching_paths("unit*.lua").count);
  write_file(path, format("return target { version = 1, name = 'unit', rules = { { id = 'limit', "
                          "need = '%s', why = 'it is so' } } }\n",
                          need));
  return path;
}

const char *target_with_memory(size_t bytes) {
  return target_that_needs(format("input_bytes + output_bytes <= %zu", bytes));
}

void shape_in_order(ref_layout layout, ref_shape shape, size_t *sizes) {
  for (int i = 0; i < RANK; i++) sizes[i] = *dimension(&shape, layout_names[layout][i]);
}
