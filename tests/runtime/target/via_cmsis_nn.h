/* Calls that go by the CMSIS-NN functions, as TFLite Micro makes them. */
#ifndef VIA_CMSIS_NN_H
#define VIA_CMSIS_NN_H

#include "runtime/target/problems.h"

#include <stdlib.h>

typedef struct {
  bool is_listed;
} route;

enum { MISSED_ITS_KERNEL = 100 };

static int route_supports(route way, poolgen_problem p) {
  poolgen_shape shape;
  (void)way;
  return poolgen_output_shape(&p, &shape, NULL);
}

/* The test has each listed pool's entry function count its calls in `listed_calls`. */
static int route_call(route way, poolgen_problem p, const void *in, void *out,
                      const int64_t *indices) {
  poolgen_shape shape;
  (void)indices;
  if (!poolgen_output_shape(&p, &shape, NULL)) return 1;
  const cmsis_nn_dims input = {(int32_t)p.n, (int32_t)p.h, (int32_t)p.w, (int32_t)p.c};
  const cmsis_nn_dims filter = {1, (int32_t)p.kh, (int32_t)p.kw, 1};
  const cmsis_nn_dims output = {1, (int32_t)shape.h, (int32_t)shape.w, input.c};
  const bool is_wide = p.dtype == POOLGEN_I16, is_max = p.op == POOLGEN_OP_MAX;
  const int32_t highest = is_wide ? INT16_MAX : INT8_MAX;
  /* A stride that is never taken can be anything. */
  const cmsis_nn_pool_params params = {
      {(int32_t)p.sw + (shape.w == 1), (int32_t)p.sh + (shape.h == 1)},
      {(int32_t)p.pl, (int32_t)p.pt},
      {p.clamped ? (int32_t)p.clamp_low : -highest - 1,
       p.clamped ? (int32_t)p.clamp_high : highest}};
  const int32_t bytes = (is_wide ? arm_avgpool_s16_get_buffer_size
                                 : arm_avgpool_s8_get_buffer_size)(output.w, input.c);
  const cmsis_nn_context context = {bytes ? malloc((size_t)bytes) : NULL, 0};
  listed_calls = 0;
  const arm_cmsis_nn_status status =
      is_wide ? (is_max ? arm_max_pool_s16 : arm_avgpool_s16)(&context, &params, &input,
                                                              (const int16_t *)in, &filter, &output,
                                                              (int16_t *)out)
              : (is_max ? arm_max_pool_s8 : arm_avgpool_s8)(
                    &context, &params, &input, (const int8_t *)in, &filter, &output, (int8_t *)out);
  free(context.buf);
  return way.is_listed && !listed_calls ? MISSED_ITS_KERNEL : (int)status;
}

#endif
