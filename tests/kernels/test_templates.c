/* Each template is right wherever it applies, not only where it is the cheapest. */
#include "kernels/batch.h"
#include "kernels/candidates.h"
#include "kernels/property.h"
#include "kernels/random_pool.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>

enum { POOLS_PER_TEMPLATE = 8, ATTEMPTS_PER_POOL = 50, FEW_ATTEMPTS = 12 };

static size_t occurrences(words list, const char *word) {
  size_t count = 0;
  for (size_t i = 0; i < list.count; i++) count += strcmp(list.items[i], word) == 0;
  return count;
}

/* Spreads the pools over a template's variants and vectors. NULL if the template is absent. */
static const char *least_tried(rng *source, words candidates, const char *template, words tried) {
  const char *best = NULL;
  const size_t start = random_bits(source);
  for (size_t i = 0; i < candidates.count; i++) {
    const char *name = candidates.items[(start + i) % candidates.count];
    if (!contains(name, format("_%s_", template))) continue;
    if (!best || occurrences(tried, name) < occurrences(tried, best)) best = name;
  }
  return best;
}

/* How far a row has come with one template. */
typedef struct {
  const char *name;
  bool is_required;
  size_t wanted, made;
  words tried;
} progress;

static void add_forced(batch *group, rng *source, pool_case spec, words candidates,
                       progress *template) {
  const char *candidate = least_tried(source, candidates, template->name, template->tried);
  if (!candidate) return;
  words_add(&template->tried, candidate);
  const char *mode = one_in(source, 4) ? "--unroll window" : "";
  kernel *subject = batch_generate_forced(group, spec, mode, candidate);
  if (!subject) return;
  kernel_try_variety(subject, source);
  template->made++;
}

/* One that is not required may never apply, and would use up every attempt. */
static bool needs_more(const progress *template, size_t attempts) {
  const bool is_short = template->is_required && 3 * template->made < 2 * template->wanted;
  const size_t patience = is_short ? ATTEMPTS_PER_POOL : FEW_ATTEMPTS;
  return template->made < template->wanted && attempts < template->wanted * patience;
}

/* Each pool serves every template that can take it. */
static void add_pools(batch *group, progress *templates, size_t count) {
  rng source = property_source();
  for (size_t attempts = 0;; attempts++) {
    bool is_wanted = false;
    for (size_t i = 0; i < count; i++) is_wanted |= needs_more(&templates[i], attempts);
    if (!is_wanted) return;
    pool_case spec = random_any_case(&source);
    if (one_in(&source, 12)) average_words(&spec);
    if (one_in(&source, 4)) crowd_at_random(&source, &spec);
    if (one_in(&source, spec.pool.global ? 2 : 4)) open_at_random(&source, &spec);
    if (*spec.open && (spec.pool.global || one_in(&source, 3))) widen_at_random(&source, &spec);
    const words candidates = candidates_for(group->tools, &spec);
    for (size_t i = 0; i < count; i++) {
      if (templates[i].made == templates[i].wanted) continue;
      add_forced(group, &source, spec, candidates, &templates[i]);
    }
  }
}

static size_t count_exercised(const batch *group, const char *template) {
  size_t count = 0;
  for (size_t i = 0; i < group->count; i++) {
    const kernel *subject = group->kernels[i];
    count += subject->compared > 0 && contains(read_file(subject->file), format("_%s_", template));
  }
  return count;
}

static bool is_required(const toolchain *tools, const char *template) {
  /* A family of pools may have none for it. */
  if (*property_family()) return false;
  return tools->templates && occurrences(split(tools->templates, " "), template) > 0;
}

static void check_templates(const toolchain *tools) {
  enter_scratch_folder();
  batch group = batch_start(tools);
  const size_t usual = property_count(POOLS_PER_TEMPLATE);
  const size_t thinned = (usual + toolchain_thinning(tools) - 1) / toolchain_thinning(tools);
  const words names = lua_file_names("templates");
  progress *templates = resized(NULL, names.count, sizeof *templates);
  for (size_t i = 0; i < names.count; i++) {
    const bool required = is_required(tools, names.items[i]);
    templates[i] = (progress){names.items[i], required, .wanted = required ? usual : thinned};
  }
  add_pools(&group, templates, names.count);
  batch_verify(&group);
  for (size_t i = 0; i < names.count; i++) {
    if (!templates[i].is_required) continue;
    const size_t exercised = count_exercised(&group, names.items[i]);
    cr_expect_geq(exercised * 2, usual, "%s gave correct results for only %zu of %zu pools",
                  names.items[i], exercised, usual);
  }
}

Test(templates, are_each_required_of_some_row, .init = enter_scratch_folder) {
  const words names = lua_file_names("templates");
  for (size_t i = 0; i < names.count; i++) {
    bool found = false;
#define TOOLCHAIN(name, ...) found |= is_required(&toolchain_##name, names.items[i]);
#include "kernels/toolchains.def"
    cr_expect(found, "no row of toolchains.def lists %s in `templates`", names.items[i]);
  }
}

#define TOOLCHAIN(name, ...)                                                                       \
  Test(forced_templates, name) { check_templates(&toolchain_##name); }
#include "kernels/toolchains.def"
