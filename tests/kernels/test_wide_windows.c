/* Wide windows are right, get vector code, and take few more operations than narrow ones. */
#include "harness/batch.h"
#include "harness/candidates.h"
#include "harness/pick.h"
#include "harness/property.h"
#include "harness/random_flags.h"
#include "harness/random_pool.h"
#include "support/files.h"
#include "support/give_up.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <string.h>

TestSuite(wide_windows, .init = enter_scratch_folder);

enum { MOST_DRAWS = 100000, MOST_WORK = 3000000, PATIENCE = 6 };

static ref_window window_of(rng *source, int64_t least, int64_t most) {
  ref_window window = {random_between(source, least, most), PICK(source, 1, 1, 1, 1, 2, 3, 4),
                       PICK(source, 1, 1, 1, 1, 1, 2, 3), 0, 0};
  if (one_in(source, 4)) return window;
  window.pad_before = random_between(source, 0, extent(window) - 1);
  window.pad_after = random_between(source, 0, extent(window) - 1);
  return window;
}

typedef struct {
  int64_t least_rows, most_rows, least_columns, most_columns; /* Of a window. */
  int64_t height, width;                                      /* The most outputs. */
  const char *variant; /* For a 3-D window that is deep, and keeps its depth if this is "apart". */
} proportions;

static ref_shape shape_for(rng *source, const ref_pool *pool, proportions kind) {
  ref_shape shape = {.n = one_in(source, 6) ? 2 : 1, .h = 1};
  shape.c = (size_t)(pool->layout == REF_NHWC ? PICK(source, 2, 3, 3, 4, 7, 17, 33, 70)
                                              : PICK(source, 1, 1, 2));
  shape.w = random_length(source, pool, pool->x, random_between(source, 1, kind.width));
  if (pool->rank != REF_1D)
    shape.h = random_length(source, pool, pool->y, random_between(source, 1, kind.height));
  const int64_t layers = kind.variant ? random_between(source, 1, 25) : PICK(source, 1, 3);
  if (pool->rank == REF_3D) shape.d = random_length(source, pool, pool->z, layers);
  return shape;
}

static bool is_affordable(const ref_pool *pool, ref_shape shape, size_t work) {
  ref_shape result;
  return ref_output_shape(pool, shape, &result) && reference_work(pool, shape) <= work;
}

/* Square; tall, for blocks of several bands; long, for several strips; longer than a line; deep. */
static const proportions kinds[] = {{3, 16, 7, 24, 40, 70, NULL},
                                    {30, 140, 1, 4, 170, 70, NULL},
                                    {1, 9, 7, 40, 12, 3000, NULL},
                                    {1, 2, 100, 600, 2, 600, NULL},
                                    {1, 1, 3000, 12000, 1, 60, NULL}};
static const proportions deep_kinds[] = {{1, 8, 7, 9, 6, 24, "apart"}, {2, 8, 7, 9, 40, 24, ""}};

/* Returns whether the pool can have the deep window of its kind. */
static bool deepen(rng *source, ref_pool *pool, proportions kind) {
  pool->z = window_of(source, 9, 14);
  pool->z.dilation = 1;
  if (*kind.variant) pool->z.stride = 1;
  pool->z.pad_before = random_between(source, 0, pool->z.size - 1);
  pool->z.pad_after = *kind.variant ? pool->z.size - 1 - pool->z.pad_before : pool->z.pad_after / 3;
  const bool sums_integers = pool->op == REF_AVG && !ref_is_float(pool->dtype);
  return pool->rank == REF_3D && pool->op != REF_L2 && sums_integers != (*kind.variant != 0);
}

static pool_case wide_case(rng *source, proportions kind, size_t work) {
  for (int i = 0; i < MOST_DRAWS; i++) {
    pool_case spec = random_mixed_flags(source);
    ref_pool *pool = &spec.pool;
    if (pool->global || pool->adaptive || pool->indices || spec.like == LIKE_PYTORCH) continue;
    if (pool->rank == REF_1D && kind.least_rows > 1) continue;
    if (pool->rank != REF_1D) pool->y = window_of(source, kind.least_rows, kind.most_rows);
    pool->x = window_of(source, kind.least_columns, kind.most_columns);
    if (kind.variant && !deepen(source, pool, kind)) continue;
    spec.shape = shape_for(source, pool, kind);
    if (!is_affordable(pool, spec.shape, work) || !property_wants(&spec)) continue;
    if (pool->layout == REF_NHWC && one_in(source, 6)) {
      spread_pixels_at_random(source, &spec);
    } else if (one_in(source, 8)) {
      pad_rows_at_random(source, &spec);
    }
    if (one_in(source, 3)) open_at_random(source, &spec);
    return spec;
  }
  give_up("no wide pool is valid");
}

