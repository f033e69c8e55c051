/* Calls at the edges of CMSIS-NN's interface. Prints each status, and the output after it. */
#include "wrapper.h"

#include <stdio.h>

typedef struct {
  const char *name;
  int32_t batch, output_width, window, stride, pad, low, high;
  int has_buffer;
} call;

static const call calls[] = {
    {"plain", 1, 2, 2, 2, 0, -128, 127, 1},
    {"no buffer", 1, 2, 2, 2, 0, -128, 127, 0},
    {"no batch", 0, 2, 2, 2, 0, -128, 127, 1},
    {"no output", 1, 0, 2, 2, 0, -128, 127, 1},
    {"cut short", 1, 1, 2, 2, 0, -128, 127, 1},
    {"empty last", 1, 3, 2, 2, 0, -128, 50, 1},
    {"empty first", 1, 3, 2, 2, 2, -128, 127, 1},
    {"no window", 1, 2, 0, 2, 0, -128, 127, 1},
    {"no stride", 1, 2, 2, 0, -1, -128, 127, 1},
    {"wide clamp", 1, 2, 2, 2, 0, INT32_MIN, 100000, 1},
    {"crossed clamp", 1, 2, 2, 2, 0, 9, 3, 1},
};

/* The same values serve s8 and s16. */
static void print_call(const call *c, int is_wide, int is_average) {
  static const int8_t in[] = {-8, -3, 10, 21};
  static const int16_t wide_in[] = {-8, -3, 10, 21};
  int8_t out[] = {99, 99, 99};
  int16_t wide_out[] = {99, 99, 99};
  int32_t buffer[1];
  const cmsis_nn_context context = {c->has_buffer ? buffer : NULL, 0};
  const cmsis_nn_pool_params params = {{c->stride, 1}, {c->pad, 0}, {c->low, c->high}};
  const cmsis_nn_dims input = {c->batch, 1, 4, 1}, filter = {0, 1, c->window, 0};
  const cmsis_nn_dims output = {0, 1, c->output_width, 0};
  const int status = is_wide ? (is_average ? arm_avgpool_s16 : arm_max_pool_s16)(
                                   &context, &params, &input, wide_in, &filter, &output, wide_out)
                             : (is_average ? arm_avgpool_s8 : arm_max_pool_s8)(
                                   &context, &params, &input, in, &filter, &output, out);
  printf(" | %d:", status);
  for (int i = 0; i < 3; i++) printf(" %d", is_wide ? wide_out[i] : out[i]);
}

static void print_calls(int is_wide) {
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    printf("%s", calls[i].name);
    for (int is_average = 0; is_average < 2; is_average++)
      print_call(&calls[i], is_wide, is_average);
    printf("\n");
  }
}

/* It is refused before any element is read. */
static int sum_too_many(void) {
  int16_t element = 0;
  const cmsis_nn_context context = {&element, 0};
  const cmsis_nn_pool_params params = {{1, 1}, {0, 0}, {INT16_MIN, INT16_MAX}};
  const cmsis_nn_dims plane = {1, 256, 256, 1}, output = {1, 1, 1, 1};
  return arm_avgpool_s16(&context, &params, &plane, &element, &plane, &output, &element);
}

int main(void) {
  print_calls(0);
  printf("buffers %d %d %d\n", (int)arm_avgpool_s8_get_buffer_size(3, 5),
         (int)arm_avgpool_s8_get_buffer_size_dsp(3, 5),
         (int)arm_avgpool_s8_get_buffer_size_mve(3, 5));
  print_calls(1);
  printf("buffers %d %d %d\n", (int)arm_avgpool_s16_get_buffer_size(3, 5),
         (int)arm_avgpool_s16_get_buffer_size_dsp(3, 5),
         (int)arm_avgpool_s16_get_buffer_size_mve(3, 5));
  printf("too many taps %d\n", sum_too_many());
  return 0;
}
