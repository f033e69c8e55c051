#include "kernels/driver/driver.h"

#include "kernels/driver/compare.h"
#include "kernels/driver/platform.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { AT_END, AT_START, PAST_START, PLACEMENT_COUNT } placement;

static const char *const placement_names[PLACEMENT_COUNT] = {
    "flush with the end", "flush with the start", "least aligned"};
/* They differ, so that an unwritten output cannot be right by luck each time. */
static const unsigned char canaries[PLACEMENT_COUNT] = {0x7b, 0xfe, 0x55};

/* Room in which to see the writes of a kernel that should have refused. */
enum { REFUSED_OUTPUT_BYTES = 1024 };

typedef struct {
  const driver_kernel *kernel;
  unsigned long index; /* Small C libraries cannot print a size_t. */
  size_t alignment;
} job;

typedef struct {
  region memory; /* Only of the two tensors that the kernel is given. */
  unsigned char *data;
  size_t size;
} tensor;

/* A trial's input, and what must come of it. */
typedef struct {
  bool accepted;
  double tolerance;
  tensor input, output;
  size_t input_row, output_row; /* In elements. */
} expectation;

__attribute__((format(printf, 2, 3))) static bool fail(const job *work, const char *reason, ...) {
  va_list arguments;
  va_start(arguments, reason);
  printf("%lu fail ", work->index);
  vprintf(reason, arguments);
  printf("\n");
  va_end(arguments);
  return false;
}

static void announce(const job *work, const trial *attempt, const char *step) {
  const ref_shape shape = attempt->shape;
  printf("%lu try n=%lu c=%lu h=%lu w=%lu, %s data, %s\n", work->index, (unsigned long)shape.n,
         (unsigned long)shape.c, (unsigned long)shape.h, (unsigned long)shape.w,
         attempt->recorded_input ? "recorded" : pattern_name(attempt->data), step);
  fflush(stdout);
}

