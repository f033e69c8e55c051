#include "kernels/program.h"

#include "kernels/prebuilt.h"
#include "support/files.h"

#include <inttypes.h>
#include <string.h>

/* Under an emulator the reference takes most of the time. So once a kernel's trials have visited
 * this many elements, the rest of a variety runs only where it is small. */
enum { EMULATED_WORK = 150000, SMALL_WORK = 2000 };

const char *driver_objects(const toolchain *tools) {
  return prebuilt_objects(tools, format("tests/reference/reference.c tests/kernels/driver/driver.c "
                                        "tests/kernels/driver/patterns.c %s",
                                        toolchain_platform(tools)));
}

/* For example ", shape.h, shape.w". */
static const char *for_open_dimensions(const pool_case *spec, const char *prefix) {
  const char *list = "";
  for (const char *letter = layout_letters(spec->pool.layout); *letter; letter++) {
    if (is_open(spec, *letter)) list = format("%s, %s%c", list, prefix, *letter);
  }
  return list;
}

/* Calls go through pointers of the documented types, so that any other signature is an error. */
static void write_adapters(FILE *file, const toolchain *tools, const kernel *subject) {
  const char *type = element_type(subject->spec.pool.dtype);
  const char *name = subject->name;
  const bool open = *subject->spec.open != '\0';
  const char *parameters = for_open_dimensions(&subject->spec, "size_t ");
  const char *arguments = for_open_dimensions(&subject->spec, "shape.");
  const size_t comma = strlen(", ");
  fprintf(file, "static %s (*volatile entry_%s)(const %s *, %s *%s) = %s;\n", open ? "int" : "void",
          name, type, type, parameters, name);
  fprintf(file, "static int (*volatile predicate_%s)(%s) = %s_is_supported;\n", name,
          open ? parameters + comma : "void", name);
  fprintf(file, "static int call_%s(const void *in, void *out, ref_shape shape) {\n", name);
  if (tools->call_guard) fprintf(file, "  %s\n", tools->call_guard);
  fprintf(file, "  %s entry_%s((const %s *)in, (%s *)out%s);\n%s}\n",
          open ? "return" : "(void)shape;", name, type, type, arguments,
          open ? "" : "  return 0;\n");
  fprintf(file, "static int ask_%s(ref_shape shape) {\n", name);
  fprintf(file, "  (void)shape;\n  return predicate_%s(%s);\n}\n", name,
          open ? arguments + comma : "");
}

static void write_values(FILE *file, const char *name, const float *values, ref_shape shape) {
  fprintf(file, "static const float %s[] = {", name);
  for (size_t i = 0; i < ref_element_count(shape); i++) fprintf(file, "%.8ef,", values[i]);
  fprintf(file, "};\n");
}

/* Returns the initialisers of the trial's two pointers. */
static const char *write_recording(FILE *file, const kernel *subject, size_t index) {
  const trial *attempt = &subject->trials[index];
  ref_shape result;
  if (!attempt->recorded_input || !ref_output_shape(&subject->spec.pool, attempt->shape, &result)) {
    return "NULL, NULL";
  }
  const char *in = format("input%zu_%s", index, subject->name);
  const char *out = format("output%zu_%s", index, subject->name);
  write_values(file, in, attempt->recorded_input, attempt->shape);
  write_values(file, out, attempt->recorded_output, result);
  return format("%s, %s", in, out);
}

/* Returns how many it wrote. */
static size_t write_trials(FILE *file, const toolchain *tools, const kernel *subject) {
  const ref_pool *pool = &subject->spec.pool;
  const size_t taps = pool->global ? 1 : (size_t)(pool->y.size * pool->x.size);
  size_t work = 0;
  words rows = {0};
  for (size_t i = 0; i < subject->trial_count; i++) {
    const trial *attempt = &subject->trials[i];
    const ref_shape shape = attempt->shape;
    ref_shape result = {0};
    ref_output_shape(pool, shape, &result);
    const size_t steps = ref_element_count(shape) + (ref_element_count(result) * taps);
    const bool is_spared = tools->emulator && subject->has_variety && rows.count > 0 &&
                           steps > SMALL_WORK && work + steps > EMULATED_WORK;
    if (is_spared || !toolchain_can_try(tools, pool, shape)) continue;
    work += steps;
    words_add(&rows, format("  {{%zu, %zu, %zu, %zu}, (pattern)%d, %" PRIu32 "u, %s, %g, %d},\n",
                            shape.n, shape.c, shape.h, shape.w, attempt->data, attempt->seed,
                            write_recording(file, subject, i), attempt->tolerance,
                            subject->may_refuse || !toolchain_fits(tools, pool, shape)));
  }
  fprintf(file, "static const trial trials_%s[] = {\n", subject->name);
  for (size_t i = 0; i < rows.count; i++) fputs(rows.items[i], file);
  fprintf(file, "  {{0, 0, 0, 0}, (pattern)0, 0, NULL, NULL, 0, 0}};\n"); /* Never empty. */
  return rows.count;
}

static const char *window_initialiser(ref_window window) {
  return format("{%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "}", window.size,
                window.stride, window.dilation, window.pad_before, window.pad_after);
}

/* Positional, as C++ has no designators before C++20. */
static const char *pool_initialiser(const ref_pool *pool) {
  return format("{(ref_op)%d, (ref_dtype)%d, (ref_layout)%d, %d, %s, %s, (ref_padding)%d, %d, "
                "(ref_divisor)%d, %" PRId64 ", %d, %.17g, %.17g, %zu, %zu}",
                pool->op, pool->dtype, pool->layout, pool->global, window_initialiser(pool->y),
                window_initialiser(pool->x), pool->padding, pool->ceil, pool->divisor,
                pool->divisor_number, pool->clamp, pool->clamp_low, pool->clamp_high,
                pool->in_pitch, pool->out_pitch);
}

void write_program(const char *path, const toolchain *tools, kernel *const *kernels, size_t count) {
  FILE *file = open_file(path, "w");
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && strcmp(kernels[i]->file, kernels[i - 1]->file) == 0) continue;
    fprintf(file, "#include \"%s\"\n", kernels[i]->file);
  }
  fprintf(file, "#include \"kernels/driver/driver.h\"\n");
  size_t *trial_counts = resized(NULL, count, sizeof *trial_counts);
  for (size_t i = 0; i < count; i++) {
    write_adapters(file, tools, kernels[i]);
    trial_counts[i] = write_trials(file, tools, kernels[i]);
  }
  fprintf(file, "static const driver_kernel driver_kernels[] = {\n");
  for (size_t i = 0; i < count; i++) {
    const kernel *subject = kernels[i];
    fprintf(file, "  {%s, call_%s, ask_%s, %d, trials_%s, %zu},\n",
            pool_initialiser(&subject->spec.pool), subject->name, subject->name,
            *subject->spec.open != '\0', subject->name, trial_counts[i]);
  }
  fprintf(file, "};\nint main(void) {\n  driver_run(driver_kernels, %zu, %zu);\n  return 0;\n}\n",
          count, tools->alignment);
  close_file(file);
}