/* A vector's name has its lanes, as in f32x8 or f32xn, or its registers, as in f32m4. */
static bool is_vector_code(const char *candidate) {
  return strpbrk(strrchr(candidate, '_'), "xm") != NULL;
}

static const char *some_band_scan(rng *source, words candidates, proportions kind) {
  const size_t start = random_bits(source);
  for (size_t i = 0; i < candidates.count; i++) {
    const char *name = candidates.items[(start + i) % candidates.count];
    if (kind.variant && !contains(name, kind.variant)) continue;
    if (contains(name, "band_scan") && (is_vector_code(name) || i == 0)) return name;
  }
  return NULL;
}

static void try_other_shapes(rng *source, kernel *subject, proportions kind, size_t work) {
  const pool_case *spec = &subject->spec;
  for (int i = 0; *spec->open && i < 8; i++) {
    ref_shape shape = spec->shape, drawn = shape_for(source, &spec->pool, kind);
    for (const char *letter = spec->open; *letter; letter++)
      *dimension(&shape, *letter) = *dimension(&drawn, *letter);
    if (i % 4 == 0) shape = random_small_shape(source, spec);
    if (reference_work(&spec->pool, shape) <= work / 2)
      kernel_try(subject, shape, PATTERN_RANDOM, random_bits(source));
  }
}

static void check_band_scans(const toolchain *tools, size_t usual_count, bool are_deep) {
  static const pattern rare[] = {PATTERN_SPECIAL, PATTERN_TIES, PATTERN_HIGHEST, PATTERN_NEGATIVE,
                                 PATTERN_LEVEL};
  const size_t work = tools->emulator ? MOST_WORK / 8 : MOST_WORK;
  const size_t wanted = property_count(usual_count);
  batch group = batch_start(tools);
  rng source = property_source();
  for (size_t i = 0; group.count < wanted && i < PATIENCE * wanted; i++) {
    const proportions kind = are_deep ? deep_kinds[i % COUNT(deep_kinds)] : kinds[i % COUNT(kinds)];
    const pool_case spec = wide_case(&source, kind, work);
    const char *candidate = some_band_scan(&source, candidates_for(tools, &spec), kind);
    kernel *subject = candidate ? batch_generate_forced(&group, spec, "", candidate) : NULL;
    if (!subject) continue;
    const pattern other = rare[random_bits(&source) % COUNT(rare)];
    kernel_try(subject, spec.shape, PATTERN_RANDOM, random_bits(&source));
    kernel_try(subject, spec.shape, PATTERN_SPIKES, random_bits(&source));
    if (pattern_suits(other, spec.pool.dtype))
      kernel_try(subject, spec.shape, other, random_bits(&source));
    try_other_shapes(&source, subject, kind, work);
  }
  cr_expect_eq(group.count, wanted, "only %zu of %zu pools had a band scan", group.count, wanted);
  batch_verify(&group);
}

