/* The reference and emitted kernels give the results recorded from other frameworks. */
#include "kernels/batch.h"
#include "kernels/driver/compare.h"
#include "kernels/property.h"
#include "support/files.h"
#include "support/skip.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void check_reference(const recording *recorded) {
  const ref_pool *pool = &recorded->spec.pool;
  const ref_shape shape = recorded->spec.shape;
  ref_shape result;
  cr_assert(ref_output_shape(pool, shape, &result), "%s: no result", recorded->name);
  cr_assert_arr_eq(&result, &recorded->output_shape, sizeof result, "%s: shape", recorded->name);
  void *in = resized(NULL, ref_element_count(shape), ref_element_size(pool->dtype));
  void *out = resized(NULL, ref_element_count(result), ref_element_size(pool->dtype));
  for (size_t i = 0; i < ref_element_count(shape); i++) {
    ref_store(pool->dtype, in, i, recorded->input[i]);
  }
  cr_assert(ref_run(pool, shape, in, out));
  for (size_t i = 0; i < ref_element_count(result); i++) {
    const double found = ref_load(pool->dtype, out, i);
    if (value_matches(found, recorded->output[i], recorded->tolerance)) continue;
    cr_assert_fail("%s: out[%zu] is %g, should be %g", recorded->name, i, found,
                   recorded->output[i]);
  }
  free(in);
  free(out);
}

Test(reference, gives_the_core_recordings) {
  const recordings core = load_recordings("core");
  for (size_t i = 0; i < core.count; i++) {
    cr_assert_null(core.items[i].unsupported_flag, "%s", core.items[i].unsupported_flag);
    check_reference(&core.items[i]);
  }
}

/* Recordings that differ only in open dimensions share a kernel. */
static kernel *kernel_for(batch *group, pool_case spec) {
  const char *flags = pool_case_flags(&spec);
  for (size_t i = 0; i < group->count; i++) {
    if (contains(group->kernels[i]->origin, format("%s --name", flags))) return group->kernels[i];
  }
  return batch_generate(group, spec, "");
}

static void add_recording(batch *group, const recording *recorded, const char *open) {
  pool_case spec = recorded->spec;
  spec.open = open;
  kernel *subject = kernel_for(group, spec);
  if (subject) kernel_try_recording(subject, recorded);
}

/* An open shape has several kernels, so a usual run takes one recording in a few. */
static size_t step_for(const toolchain *tools, bool is_open) {
  enum { OPEN_STEP = 3 };
  if (property_is_deep()) return 1;
  const size_t thinning = toolchain_thinning(tools);
  if (is_open) return thinning > OPEN_STEP ? thinning : OPEN_STEP;
  return tools->takes_every_recording ? 1 : thinning;
}

static void check_recordings(const toolchain *tools, const char *open) {
  static const char *const files[] = {"core", "pitfalls"};
  enter_scratch_folder();
  batch group = batch_start(tools);
  const size_t step = step_for(tools, *open);
  for (size_t file = 0; file < COUNT(files); file++) {
    const recordings all = load_recordings(files[file]);
    for (size_t i = toolchain_first_case(tools, step); i < all.count; i += step) {
      if (!all.items[i].unsupported_flag) add_recording(&group, &all.items[i], open);
    }
  }
  batch_verify(&group);
}

#define TOOLCHAIN(name, ...)                                                                       \
  Test(recorded_fixed, name) { check_recordings(&toolchain_##name, ""); }                          \
  Test(recorded_open, name) { check_recordings(&toolchain_##name, ALL_OPEN); }
#include "kernels/toolchains.def"

static void check_pitfall(size_t index) {
  const recording *recorded = &load_recordings("pitfalls").items[index];
  if (recorded->unsupported_flag) {
    skip_test(format("%s is not implemented yet", recorded->unsupported_flag));
  }
  check_reference(recorded);
  enter_scratch_folder();
  batch group = batch_start(&toolchain_native);
  add_recording(&group, recorded, "");
  add_recording(&group, recorded, ALL_OPEN);
  batch_verify(&group);
}

/* The build lists the lines of pitfalls.jsonl. */
#define PITFALL(name, index)                                                                       \
  Test(pitfall, name) { check_pitfall(index); }
#include "pitfalls.def"
#undef PITFALL
