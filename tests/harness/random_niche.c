#include "harness/random_niche.h"

#include "harness/pick.h"
#include "harness/property.h"
#include "harness/random_flags.h"
#include "harness/random_pool.h"
#include "support/files.h"
#include "support/give_up.h"

#include <string.h>

/* Draws for one pool of a niche, and such pools for one of the family. */
enum { MOST_DRAWS = 100000, MOST_POOLS = 100 };

/* What drawn flags may have. */
enum {
  NCHW = 1U << 0U,
  NHWC = 1U << 1U,
  SLIDING = 1U << 2U,
  GLOBAL = 1U << 3U,
  BINS = 1U << 4U,
  PLANAR = 1U << 5U, /* 2-D. */
  IN_ORDER = 1U << 6U,
  ANY_ORDER = 1U << 7U,
  I16_AVERAGE = 1U << 8U,
  INDEXED = 1U << 9U,
  MAXIMUM = 1U << 10U,
  PLAIN_WINDOW = SLIDING | PLANAR | ANY_ORDER
};

static unsigned traits_of(const ref_pool *pool) {
  const bool averages = pool->op == REF_AVG;
  const bool sums_in_order = averages && (pool->rounding == REF_ORT || pool->rounding == REF_QDQ);
  const unsigned unless_global = pool->adaptive ? BINS : SLIDING;
  return (pool->layout == REF_NHWC ? NHWC : NCHW) | (pool->global ? GLOBAL : unless_global) |
         (pool->rank == REF_2D ? PLANAR : 0) |
         (pool->indices || sums_in_order ? IN_ORDER : ANY_ORDER) | (pool->indices ? INDEXED : 0) |
         (averages && pool->dtype == REF_I16 ? I16_AVERAGE : 0) |
         (pool->op == REF_MAX ? MAXIMUM : 0);
}

static size_t between(rng *source, int64_t low, int64_t high) {
  return (size_t)random_between(source, low, high);
}

/* Of any size from `least` to `most`, and with any pads that leave it a tap. */
static ref_window padded_window(rng *source, int64_t least, int64_t most, int64_t stride) {
  ref_window window = {random_between(source, least, most), stride, one_in(source, 6) ? 2 : 1, 0,
                       0};
  window.pad_before = random_between(source, 0, extent(window) - 1);
  window.pad_after = random_between(source, 0, extent(window) - 1);
  return window;
}

static void give_outputs(rng *source, pool_case *spec, int64_t most_rows, int64_t most_columns) {
  const ref_pool *pool = &spec->pool;
  spec->shape.h = random_length(source, pool, pool->y, random_between(source, 1, most_rows));
  spec->shape.w = random_length(source, pool, pool->x, random_between(source, 1, most_columns));
}

/* Mostly one channel in a pixel, but sometimes a few, of which a vector holds several pixels. */
static void thin_pixels(rng *source, pool_case *spec) {
  if (!one_in(source, 4)) return;
  spec->pool.layout = REF_NHWC;
  spec->shape.c = (size_t)PICK(source, 2, 3, 4);
}

static void small_overlap(rng *source, pool_case *spec) {
  const int64_t most = spec->pool.op == REF_AVG && !ref_is_float(spec->pool.dtype) ? 7 : 3;
  spec->pool.y = padded_window(source, 2, most, PICK(source, 1, 1, 2));
  spec->pool.x = padded_window(source, 2, most, PICK(source, 1, 1, 2));
  spec->shape.c = between(source, 1, 3);
  give_outputs(source, spec, 20, 140);
  thin_pixels(source, spec);
}

static void wide_overlap(rng *source, pool_case *spec) {
  spec->pool.y =
      one_in(source, 4) ? padded_window(source, 7, 8, 2) : padded_window(source, 4, 6, 1);
  spec->pool.x = padded_window(source, 4, 9, 1);
  spec->shape.n = 1;
  spec->shape.c = (size_t)PICK(source, 17, 32, 65, 71);
  give_outputs(source, spec, 40, 30);
}

static void wider_overlap(rng *source, pool_case *spec) {
  wide_overlap(source, spec);
  spec->pool.x = padded_window(source, 7, 12, 1);
  give_outputs(source, spec, 9, 9);
}

