/* For random pools and limits: each plan gives the pool's results, and the target runs its stages
 * and each nearest pool as they are. */
#include "cli/checks.h"
#include "kernels/property.h"
#include "kernels/random_pool.h"
#include "plans/plan.h"
#include "plans/random_limits.h"
#include "plans/run_plan.h"

#include <string.h>

TestSuite(random_rewrites, .init = enter_scratch_folder);

enum { TARGETS = 40, POOLS = 50, OTHER_SHAPES = 6 };

typedef struct {
  const char *passes;
  size_t plans, nearest, reassociating;
} tally;

static const cJSON *check_list(const char *target) {
  const outcome checked = poolgen(format("check --json --target %s --pools list", target));
  cr_assert_neq(checked.status, EXIT_BAD_INPUT, "%s", describe(checked));
  const cJSON *pools = cJSON_GetObjectItem(cJSON_Parse(checked.out), "pools");
  cr_assert_not_null(pools, "%s", describe(checked));
  return pools;
}

/* A plan in one piece stands behind the pool's own entry, so it must refuse the same shapes. */
static void try_other_shapes(rng *source, pool_case spec, const cJSON *report) {
  const cJSON *steps = cJSON_GetObjectItem(report, "plan");
  const bool has_conditions = cJSON_GetArraySize(cJSON_GetObjectItem(report, "conditions"));
  for (int i = 0; i < OTHER_SHAPES; i++) {
    ref_shape result;
    spec.shape = random_small_shape(source, &spec);
    if (is_open(&spec, 'c')) spec.shape.c = 1;
    if (ref_output_shape(&spec.pool, spec.shape, &result)) {
      expect_plan_to_give_the_pool(&spec, report);
    } else if (cJSON_GetArraySize(steps) == 1 && !has_conditions) {
      const pool_case stage = reported_pool(steps->child);
      cr_expect_not(ref_output_shape(&stage.pool, spec.shape, &result), "%s",
                    cJSON_PrintUnformatted(report));
    }
  }
}

/* Lists each distinct pool in `object`'s plan and nearest, without its name. */
static void list_pools_in(FILE *list, const cJSON *object, const char **previous) {
  const char *flags = cJSON_GetStringValue(cJSON_GetObjectItem(object, "flags"));
  if (!flags || strcmp(flags, *previous) == 0) return;
  fprintf(list, "%.*s\n", (int)(strstr(flags, " --name") - flags), flags);
  *previous = flags;
}

static void expect_native_pieces(const char *target, const cJSON *reports) {
  FILE *list = open_file("list", "w");
  const char *previous = "";
  const cJSON *report = NULL, *step = NULL;
  cJSON_ArrayForEach(report, reports) {
    cJSON_ArrayForEach(step, cJSON_GetObjectItem(report, "plan"))
        list_pools_in(list, step, &previous);
    list_pools_in(list, cJSON_GetObjectItem(report, "nearest"), &previous);
  }
  close_file(list);
  if (!*previous) return;
  const cJSON *pieces = check_list(target);
  cJSON_ArrayForEach(report, pieces) {
    cr_expect_str_eq(string_of(report, "verdict"), "native", "on %s: %s", target,
                     string_of(report, "flags"));
  }
}

static void count_in(tally *seen, const cJSON *report) {
  const cJSON *pass = NULL;
  seen->plans++;
  seen->reassociating += strcmp(string_of(report, "exactness"), "reassociating") == 0;
  cJSON_ArrayForEach(pass, cJSON_GetObjectItem(report, "passes")) {
    const char *word = format(" %s ", pass->valuestring);
    if (!contains(seen->passes, word)) seen->passes = format("%s%s", seen->passes, word);
  }
}

static void try_target(rng *source, const char *target, size_t count, tally *seen) {
  pool_case *specs = resized(NULL, count, sizeof *specs);
  FILE *list = open_file("list", "w");
  for (size_t i = 0; i < count; i++) {
    specs[i] = random_awkward_case(source);
    if (one_in(source, 10)) pad_rows_at_random(source, &specs[i]);
    if (one_in(source, 4)) open_at_random(source, &specs[i]);
    fprintf(list, "%s\n", pool_case_flags(&specs[i]));
  }
  close_file(list);
  const cJSON *reports = check_list(target), *report = NULL;
  cr_assert_eq((size_t)cJSON_GetArraySize(reports), count);
  const pool_case *spec = specs;
  cJSON_ArrayForEach(report, reports) {
    seen->nearest += cJSON_IsObject(cJSON_GetObjectItem(report, "nearest")) != 0;
    if (strcmp(string_of(report, "verdict"), "rewrite") == 0) {
      count_in(seen, report);
      expect_plan_to_give_the_pool(spec, report);
      if (*spec->open) try_other_shapes(source, *spec, report);
    }
    spec++;
  }
  expect_native_pieces(target, reports);
}

Test(random_rewrites, on_random_limits) {
  static const char passes[] =
      "1d-to-2d divisor-to-valid divisor-to-padded divisor-to-kernel same-to-pads pads-to-same "
      "ceil-to-pads pads-to-ceil drop-idle-pads global-to-window window-to-global "
      "adaptive-to-window window-to-adaptive idle-stride idle-dilation pad-stage chain slice";
  rng source = property_source();
  tally seen = {.passes = ""};
  const size_t targets = property_count(TARGETS);
  for (size_t i = 0; i < targets; i++) try_target(&source, random_target(&source), POOLS, &seen);
  cr_log_info("%zu plans, %zu nearest pools", seen.plans, seen.nearest);
  if (targets < TARGETS) return;
  const words wanted = split(passes, " ");
  for (size_t i = 0; i < wanted.count; i++)
    expect_text(seen.passes, format(" %s ", wanted.items[i]));
  cr_expect(seen.nearest && seen.reassociating);
}

Test(random_rewrites, on_the_built_in_accelerators) {
  static const char *const targets[] = {"lattice", "nnapi", "timvx", "ethos-u55"};
  rng source = property_source();
  for (size_t i = 0; i < COUNT(targets); i++) {
    tally seen = {.passes = ""};
    try_target(&source, targets[i], property_count(TARGETS) * 10, &seen);
    cr_expect(seen.plans + seen.nearest, "%s gave nothing to compare", targets[i]);
  }
}
