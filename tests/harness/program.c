#include "harness/program.h"

#include "harness/prebuilt.h"
#include "support/files.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Under an emulator the reference takes most of the time. So once a kernel's trials have visited
 * this many elements, the rest of a variety runs only where it is small. */
enum { EMULATED_WORK = 150000, SMALL_WORK = 2000 };

const char *driver_objects(const toolchain *tools) {
  static const char shared[] =
      "tests/reference/elements.c tests/reference/geometry.c tests/reference/quantised.c "
      "tests/reference/reference.c tests/harness/driver/driver.c tests/harness/driver/patterns.c";
  return prebuilt_objects(tools, format("%s %s", shared, toolchain_platform(tools)));
}

/* For example ", shape.h, shape.w". */
static const char *for_open_dimensions(const pool_case *spec, const char *prefix) {
  const char *list = "";
  for (const char *letter = dimension_letters(&spec->pool); *letter; letter++) {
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
  const bool indexed = subject->spec.pool.indices != REF_NO_INDICES;
  const size_t comma = strlen(", ");
  fprintf(file, "static %s (*volatile entry_%s)(const %s *, %s *%s%s) = %s;\n",
          open ? "int" : "void", name, type, type, indexed ? ", int64_t *" : "", parameters, name);
  fprintf(file, "static int (*volatile predicate_%s)(%s) = %s_is_supported;\n", name,
          open ? parameters + comma : "void", name);
  fprintf(file,
          "static int call_%s(const void *in, void *out, int64_t *indices, ref_shape shape) {\n"
          "  (void)indices;\n",
          name);
  if (tools->call_guard) fprintf(file, "  %s\n", tools->call_guard);
  fprintf(file, "  %s entry_%s((const %s *)in, (%s *)out%s%s);\n%s}\n",
          open ? "return" : "(void)shape;", name, type, type, indexed ? ", indices" : "", arguments,
          open ? "" : "  return 0;\n");
  fprintf(file, "static int ask_%s(ref_shape shape) {\n", name);
  fprintf(file, "  (void)shape;\n  return predicate_%s(%s);\n}\n", name,
          open ? arguments + comma : "");
}

/* As a string, which compiles faster than a list and keeps every bit. */
static const char *bytes_literal(const void *bytes, size_t count) {
  enum { ESCAPE_LENGTH = 4 };
  if (!bytes) return "NULL";
  char *text = resized(NULL, count + 1, ESCAPE_LENGTH);
  for (size_t i = 0; i < count; i++) {
    snprintf(text + (i * ESCAPE_LENGTH), ESCAPE_LENGTH + 1, "\\x%02x",
             ((const unsigned char *)bytes)[i]);
  }
  return format("\"%s\"", text);
}

static const char *trial_initialiser(const ref_pool *pool, const trial *attempt, bool may_refuse) {
  const ref_shape shape = attempt->shape;
  ref_shape result = {0};
  ref_output_shape(pool, shape, &result);
  const size_t element = ref_element_size(pool->dtype), outputs = ref_element_count(result);
  return format("{{%zu, %zu, %zu, %zu, %zu}, (pattern)%d, %" PRIu32 "u, {%s, %s, %s}, %g, %d}",
                shape.n, shape.c, shape.h, shape.w, shape.d, attempt->data, attempt->seed,
                bytes_literal(attempt->recorded[REGION_INPUT], ref_element_count(shape) * element),
                bytes_literal(attempt->recorded[REGION_OUTPUT], outputs * element),
                bytes_literal(attempt->recorded[REGION_INDICES], outputs * sizeof(int64_t)),
                attempt->tolerance, may_refuse);
}

/* Returns how many it wrote. */
static size_t write_trials(FILE *file, const toolchain *tools, const kernel *subject) {
  const ref_pool *pool = &subject->spec.pool;
  size_t work = 0, written = 0;
  fprintf(file, "static const trial trials_%s[] = {\n", subject->name);
  for (size_t i = 0; i < subject->trial_count; i++) {
    const trial *attempt = &subject->trials[i];
    const size_t steps = reference_work(pool, attempt->shape);
    const bool is_spared = tools->emulator && subject->has_variety && written > 0 &&
                           steps > SMALL_WORK && work + steps > EMULATED_WORK;
    if (is_spared || !toolchain_can_try(tools, pool, attempt->shape)) continue;
    work += steps;
    written++;
    const bool may_refuse = subject->may_refuse || !toolchain_fits(tools, pool, attempt->shape);
    fprintf(file, "  %s,\n", trial_initialiser(pool, attempt, may_refuse));
  }
  fprintf(file, "  %s};\n", trial_initialiser(pool, &(trial){0}, false)); /* Never empty. */
  return written;
}

static const char *window_initialiser(ref_window window) {
  return format("{%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "}", window.size,
                window.stride, window.dilation, window.pad_before, window.pad_after);
}

static const char *quant_initialiser(ref_quant quant) {
  return format("{%.8ef, %" PRId32 "}", quant.scale, quant.zero_point);
}

static const char *bound_text(double bound) {
  if (isinf(bound)) return bound < 0 ? "-__builtin_inf()" : "__builtin_inf()";
  return format("%.17g", bound);
}

/* Positional, as C++ has no designators before C++20. */
static const char *pool_initialiser(const ref_pool *pool) {
  return format(
      "{(ref_op)%d, (ref_dtype)%d, (ref_layout)%d, (ref_rank)%d, %d, %d, %d, %d, "
      "(ref_padding)%d, %s, %s, %s, %" PRId64 ", (ref_divisor)%d, (ref_l2)%d, (ref_nan)%d, "
      "%s, %s, (ref_rounding)%d, (ref_indices)%d, %s, %s, %zu, %zu, %zu, %zu}",
      pool->op, pool->dtype, pool->layout, pool->rank, pool->global, pool->adaptive, pool->ceil,
      pool->clamp, pool->padding, window_initialiser(pool->z), window_initialiser(pool->y),
      window_initialiser(pool->x), pool->divisor_number, pool->divisor, pool->l2, pool->nan,
      quant_initialiser(pool->quant_in), quant_initialiser(pool->quant_out), pool->rounding,
      pool->indices, bound_text(pool->clamp_low), bound_text(pool->clamp_high), pool->in_pitch,
      pool->out_pitch, pool->in_pixel_pitch, pool->out_pixel_pitch);
}

void write_program(const char *path, const toolchain *tools, kernel *const *kernels, size_t count) {
  FILE *file = open_file(path, "w");
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && strcmp(kernels[i]->file, kernels[i - 1]->file) == 0) continue;
    fprintf(file, "#include \"%s\"\n", kernels[i]->file);
  }
  fprintf(file, "#include \"harness/driver/driver.h\"\n");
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
  fprintf(file,
          "};\nint main(void) {\n  driver_run(driver_kernels, %zu, %zu, %d);\n  return 0;\n}\n",
          count, tools->alignment, toolchain_misrounds_f16_ties(tools));
  close_file(file);
}