static void wide_overlap_in_tiles(rng *source, pool_case *spec) {
  enum { LINE_BYTES = 64 };
  wide_overlap(source, spec);
  const ref_pool *pool = &spec->pool;
  spec->shape.c = (LINE_BYTES / ref_element_size(pool->dtype)) + (size_t)PICK(source, 0, 1, 7);
  spec->shape.h = random_length(source, pool, pool->y, random_between(source, 10, 45));
  spec->shape.w = random_length(source, pool, pool->x, random_between(source, 10, 13));
}

static void crowded_pixels(rng *source, pool_case *spec) {
  enum { PIXEL_BYTES = 1024 };
  spec->pool.y = padded_window(source, 3, 7, PICK(source, 1, 1, 2));
  spec->shape.n = 1;
  spec->shape.c = (PIXEL_BYTES / ref_element_size(spec->pool.dtype)) + (size_t)PICK(source, 0, 5);
  give_outputs(source, spec, 17, 5);
}

static void large_windows(rng *source, pool_case *spec) {
  spec->pool.y = (ref_window){random_between(source, 3, 5), PICK(source, 2, 4), 1, 0, 0};
  spec->pool.x = (ref_window){random_between(source, 4, 9), PICK(source, 3, 4), 1, 0, 0};
  spec->pool.padding = REF_PAD_EXPLICIT;
  spec->pool.ceil = false;
  spec->shape.n = 1;
  spec->shape.c = one_in(source, 2) ? between(source, 256, 300) : between(source, 2040, 4200);
  give_outputs(source, spec, 2, 3);
}

/* Half have so many taps that their sums must carry. */
static void large_planes(rng *source, pool_case *spec) {
  if (one_in(source, 2)) return;
  spec->shape = (ref_shape){1, between(source, 1, 5), between(source, 384, 400), 171, 0};
}

static void many_planes(rng *source, pool_case *spec) { spec->shape.c = between(source, 32, 40); }

static ref_window shape_keeping_window(rng *source) {
  ref_window window = padded_window(source, 1, 7, 1);
  window.pad_after = extent(window) - 1 - window.pad_before;
  return window;
}

static void small_kept_planes(rng *source, pool_case *spec) {
  spec->pool.y = shape_keeping_window(source);
  spec->pool.x = shape_keeping_window(source);
  spec->shape.c = between(source, 1, 20);
  spec->shape.h = between(source, 2, 10);
  spec->shape.w = between(source, 2, 14);
  thin_pixels(source, spec);
}

static void small_undilated_planes(rng *source, pool_case *spec) {
  small_kept_planes(source, spec);
  ref_window *const windows[] = {&spec->pool.y, &spec->pool.x};
  for (size_t i = 0; i < COUNT(windows); i++) {
    const int64_t size = random_between(source, 1, 13),
                  before = random_between(source, 0, size - 1);
    *windows[i] = (ref_window){size, 1, 1, before, size - 1 - before};
  }
}

static ref_window tiling_window(int64_t size) { return (ref_window){size, size, 1, 0, 0}; }

static void powers_of_two(rng *source, pool_case *spec) {
  spec->pool.y = tiling_window(PICK(source, 1, 2, 2, 4));
  spec->pool.x = tiling_window(PICK(source, 2, 2, 4, 8));
  spec->shape.c = between(source, 1, 20);
  spec->shape.h = (size_t)spec->pool.y.size * between(source, 1, 5);
  spec->shape.w = (size_t)spec->pool.x.size << between(source, 0, 4);
  thin_pixels(source, spec);
}

static void short_runs(rng *source, pool_case *spec) {
  const int64_t run = random_between(source, 2, 12);
  const bool is_global = spec->pool.global;
  spec->pool.y = tiling_window(1);
  spec->pool.x = tiling_window(run);
  spec->shape.c = between(source, 1, is_global ? 100 : 10);
  spec->shape.h = is_global ? 1 : between(source, 1, 4);
  spec->shape.w = (size_t)run * (is_global ? 1 : between(source, 1, 9));
}

static void partitioned_planes(rng *source, pool_case *spec) {
  spec->pool.y = tiling_window(PICK(source, 2, 2, 3));
  spec->pool.x = tiling_window(PICK(source, 1, 2, 2, 3, 4));
  spec->shape.c = between(source, 16, 40);
  spec->shape.h = (size_t)spec->pool.y.size * between(source, 1, 9);
  spec->shape.w = (size_t)spec->pool.x.size * (size_t)PICK(source, 2, 3, 6, 7, 12, 14, 28, 40);
}

