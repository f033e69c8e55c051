/* Each template is right wherever it applies, not only where it is the cheapest. */
#include "kernels/batch.h"
#include "kernels/candidates.h"
#include "kernels/property.h"
#include "kernels/random_pool.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <string.h>

enum { POOLS_PER_TEMPLATE = 12, ATTEMPTS_PER_POOL = 50, FEW_ATTEMPTS = 6 };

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

static void add_forced(batch *group, rng *source, const char *template, size_t wanted) {
  const size_t goal = group->count + wanted;
  /* Elsewhere some templates never apply, and would use up every attempt. */
  const size_t attempts =
      wanted * (group->tools->takes_every_template ? ATTEMPTS_PER_POOL : FEW_ATTEMPTS);
  words tried = {0};
  for (size_t i = 0; i < attempts && group->count < goal; i++) {
    pool_case spec = random_case(source);
    if (one_in(source, 4)) spec.open = random_open_dimensions(source);
    const char *candidate =
        least_tried(source, candidates_for(group->tools, &spec), template, tried);
    if (!candidate) continue;
    words_add(&tried, candidate);
    const char *mode = one_in(source, 4) ? "--unroll window" : "";
    kernel *subject = batch_generate_forced(group, spec, mode, candidate);
    if (subject) kernel_try_variety(subject, source);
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

static void check_templates(const toolchain *tools) {
  enter_scratch_folder();
  batch group = batch_start(tools);
  rng source = property_source();
  const size_t thinning = toolchain_thinning(tools);
  const size_t wanted = (property_count(POOLS_PER_TEMPLATE) + thinning - 1) / thinning;
  const words templates = lua_file_names("templates");
  for (size_t i = 0; i < templates.count; i++)
    add_forced(&group, &source, templates.items[i], wanted);
  batch_verify(&group);
  for (size_t i = 0; tools->takes_every_template && i < templates.count; i++) {
    const size_t exercised = count_exercised(&group, templates.items[i]);
    cr_expect_geq(exercised * 2, wanted, "%s gave correct results for only %zu of %zu pools",
                  templates.items[i], exercised, wanted);
  }
}

#define TOOLCHAIN(name, ...)                                                                       \
  Test(forced_templates, name) { check_templates(&toolchain_##name); }
#include "kernels/toolchains.def"