static tensor allocate(size_t size) {
  unsigned char *data = calloc(size + 1, 1);
  if (!data) {
    fputs("out of memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  return (tensor){.data = data, .size = size};
}

static tensor place(const job *work, region_role role, size_t size, placement where) {
  const size_t alignment =
      work->alignment ? work->alignment : ref_element_size(work->kernel->pool.dtype);
  const region memory = region_create(role, size + alignment, where == AT_END);
  size_t offset = memory.margin_before;
  if (where == PAST_START) offset += alignment;
  if (where == AT_END) offset = (memory.size - memory.margin_after - size) / alignment * alignment;
  memset(memory.start, canaries[where], memory.size);
  const tensor placed = {memory, memory.start + offset, size};
  return placed;
}

static bool holds_only(const unsigned char *begin, const unsigned char *end, unsigned char value) {
  return begin == end ||
         (*begin == value && memcmp(begin, begin + 1, (size_t)(end - begin) - 1) == 0);
}

static bool canaries_live(tensor placed, placement where) {
  const region memory = placed.memory;
  return holds_only(memory.start, placed.data, canaries[where]) &&
         holds_only(placed.data + placed.size, memory.start + memory.size, canaries[where]);
}

static bool check_values(const job *work, const expectation *wanted, tensor out) {
  const ref_dtype dtype = work->kernel->pool.dtype;
  if (memcmp(out.data, wanted->output.data, out.size) == 0) return true;
  for (size_t i = 0; i < out.size / ref_element_size(dtype); i++) {
    const double found = ref_load(dtype, out.data, i);
    const double expected = ref_load(dtype, wanted->output.data, i);
    if (!value_matches(found, expected, wanted->tolerance)) {
      return fail(work, "out[%lu] is %.9g, should be %.9g", (unsigned long)i, found, expected);
    }
  }
  return true;
}

static bool check_effects(const job *work, const expectation *wanted, int status, tensor in,
                          tensor out, placement where) {
  if ((status == 0) != wanted->accepted) {
    return fail(work, "returned %d, against what is_supported says", status);
  }
  if (!canaries_live(out, where)) return fail(work, "wrote outside the output");
  if (!canaries_live(in, where) || memcmp(in.data, wanted->input.data, in.size) != 0) {
    return fail(work, "wrote to the input");
  }
  if (wanted->accepted) return check_values(work, wanted, out);
  return holds_only(out.data, out.data + out.size, canaries[where]) ||
         fail(work, "refused, but wrote to the output");
}

/* Copies a dense tensor, padding its rows with canaries if there is a pitch. */
static tensor spread(const job *work, tensor dense, size_t row, size_t pitch, placement where) {
  const size_t element = ref_element_size(work->kernel->pool.dtype);
  const size_t bytes = pitch ? row * element : dense.size;
  const size_t rows = bytes ? dense.size / bytes : 0;
  const size_t step = pitch ? pitch * element : bytes;
  const tensor padded = allocate(rows * step);
  if (pitch) memset(padded.data, canaries[where], padded.size);
  for (size_t i = 0; i < rows; i++)
    memcpy(padded.data + (i * step), dense.data + (i * bytes), bytes);
  return padded;
}

static bool check_call(const job *work, const trial *attempt, const expectation *dense,
                       placement where) {
  const ref_pool *pool = &work->kernel->pool;
  const size_t in_pitch = dense->accepted ? pool->in_pitch : 0;
  const size_t out_pitch = dense->accepted ? pool->out_pitch : 0;
  const tensor input = spread(work, dense->input, dense->input_row, in_pitch, where);
  const tensor output = spread(work, dense->output, dense->output_row, out_pitch, where);
  const expectation wanted = {dense->accepted, dense->tolerance, input, output, 0, 0};
  const tensor in = place(work, REGION_INPUT, wanted.input.size, where);
  const tensor out = place(work, REGION_OUTPUT, wanted.output.size, where);
  memcpy(in.data, wanted.input.data, in.size);
  region_forbid_writes(in.memory);
  announce(work, attempt, placement_names[where]);
  const int status = work->kernel->call(in.data, out.data, attempt->shape);
  const bool correct = check_effects(work, &wanted, status, in, out, where);
  free(wanted.input.data);
  free(wanted.output.data);
  region_destroy(in.memory);
  region_destroy(out.memory);
  return correct;
}

static void store_all(ref_dtype dtype, const float *values, tensor into) {
  for (size_t i = 0; i < into.size / ref_element_size(dtype); i++) {
    ref_store(dtype, into.data, i, values[i]);
  }
}

static expectation expect(const job *work, const trial *attempt, bool accepted) {
  const ref_pool *pool = &work->kernel->pool;
  const size_t element = ref_element_size(pool->dtype);
  ref_shape result = attempt->shape;
  const size_t output_size = ref_output_shape(pool, attempt->shape, &result)
                                 ? ref_element_count(result) * element
                                 : (size_t)REFUSED_OUTPUT_BYTES;
  const expectation wanted = {accepted,
                              attempt->tolerance,
                              allocate(ref_element_count(attempt->shape) * element),
                              allocate(output_size),
                              ref_row_length(pool->layout, attempt->shape),
                              ref_row_length(pool->layout, result)};
  if (attempt->recorded_input) {
    store_all(pool->dtype, attempt->recorded_input, wanted.input);
    store_all(pool->dtype, attempt->recorded_output, wanted.output);
  } else if (accepted) {
    pattern_fill(attempt->data, attempt->seed, pool, attempt->shape, wanted.input.data);
    ref_run(pool, attempt->shape, wanted.input.data, wanted.output.data);
  }
  return wanted;
}

static bool check_trial(const job *work, const trial *attempt, unsigned long *compared) {
  ref_shape result;
  const bool valid = ref_output_shape(&work->kernel->pool, attempt->shape, &result);
  announce(work, attempt, "is_supported");
  const bool accepted = work->kernel->is_supported(attempt->shape) != 0;
  if (accepted && !valid) return fail(work, "supports a shape that has no result");
  if (!accepted && valid && !attempt->may_refuse) return fail(work, "refuses a valid shape");
  if (!accepted && !work->kernel->can_refuse) return true;

  const expectation wanted = expect(work, attempt, accepted);
  const bool correct = check_call(work, attempt, &wanted, AT_END) &&
                       check_call(work, attempt, &wanted, AT_START) &&
                       check_call(work, attempt, &wanted, PAST_START);
  free(wanted.input.data);
  free(wanted.output.data);
  if (accepted) ++*compared;
  return correct;
}

static void check_kernel(const void *context) {
  const job *work = (const job *)context;
  unsigned long compared = 0;
  for (size_t i = 0; i < work->kernel->trial_count; i++) {
    if (!check_trial(work, &work->kernel->trials[i], &compared)) return;
  }
  printf("%lu pass %lu\n", work->index, compared);
}

void driver_run(const driver_kernel *kernels, size_t count, size_t alignment) {
  for (size_t i = 0; i < count; i++) {
    const job work = {&kernels[i], (unsigned long)i, alignment};
    const char *cause = run_isolated(check_kernel, &work);
    if (cause) fail(&work, "crashed: %s", cause);
  }
}