#define ON(name, count)                                                                            \
  Test(wide_windows, name) { check_band_scans(&toolchain_##name, count, false); }
ON(avx2, 15)
ON(avx2_sanitized, 5)
ON(avx2_optimised, 2)
ON(avx512, 2)
ON(avx512vbmi, 2)
ON(neon, 2)
ON(neon_v7, 2)
ON(hvx, 2)
ON(sve, 3)
ON(rvv, 3)
ON(wasm, 2)
ON(cortex_m4, 2)
ON(cortex_m55, 5)

#define DEEP_ON(name, count)                                                                       \
  Test(wide_windows, deep_on_##name) { check_band_scans(&toolchain_##name, count, true); }
DEEP_ON(avx2, 10)
DEEP_ON(avx2_sanitized, 2)
DEEP_ON(sve, 2)
DEEP_ON(cortex_m55, 2)

/* --- What is chosen --- */

static const cJSON *field(const cJSON *object, const char *key) {
  return cJSON_GetObjectItem(object, key);
}

/* The kernel that is chosen for each pool of a list, with the pool's flags and the estimate of its
 * best vector code. */
static cJSON *choices(const char *target, const char *list) {
  write_file("wide.pools", list);
  const cJSON *report =
      cJSON_Parse(poolgen_output(format("explain --json --target %s --pools wide.pools", target)));
  cJSON *chosen = cJSON_CreateArray();
  for (const cJSON *pool = field(report, "pools")->child; pool; pool = pool->next) {
    cJSON *candidate = field(pool, "candidates")->child;
    while (!cJSON_IsTrue(field(candidate, "chosen"))) candidate = candidate->next;
    cJSON_AddStringToObject(candidate, "flags", field(pool, "flags")->valuestring);
    const cJSON *vector = field(pool, "candidates")->child;
    while (vector && !is_vector_code(field(vector, "name")->valuestring)) vector = vector->next;
    const double cycles = cJSON_GetNumberValue(field(vector, "estimated_cycles"));
    cJSON_AddNumberToObject(candidate, "vector_cycles", cycles);
    cJSON_AddItemReferenceToArray(chosen, candidate);
  }
  return chosen;
}

static const char *const types[] = {"--dtype i8", "--op avg --dtype i8", "--dtype f32",
                                    "--op avg --dtype f32"};

/* Takes the first `columns` windows. Scalar code may win where vector code is estimated at less
 * than `margin` times its cycles. */
static void check_grid(const char *target, size_t columns, double margin) {
  static const char *const windows[] = {"9", "15", "21", "1x31", "31", "63", "1x129", "129x3"};
  static const char *const shapes[] = {"1x4x160x160", "1x160x160x3 --layout nhwc",
                                       "1x160x160x32 --layout nhwc"};
  const char *list = "";
  rng source = property_source();
  for (size_t i = 0; i < columns * COUNT(shapes) * COUNT(types); i++) {
    const char *window = windows[i % columns], *shape = shapes[i / columns % COUNT(shapes)];
    const char *const steps[] = {"--s 1 --pad same", "--s 1", "--s 2 --pad same", ""};
    const size_t step = random_bits(&source) % COUNT(steps);
    list = format("%s%s --k %s %s --shape %s\n", list, types[i / columns / COUNT(shapes)], window,
                  steps[step], shape);
  }
  for (const cJSON *choice = choices(target, list)->child; choice; choice = choice->next) {
    const char *name = field(choice, "name")->valuestring;
    const double limit = margin * field(choice, "estimated_cycles")->valuedouble;
    cr_expect(is_vector_code(name) || field(choice, "vector_cycles")->valuedouble < limit,
              "%s gets %s", field(choice, "flags")->valuestring, name);
  }
}

Test(wide_windows, are_vector_code_on_avx2) { check_grid("avx2", 8, 1); }
Test(wide_windows, are_vector_code_on_cortex_m55) { check_grid("cortex-m55", 4, 1.25); }

static double operations(const cJSON *choice) {
  return field(choice, "loads")->valuedouble + field(choice, "operations")->valuedouble;
}

/* From 15 taps to 101, the logarithm grows by 1.7 and the window by 6.7; in 3-D, from 9 to 61. */
Test(wide_windows, take_few_more_operations_than_narrow_ones) {
  static const char *const targets[] = {"avx2", "sve", "rvv"};
  static const char *const windows[][2] = {{"15 --kernel band_scan", "101"},
                                           {"9 --kernel band_scan", "61"}};
  static const char *const shapes[] = {"1x2x9000", "1x9000x32 --layout nhwc", "1x1x600x600",
                                       "1x600x600x3 --layout nhwc", "1x1x300x300x300"};
  const char *list = "";
  for (size_t i = 0; i < 2 * COUNT(shapes) * COUNT(types); i++) {
    const size_t shape = i / 2 / COUNT(types), is_deep = shape + 1 == COUNT(shapes);
    list = format("%s%s --k %s --s 1 --pad same --shape %s\n", list, types[i / 2 % COUNT(types)],
                  windows[is_deep][i % 2], shapes[shape]);
  }
  for (size_t i = 0; i < COUNT(targets); i++) {
    for (const cJSON *narrow = choices(targets[i], list)->child; narrow;
         narrow = narrow->next->next) {
      const double growth = operations(narrow->next) / operations(narrow);
      cr_expect_lt(growth, 4, "%s takes %.1f times as many on %s",
                   field(narrow->next, "flags")->valuestring, growth, targets[i]);
    }
  }
}
