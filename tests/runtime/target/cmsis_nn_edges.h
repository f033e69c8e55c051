/* Calls at the edges of CMSIS-NN's interface. Prints each status, and the output after it. */
#include "wrapper.h"

#include <stdio.h>

typedef struct {
  const char *name;
  int32_t batch, output_width, window, stride, pad, low, high;
  int has_buffer;
} call;

static const call calls[] = {
    {"plain", 1, 2, 2, 2, 0, -128, 127, 1},       {"no buffer", 1, 2, 2, 2, 0, -128, 127, 0},
    {"no batch", 0, 2, 2, 2, 0, -128, 127, 1},    {"no output", 1, 0, 2, 2, 0, -128, 127, 1},
    {"cut short", 1, 1, 2, 2, 0, -128, 127, 1},   {"empty last", 1, 3, 2, 2, 0, -128, 50, 1},
    {"empty first", 1, 3, 2, 2, 2, -128, 127, 1}, {"no window", 1, 2, 0, 2, 0, -128, 127, 1},
    {"no stride", 1, 2, 2, 0, -1, -128, 127, 1},  {"wide clamp", 1, 2, 2, 2, 0, INT32_MIN, 1000, 1},
    {"crossed clamp", 1, 2, 2, 2, 0, 9, 3, 1},
};

int main(void) {
  static const int8_t in[] = {-8, -3, 10, 21};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    const call *c = &calls[i];
    int32_t buffer[1];
    const cmsis_nn_context context = {c->has_buffer ? buffer : NULL, 0};
    const cmsis_nn_pool_params params = {{c->stride, 1}, {c->pad, 0}, {c->low, c->high}};
    const cmsis_nn_dims input = {c->batch, 1, 4, 1}, filter = {0, 1, c->window, 0};
    const cmsis_nn_dims output = {0, 1, c->output_width, 0};
    printf("%s", c->name);
    for (int is_average = 0; is_average < 2; is_average++) {
      int8_t out[] = {99, 99, 99};
      const int status = (is_average ? arm_avgpool_s8 : arm_max_pool_s8)(&context, &params, &input,
                                                                         in, &filter, &output, out);
      printf(" | %d: %d %d %d", status, out[0], out[1], out[2]);
    }
    printf("\n");
  }
  printf("buffers %d %d %d\n", (int)arm_avgpool_s8_get_buffer_size(3, 5),
         (int)arm_avgpool_s8_get_buffer_size_dsp(3, 5),
         (int)arm_avgpool_s8_get_buffer_size_mve(3, 5));
  return 0;
}