static void window_rows_in_vectors(rng *source, pool_case *spec) {
  spec->pool.x = padded_window(source, 2, 3, 2);
  spec->shape.c = between(source, 9, 15) / ref_element_size(spec->pool.dtype);
  give_outputs(source, spec, 4, 12);
}

static void short_rows(rng *source, pool_case *spec) {
  spec->shape.c = between(source, 1, 20);
  give_outputs(source, spec, 14, 14);
}

/* Half have windows of whole pairs, which sums of integers widen together. */
static void short_strided_rows(rng *source, pool_case *spec) {
  const bool has_pairs = one_in(source, 2);
  spec->pool.y = padded_window(source, 1, 4, random_between(source, 1, 4));
  spec->pool.x = has_pairs ? (ref_window){PICK(source, 2, 4), PICK(source, 2, 4), 1, 0, 0}
                           : padded_window(source, 1, 4, random_between(source, 2, 4));
  spec->pool.y.dilation = spec->pool.x.dilation = 1;
  spec->shape.c = between(source, 1, 4);
  give_outputs(source, spec, 40, 32 / (int64_t)ref_element_size(spec->pool.dtype));
  if (has_pairs) spec->shape.w += spec->shape.w % 2;
}

/* Half outgrow any buffer. */
static void long_rows(rng *source, pool_case *spec) {
  if (one_in(source, 2)) return;
  spec->shape.n = spec->shape.c = 1;
  spec->shape.w = between(source, 4100, 9000);
}

typedef enum { ANY_PLANE, FIXED_PLANE, OPEN_PLANE } openness;

typedef struct {
  const char *template; /* A family, with the first words of some of its variants. */
  unsigned traits;
  openness plane;
  void (*reshape)(rng *source, pool_case *spec); /* May be NULL, and may spoil the pool. */
} niche;

static const niche niches[] = {
    {"band_scan_channels", NHWC | PLAIN_WINDOW, ANY_PLANE, wider_overlap},
    {"band_scan_pixels", NCHW | SLIDING | ANY_ORDER, ANY_PLANE, long_rows},
    {"band_scan_pixels", NCHW | PLAIN_WINDOW, ANY_PLANE, small_overlap},
    {"channels_direct", NHWC | GLOBAL | PLANAR | ANY_ORDER | I16_AVERAGE, FIXED_PLANE,
     large_planes},
    {"channels_direct", 0, ANY_PLANE, NULL},
    {"channels_direct", NHWC | PLAIN_WINDOW, OPEN_PLANE, small_overlap},
    {"channels_direct", NHWC | BINS, FIXED_PLANE, NULL},
    {"channels_direct_buffered", NHWC | PLAIN_WINDOW, FIXED_PLANE, large_windows},
    {"channels_direct_run", NHWC | GLOBAL | ANY_ORDER, OPEN_PLANE, NULL},
    {"channels_direct_run", NHWC | GLOBAL | ANY_ORDER, FIXED_PLANE, NULL},
    {"channels_tiled", NHWC | SLIDING, FIXED_PLANE, NULL},
    {"channels_tiled", NHWC | PLAIN_WINDOW, FIXED_PLANE, window_rows_in_vectors},
    {"channels_tiled_clamped", NHWC | PLAIN_WINDOW, OPEN_PLANE, NULL},
    {"channels_two_pass_band", NHWC | PLAIN_WINDOW, OPEN_PLANE, wide_overlap_in_tiles},
    {"channels_two_pass_plane", NHWC | PLAIN_WINDOW, FIXED_PLANE, wide_overlap},
    {"channels_two_pass_ring", NHWC | PLAIN_WINDOW, FIXED_PLANE, crowded_pixels},
    {"row_packed_halved", NCHW | PLAIN_WINDOW, FIXED_PLANE, powers_of_two},
    {"row_packed_shifted", NCHW | PLAIN_WINDOW, FIXED_PLANE, small_kept_planes},
    {"row_packed_shifted_clamped", NCHW | PLAIN_WINDOW | MAXIMUM, FIXED_PLANE,
     small_undilated_planes},
    {"row_packed_stacked", NCHW | PLAIN_WINDOW, FIXED_PLANE, short_rows},
    {"row_packed_windows", NCHW | PLANAR | ANY_ORDER, FIXED_PLANE, short_runs},
    {"row_packed_windows_tall", NCHW | PLAIN_WINDOW, FIXED_PLANE, partitioned_planes},
    {"row_tiled_loaded", NCHW | PLAIN_WINDOW, FIXED_PLANE, small_overlap},
    {"row_tiled_ordered", NCHW | IN_ORDER, ANY_PLANE, NULL},
    {"row_tiled_overrun", NCHW | PLAIN_WINDOW, OPEN_PLANE, NULL},
    {"row_tiled_permuted", NCHW | PLAIN_WINDOW, FIXED_PLANE, short_strided_rows},
    {"row_tiled_shuffled", NCHW | ANY_ORDER, FIXED_PLANE, NULL},
    {"row_tiled_strided", NCHW | SLIDING | ANY_ORDER, ANY_PLANE, NULL},
    {"run_reduce_plane", NCHW | GLOBAL | PLANAR | ANY_ORDER | I16_AVERAGE, FIXED_PLANE,
     large_planes},
    {"run_reduce_plane", NCHW | GLOBAL | ANY_ORDER, ANY_PLANE, NULL},
    {"run_reduce_plane", NCHW | GLOBAL | INDEXED, ANY_PLANE, NULL},
    {"run_reduce_plane_long", NCHW | GLOBAL | ANY_ORDER, OPEN_PLANE, many_planes},
    {"run_reduce_window", NCHW | BINS | ANY_ORDER, FIXED_PLANE, NULL},
    {"run_reduce_window", NCHW | BINS | ANY_ORDER, OPEN_PLANE, NULL},
    {"run_reduce_window", NCHW | BINS | INDEXED, ANY_PLANE, NULL},
};

