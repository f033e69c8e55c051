/* Each template is right wherever it applies, not only where it is the cheapest. */
#include "harness/batch.h"
#include "harness/candidates.h"
#include "harness/property.h"
#include "harness/random_niche.h"
#include "harness/random_pool.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <string.h>

/* From its own niches: up to twice as many while those bring new variants. Half as many again come
 * from the niches of others, and try its rules. */
enum { POOLS_PER_TEMPLATE = 5 };

/* Draws that each pool may take, on average. A template that is not required may never apply. */
enum { PATIENCE = 20, LITTLE_PATIENCE = 2 };

/* How far a row has come with one template. */
typedef struct {
  const char *name;
  bool is_required;
  size_t wanted, patience;
  size_t draws, own, foreign;
  bool finds_variants; /* Its last candidate was of a new one. */
  words tried;         /* Each of `traits_of` each candidate. */
} progress;

enum { KIND, VARIANT, VECTOR, TRAITS };

/* A candidate is TARGET_TEMPLATE_VARIANT_VECTOR. The kind of a variant is without its sizes. */
static words traits_of(const char *candidate) {
  const char *vector = strrchr(candidate, '_');
  const char *variant = format("%.*s", (int)(vector - candidate), candidate);
  const char *kind = "kind ";
  for (const char *c = variant; *c; c++) {
    if (!isdigit((unsigned char)*c)) kind = format("%s%c", kind, *c);
  }
  words traits = {0};
  words_add(&traits, kind);
  words_add(&traits, variant);
  words_add(&traits, vector);
  return traits;
}

static size_t occurrences(words list, const char *word) {
  size_t count = 0;
  for (size_t i = 0; i < list.count; i++) count += strcmp(list.items[i], word) == 0;
  return count;
}

/* Spreads the pools over a template's variants and vectors. NULL if the template is absent. */
static const char *least_tried(rng *source, words candidates, const progress *template) {
  const char *best = NULL;
  size_t least = SIZE_MAX;
  const size_t start = random_bits(source);
  for (size_t i = 0; i < candidates.count; i++) {
    const char *name = candidates.items[(start + i) % candidates.count];
    if (strcmp(template_of(name), template->name) != 0) continue;
    const words traits = traits_of(name);
    size_t tries = 0;
    for (size_t j = 0; j < TRAITS; j++)
      tries = (2 * tries) + occurrences(template->tried, traits.items[j]);
    if (tries >= least) continue;
    best = name;
    least = tries;
  }
  return best;
}

/* Kernels change their course with the length that lies along the lanes. */
static void try_each_length(rng *source, kernel *subject) {
  enum { LONGEST = 130, MOST_WORK = 20000 };
  const pool_case *spec = &subject->spec;
  const ref_pool *pool = &spec->pool;
  const char along_lanes = pool->layout == REF_NHWC ? 'c' : 'w';
  for (size_t length = 1; is_open(spec, along_lanes) && length <= LONGEST; length++) {
    ref_shape shape = spec->shape;
    if (is_open(spec, 'n')) shape.n = 1;
    if (is_open(spec, 'c') && length % 5) shape.c = 1 + (length % 3);
    if (is_open(spec, 'h')) shape.h = random_length(source, pool, pool->y, 1 + (int64_t)length % 7);
    if (is_open(spec, 'w')) shape.w = random_length(source, pool, pool->x, 1 + (int64_t)length % 5);
    *dimension(&shape, along_lanes) = length;
    if (reference_work(pool, shape) <= MOST_WORK)
      kernel_try(subject, shape, PATTERN_RANDOM, random_bits(source));
  }
}

/* Returns false if the candidate refuses the pool after all. */
static bool add_forced(batch *group, rng *source, pool_case spec, const char *candidate,
                       progress *template) {
  const words traits = traits_of(candidate);
  template->finds_variants = !words_have(template->tried, traits.items[VARIANT]);
  for (size_t i = 0; i < TRAITS; i++) words_add(&template->tried, traits.items[i]);
  kernel *subject = NULL;
  if (one_in(source, 6)) subject = batch_generate_forced(group, spec, "--unroll window", candidate);
  if (!subject) subject = batch_generate_forced(group, spec, "", candidate);
  if (!subject) return false;
  kernel_try_variety(subject, source);
  if (!group->tools->emulator) try_each_length(source, subject);
  return true;
}

