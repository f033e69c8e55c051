static int poolgen_has_taps(const poolgen_window *p, ptrdiff_t oy, ptrdiff_t ox) {
  const ptrdiff_t top = oy * p->sh - p->pt, left = ox * p->sw - p->pl;
  return poolgen_max(top, 0) < poolgen_min(top + p->kh, p->h) &&
         poolgen_max(left, 0) < poolgen_min(left + p->kw, p->w);
}

static void poolgen_clamp_pixel(const poolgen_kernels *op, void *out, const poolgen_window *p) {
  for (ptrdiff_t i = 0; i < p->c; i++) {
    const ptrdiff_t held = op->element_bytes == 1 ? ((int8_t *)out)[i] : ((int16_t *)out)[i];
    const ptrdiff_t code = poolgen_min(poolgen_max(held, p->clamp_low), p->clamp_high);
    if (op->element_bytes == 1) {
      ((int8_t *)out)[i] = (int8_t)code;
    } else {
      ((int16_t *)out)[i] = (int16_t)code;
    }
  }
}

/* For a call with empty windows, which the kernels do not take. As in CMSIS-NN, an average stops at
 * the first, and a maximum only clamps what the output held there. */
static arm_cmsis_nn_status poolgen_pixel_by_pixel(const poolgen_kernels *op, const char *in,
                                                  char *out, const poolgen_window *p) {
  const ptrdiff_t pixel_bytes = p->c * op->element_bytes;
  poolgen_window pixel = *p;
  pixel.n = pixel.oh = pixel.ow = 1;
  for (ptrdiff_t i = 0; i < p->n * p->oh * p->ow; i++, out += pixel_bytes) {
    pixel.pt = p->pt - i / p->ow % p->oh * p->sh;
    pixel.pl = p->pl - i % p->ow * p->sw;
    if (poolgen_has_taps(&pixel, 0, 0)) {
      op->general(in + i / p->ow / p->oh * p->h * p->w * pixel_bytes, out, &pixel);
    } else if (op->most_summed_taps) {
      return ARM_CMSIS_NN_ARG_ERROR;
    } else {
      poolgen_clamp_pixel(op, out, p);
    }
  }
  return ARM_CMSIS_NN_SUCCESS;
}

static ptrdiff_t poolgen_code(const poolgen_kernels *op, int32_t bound) {
  const int32_t highest = op->element_bytes == 1 ? INT8_MAX : INT16_MAX;
  return poolgen_min(poolgen_max(bound, -highest - 1), highest);
}

static arm_cmsis_nn_status poolgen_serve(const poolgen_kernels *op,
                                         const cmsis_nn_pool_params *params,
                                         const cmsis_nn_dims *input, const void *in,
                                         const cmsis_nn_dims *filter, const cmsis_nn_dims *output,
                                         void *out) {
  poolgen_window p;
  p.n = input->n;
  p.h = input->h;
  p.w = input->w;
  p.c = input->c;
  p.oh = output->h;
  p.ow = output->w;
  p.kh = filter->h;
  p.kw = filter->w;
  p.sh = params->stride.h;
  p.sw = params->stride.w;
  p.pt = params->padding.h;
  p.pl = params->padding.w;
  p.taps = poolgen_min(p.kh, p.h) * poolgen_min(p.kw, p.w);
  p.clamp_low = poolgen_code(op, params->activation.min);
  p.clamp_high = poolgen_code(op, params->activation.max);

  if (p.n < 1) return ARM_CMSIS_NN_ARG_ERROR;
  if (op->listed(in, out, &p) || p.c < 1 || p.oh < 1 || p.ow < 1) return ARM_CMSIS_NN_SUCCESS;
  if (op->most_summed_taps && p.taps > op->most_summed_taps) return ARM_CMSIS_NN_NO_IMPL_ERROR;
  if (!poolgen_has_taps(&p, 0, 0) || !poolgen_has_taps(&p, p.oh - 1, p.ow - 1)) {
    return poolgen_pixel_by_pixel(op, (const char *)in, (char *)out, &p);
  }
  op->general(in, out, &p);
  return ARM_CMSIS_NN_SUCCESS;
}

arm_cmsis_nn_status arm_max_pool_s8(const cmsis_nn_context *context,
                                    const cmsis_nn_pool_params *params, const cmsis_nn_dims *input,
                                    const int8_t *in, const cmsis_nn_dims *filter,
                                    const cmsis_nn_dims *output, int8_t *out) {
  (void)context;
  return poolgen_serve(&poolgen_max_i8_kernels, params, input, in, filter, output, out);
}

arm_cmsis_nn_status arm_avgpool_s8(const cmsis_nn_context *context,
                                   const cmsis_nn_pool_params *params, const cmsis_nn_dims *input,
                                   const int8_t *in, const cmsis_nn_dims *filter,
                                   const cmsis_nn_dims *output, int8_t *out) {
  if (arm_avgpool_s8_get_buffer_size(output->w, input->c) && !context->buf) {
    return ARM_CMSIS_NN_ARG_ERROR;
  }
  return poolgen_serve(&poolgen_avg_i8_kernels, params, input, in, filter, output, out);
}

arm_cmsis_nn_status arm_max_pool_s16(const cmsis_nn_context *context,
                                     const cmsis_nn_pool_params *params, const cmsis_nn_dims *input,
                                     const int16_t *in, const cmsis_nn_dims *filter,
                                     const cmsis_nn_dims *output, int16_t *out) {
  (void)context;
  return poolgen_serve(&poolgen_max_i16_kernels, params, input, in, filter, output, out);
}

arm_cmsis_nn_status arm_avgpool_s16(const cmsis_nn_context *context,
                                    const cmsis_nn_pool_params *params, const cmsis_nn_dims *input,
                                    const int16_t *in, const cmsis_nn_dims *filter,
                                    const cmsis_nn_dims *output, int16_t *out) {
  if (arm_avgpool_s16_get_buffer_size(output->w, input->c) && !context->buf) {
    return ARM_CMSIS_NN_ARG_ERROR;
  }
  return poolgen_serve(&poolgen_avg_i16_kernels, params, input, in, filter, output, out);
}

/* The buffer is never used. The sizes are CMSIS-NN's, so that a memory plan suits either. */
int32_t arm_avgpool_s8_get_buffer_size_dsp(int output_width, int channels) {
  (void)output_width;
  return channels * (int32_t)sizeof(int32_t);
}

int32_t arm_avgpool_s8_get_buffer_size_mve(int output_width, int channels) {
  (void)output_width;
  (void)channels;
  return 0;
}

int32_t arm_avgpool_s8_get_buffer_size(int output_width, int channels) {
#if (defined(ARM_MATH_DSP) || defined(__ARM_FEATURE_DSP)) &&                                       \
    !(defined(ARM_MATH_MVEI) || defined(__ARM_FEATURE_MVE))
  return arm_avgpool_s8_get_buffer_size_dsp(output_width, channels);
#else
  return arm_avgpool_s8_get_buffer_size_mve(output_width, channels);
#endif
}

int32_t arm_avgpool_s16_get_buffer_size_dsp(int output_width, int channels) {
  return arm_avgpool_s8_get_buffer_size_dsp(output_width, channels);
}

int32_t arm_avgpool_s16_get_buffer_size_mve(int output_width, int channels) {
  return arm_avgpool_s8_get_buffer_size_mve(output_width, channels);
}

int32_t arm_avgpool_s16_get_buffer_size(int output_width, int channels) {
  return arm_avgpool_s8_get_buffer_size(output_width, channels);
}