static void open_as(rng *source, openness plane, pool_case *spec) {
  if (plane == OPEN_PLANE) {
    /* Where one length is known, some of a kernel's conditions fold and others do not. */
    const bool is_half_open = one_in(source, 3);
    do open_at_random(source, spec);
    while (is_half_open ? is_open(spec, 'h') == is_open(spec, 'w') : !is_open(spec, 'w'));
  } else if (plane == ANY_PLANE && one_in(source, 4)) {
    open_at_random(source, spec);
  } else if (one_in(source, 5)) {
    spec->open = one_in(source, 2) ? "n" : "nc";
  }
}

static pool_case draw_in(rng *source, const niche *home) {
  for (int i = 0; i < MOST_DRAWS; i++) {
    pool_case spec = random_mixed_flags(source);
    if ((traits_of(&spec.pool) & home->traits) != home->traits) continue;
    if (!give_random_shape(source, &spec)) continue;
    if (home->reshape) home->reshape(source, &spec);
    open_as(source, home->plane, &spec);
    if (has_ordinary_result(&spec)) return spec;
  }
  give_up(format("no valid pool is in a niche of %s", home->template));
}

pool_case random_case_for(rng *source, const char *template, size_t turn) {
  const niche *own[COUNT(niches)];
  size_t count = 0;
  for (size_t i = 0; i < COUNT(niches); i++) {
    if (strcmp(niches[i].template, template) == 0) own[count++] = &niches[i];
  }
  for (int i = 0; count && i < MOST_POOLS; i++) {
    const pool_case spec = draw_in(source, own[turn % count]);
    if (property_wants(&spec)) return spec;
  }
  pool_case spec = random_any_case(source);
  open_as(source, ANY_PLANE, &spec);
  return spec;
}

words template_names(void) {
  static words names;
  if (names.count) return names;
  for (size_t i = 0; i < COUNT(niches); i++) {
    if (!words_have(names, niches[i].template)) words_add(&names, niches[i].template);
  }
  const words families = lua_file_names("templates");
  for (size_t i = 0; i < families.count; i++) {
    bool has_niche = false;
    for (size_t j = 0; j < COUNT(niches); j++)
      has_niche |= starts_with(niches[j].template, families.items[i]);
    if (!has_niche) words_add(&names, families.items[i]);
  }
  return names;
}

const char *template_of(const char *candidate) {
  const words names = template_names();
  const char *longest = "";
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i], *found = strstr(candidate, name);
    if (found && found[strlen(name)] == '_' && strlen(name) > strlen(longest)) longest = name;
  }
  return longest;
}