/* Draws a pool for `owner`. Another template takes it now and then, or for a new kind of variant.
 */
static void add_pool(batch *group, rng *source, progress *owner, progress *all, size_t count) {
  pool_case spec = random_case_for(source, owner->name, owner->draws++);
  if (one_in(source, 10)) {
    pad_rows_at_random(source, &spec);
  } else if (spec.pool.layout == REF_NHWC && one_in(source, 8)) {
    spread_pixels_at_random(source, &spec);
  }
  const words candidates = candidates_for(group->tools, &spec);
  for (progress *each = all; each < all + count; each++) {
    const char *candidate = least_tried(source, candidates, each);
    if (!candidate) continue;
    const bool is_due = each == owner || (each->foreign < each->wanted / 2 && one_in(source, 4));
    const bool is_new =
        each->is_required && !words_have(each->tried, traits_of(candidate).items[KIND]);
    if (!(is_due || is_new) || !add_forced(group, source, spec, candidate, each)) continue;
    ++*(each == owner ? &each->own : &each->foreign);
  }
}

static bool needs_more(const progress *template) {
  const size_t rounds = template->is_required && template->finds_variants ? 2 : 1;
  return template->own < rounds * template->wanted &&
         template->draws < (template->own + 1) * template->patience;
}

static void add_pools(batch *group, progress *all, size_t count) {
  rng source = property_source();
  for (bool has_drawn = true; has_drawn;) {
    has_drawn = false;
    for (progress *each = all; each < all + count; each++) {
      if (!needs_more(each)) continue;
      add_pool(group, &source, each, all, count);
      has_drawn = true;
    }
  }
}

static size_t count_exercised(const batch *group, const char *template) {
  size_t count = 0;
  for (size_t i = 0; i < group->count; i++) {
    const kernel *subject = group->kernels[i];
    count += subject->compared > 0 && contains(subject->origin, format("_%s_", template));
  }
  return count;
}

static bool is_required(const toolchain *tools, const char *template) {
  return tools->templates && words_have(split(tools->templates, " "), template);
}

static progress first_progress(const toolchain *tools, const char *template) {
  /* A family of pools may have none for it. */
  const bool required = is_required(tools, template) && !*property_family();
  const size_t step = required ? 1 : toolchain_thinning(tools);
  return (progress){.name = template,
                    .is_required = required,
                    .wanted = (property_count(POOLS_PER_TEMPLATE) + step - 1) / step,
                    .patience = required || property_is_thorough() ? PATIENCE : LITTLE_PATIENCE};
}

static void check_templates(const toolchain *tools) {
  enter_scratch_folder();
  batch group = batch_start(tools);
  const words names = template_names();
  progress *all = resized(NULL, names.count, sizeof *all);
  for (size_t i = 0; i < names.count; i++) all[i] = first_progress(tools, names.items[i]);
  add_pools(&group, all, names.count);
  batch_verify(&group);
  for (const progress *each = all; each < all + names.count; each++) {
    const size_t exercised = count_exercised(&group, each->name);
    cr_expect(!each->is_required || 2 * exercised >= each->wanted,
              "%s ran only %zu of %zu pools; does it need a niche in random_niche.c?", each->name,
              exercised, each->wanted);
  }
}

Test(templates, are_each_required_of_some_row, .init = enter_scratch_folder) {
  const words names = template_names();
  for (size_t i = 0; i < names.count; i++) {
    bool found = false;
#define TOOLCHAIN(name, ...) found |= is_required(&toolchain_##name, names.items[i]);
#include "harness/toolchains.def"
    cr_expect(found, "no row of toolchains.def lists %s in `templates`", names.items[i]);
  }
}

#define TOOLCHAIN(name, ...)                                                                       \
  Test(forced_templates, name) { check_templates(&toolchain_##name); }
#include "harness/toolchains.def"
